#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "report/svg.hpp"
#include "report/table.hpp"

namespace abut::bench {
namespace {

constexpr double margin = 20;

/// NaN is not drawn, and neither is zero, which a logarithmic axis has no place for.
bool is_drawn(double value) { return value > 0 && std::isfinite(value); }

struct Range {
  double low = std::numeric_limits<double>::infinity(), high = 0;

  void include(double value) {
    if (is_drawn(value)) low = std::min(low, value), high = std::max(high, value);
  }
  [[nodiscard]] bool empty() const { return low > high; }
};

template <class Row>
Range range_of_values(const std::vector<Row>& rows) {
  Range range;
  for (const Row& row : rows)
    for (const double value : row.values) range.include(value);
  return range;
}

/// Maps values to pixels, from the round number below a range to the one above it.
class LogAxis {
public:
  LogAxis(Range range, double from, double to) : from_(from), to_(to) {
    const bool wide = range.high > 1000 * range.low;
    for (int exponent = -9; exponent < 12; ++exponent)
      for (const double step : {1, 2, 5})
        if (step == 1 || !wide) ticks_.push_back(step * std::pow(10.0, exponent));
    ticks_.erase(ticks_.begin(), std::ranges::upper_bound(ticks_, range.low) - 1);
    ticks_.erase(std::lower_bound(ticks_.begin() + 1, ticks_.end(), range.high) + 1, ticks_.end());
  }

  double operator()(double value) const {
    return from_ +
           (to_ - from_) * std::log(value / ticks_.front()) / std::log(ticks_.back() / ticks_.front());
  }

  [[nodiscard]] const std::vector<double>& ticks() const { return ticks_; }

private:
  double from_, to_;
  std::vector<double> ticks_;
};

std::string tick_label(double value) {
  if (value >= 1e6) return fmt::format("{:g}M", value / 1e6);
  if (value >= 1e4) return fmt::format("{:g}k", value / 1e3);
  return fmt::format("{:g}", value);
}

/// Draws the title, the subtitle and the legend, and returns where the plot can begin.
template <class Chart>
double draw_header(Svg& svg, const Chart& chart) {
  svg.text({margin, 26}, chart.title, "title");
  svg.text({margin, 48}, chart.subtitle, "dim");
  if (chart.series.size() < 2) return 68;
  double x = margin;
  for (std::size_t s = 0; s < chart.series.size(); ++s) {
    svg.marker({x + 5, 74}, s);
    svg.text({x + 16, 74}, chart.series[s]);
    x += Svg::width_of(chart.series[s]) + 32;
  }
  return 96;
}

double right_of_labels(const RowChart& chart) {
  double widest = 0;
  for (const RowChart::Row& row : chart.rows) widest = std::max(widest, Svg::width_of(row.label));
  return margin + widest + 12;
}

}  // namespace

void RowChart::set(const std::string& label, std::size_t series_index, double value) {
  auto row = std::ranges::find(rows, label, &Row::label);
  if (row == rows.end()) row = rows.insert(row, {label, {}});
  row->values.resize(series.size(), unmeasured);
  row->values.at(series_index) = value;
}

std::string bar_chart(const RowChart& chart) {
  const Range range = range_of_values(chart.rows);
  if (range.empty()) return "";
  Svg svg;
  const double top = draw_header(svg, chart), left = right_of_labels(chart);
  const double scale = (Svg::width - margin - 48 - left) / range.high;
  const double pitch = 15, gap = chart.series.size() > 1 ? 10 : 5;

  double y = top;
  for (const RowChart::Row& row : chart.rows) {
    svg.text({left - 10, y + pitch * static_cast<double>(row.values.size()) / 2 - 1}, row.label, "end");
    for (std::size_t s = 0; s < row.values.size(); ++s, y += pitch) {
      if (!is_drawn(row.values[s])) continue;
      svg.bar({left, y}, row.values[s] * scale, pitch - 2, s);
      svg.text({left + row.values[s] * scale + 6, y + pitch / 2 - 1}, rounded(row.values[s]) + "x", "dim");
    }
    y += gap;
  }
  svg.rule({left, top - 4}, {left, y - gap + 2}, true);
  return svg.finish(chart.title, y + 10);
}

std::string dot_chart(const RowChart& chart) {
  Range range = range_of_values(chart.rows);
  if (range.empty()) return "";
  range.include(1);
  Svg svg;
  const double pitch = 20, top = draw_header(svg, chart), left = right_of_labels(chart);
  const double right = Svg::width - margin - 12,
               bottom = top + pitch * static_cast<double>(chart.rows.size());
  const LogAxis x(range, left + 6, right);

  for (const double tick : x.ticks()) {
    svg.rule({x(tick), top}, {x(tick), bottom}, tick == 1);
    svg.text({x(tick), bottom + 12}, tick_label(tick) + "x", "dim middle");
  }
  double y = top + pitch / 2;
  for (const RowChart::Row& row : chart.rows) {
    svg.text({left - 6, y}, row.label, "end");
    svg.rule({left + 6, y}, {right, y});
    for (std::size_t s = 0; s < row.values.size(); ++s)
      if (is_drawn(row.values[s])) svg.marker({x(row.values[s]), y}, s);
    y += pitch;
  }
  return svg.finish(chart.title, bottom + 32);
}

std::string line_chart(const LineChart& chart) {
  const Range values = range_of_values(chart.points);
  if (values.empty()) return "";
  Range counts;
  for (const LineChart::Point& point : chart.points) counts.include(point.x);
  Svg svg;
  const double top = draw_header(svg, chart) + 4, bottom = top + 260, left = 66,
               right = Svg::width - margin - 12;
  const LogAxis x(counts, left, right), y(values, bottom, top);

  for (const double tick : x.ticks()) {
    svg.rule({x(tick), top}, {x(tick), bottom});
    svg.text({x(tick), bottom + 14}, tick_label(tick), "dim middle");
  }
  for (const double tick : y.ticks()) {
    svg.rule({left, y(tick)}, {right, y(tick)});
    svg.text({left - 10, y(tick)}, tick_label(tick), "dim end");
  }
  svg.text({(left + right) / 2, bottom + 34}, chart.x_label, "dim middle");

  for (std::size_t s = 0; s < chart.series.size(); ++s) {
    std::vector<Svg::At> path;
    for (const LineChart::Point& point : chart.points)
      if (is_drawn(point.values[s])) path.push_back({x(point.x), y(point.values[s])});
    for (std::size_t i = 1; i < path.size(); ++i) svg.line(path[i - 1], path[i], s);
    for (const Svg::At at : path) svg.marker(at, s);
  }
  return svg.finish(chart.title, bottom + 54);
}

}  // namespace abut::bench
