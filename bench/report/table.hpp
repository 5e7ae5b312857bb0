#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace abut::bench {

/// Stands for a figure that was not measured. Tables print a dash, and goals leave it out.
inline constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

/// Three significant digits, and never an exponent.
std::string rounded(double value);

/// One entry of a table: as people read it, and as the CSV holds it.
struct Entry {
  std::string shown, stored;
  bool is_text = false;

  Entry(const std::string& text) : shown(text), stored(text), is_text(true) {}
  Entry(const char* text) : Entry(std::string(text)) {}
  Entry(double value, const char* unit = "");

  static Entry count(std::uint64_t value);
  static Entry ratio(double value) { return {value, "x"}; }
  /// Shows the frames in brackets, if they are short of `all_frames`.
  static Entry time(double value, std::size_t frames, std::size_t all_frames);
};

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Entry>> rows = {};

  void add(std::vector<Entry> row) { rows.push_back(std::move(row)); }
  void drop(const std::string& column);
  void drop_unmeasured();  ///< The columns that are empty in every row.

  /// Aligned, so that it reads as well in a terminal as in a document.
  [[nodiscard]] std::string markdown() const;
  [[nodiscard]] std::string csv() const;
};

}  // namespace abut::bench
