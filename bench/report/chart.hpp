// The charts, as SVG text. Unmeasured values are left out, and a chart without any is an empty string.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace abut::bench {

/// Ratios by name, a row each.
struct RowChart {
  struct Row {
    std::string label;
    std::vector<double> values;  ///< One for each series.
  };

  std::string title, subtitle;
  std::vector<std::string> series;
  std::vector<Row> rows = {};

  /// Adds the row if it is new.
  void set(const std::string& label, std::size_t series_index, double value);
};

/// Bars from zero, each with its value.
std::string bar_chart(const RowChart& chart);

/// Dots on a logarithmic axis, for ratios that span decades.
std::string dot_chart(const RowChart& chart);

/// Lines against a count, with both axes logarithmic.
struct LineChart {
  struct Point {
    double x;
    std::vector<double> values;  ///< One for each series.
  };

  std::string title, subtitle, x_label;
  std::vector<std::string> series;
  std::vector<Point> points = {};
};

std::string line_chart(const LineChart& chart);

}  // namespace abut::bench
