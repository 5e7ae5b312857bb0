// The fast path: a row with no quotes and nothing odd in it is split and parsed in one pass.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <fast_float/fast_float.h>

#include "io/table/layout.hpp"
#include "io/text.hpp"

namespace abut::io {

/// Whether a cell labels a row that sums up the others.
inline bool is_summary_label(std::string_view text) {
  if (text.size() < 3 || text.size() > 12 || !is_letter(text[0]) || is_digit(text.back())) return false;
  if (text.ends_with(':')) text.remove_suffix(1);
  return is_one_of(
      text, {"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "average", "mean"});
}

class PlainRows {
public:
  explicit PlainRows(const Layout& layout)
      : delimiter_(layout.delimiter), is_number_(layout.names.size()), texts_(layout.names.size()) {
    for (const std::size_t column : layout.geometry.columns) is_number_[column] = true;
  }

  /// Parses the row that starts `text`, its numbers going to `values`, and returns its length in bytes.
  /// Returns 0 if the row is not plain or not all there. `decimal_mark` is 0 while it is unknown.
  std::size_t parse(std::string_view text, char decimal_mark, std::span<double> values) {
    // No digit is ever taken for a decimal mark, so '0' lets only whole numbers through.
    const bool has_mark = decimal_mark != 0 && decimal_mark != delimiter_;
    const fast_float::parse_options options(fast_float::chars_format::general, has_mark ? decimal_mark : '0');
    const char* at = text.data();
    const char* const end = at + text.size();
    if (text.starts_with('#')) return 0;

    for (std::size_t column = 0; column < texts_.size(); ++column) {
      if (column != 0) {
        if (at == end || *at != delimiter_) return 0;
        ++at;
      }
      while (at != end && *at == ' ') ++at;
      const char* const start = at;
      at = is_number_[column] ? parse_number(at, end, options, values[column]) : scan_text(at, end);
      if (!at) return 0;
      texts_[column] = {start, at};
    }
    if (end - at < 2 || !is_line_end(*at)) return 0;
    return static_cast<std::size_t>(at - text.data()) + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
  }

  /// A cell of the last row parsed; empty for no_column.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column == no_column ? std::string_view() : trim(texts_[column]);
  }

private:
  // These two return where the cell ends, or null if it needs the careful path.

  static const char* parse_number(const char* at, const char* end, fast_float::parse_options options,
                                  double& value) {
    const auto [stop, error] = fast_float::from_chars_advanced(at, end, value, options);
    return error == std::errc() && std::isfinite(value) ? stop : nullptr;
  }

  [[nodiscard]] const char* scan_text(const char* start, const char* end) const {
    const char* at = start;
    for (; at != end && *at != delimiter_ && !is_line_end(*at); ++at)
      if (*at == '"' || *at == '\t') return nullptr;
    const bool is_missing = at == start && delimiter_ == ' ';
    return is_missing || is_summary_label({start, at}) ? nullptr : at;
  }

  char delimiter_;
  std::vector<char> is_number_;  // by column
  std::vector<std::string_view> texts_;
};

}  // namespace abut::io
