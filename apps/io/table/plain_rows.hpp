// The fast path: a row with no quotes and nothing odd in it is split and parsed in one pass.
#pragma once

#include <cmath>
#include <span>

#include <fast_float/fast_float.h>

#include "io/table/layout.hpp"
#include "io/table/totals.hpp"

namespace abut::io {

class PlainRows {
public:
  explicit PlainRows(const Layout& layout)
      : delimiter_(layout.delimiter), id_(layout.id), is_number_(layout.names.size()), texts_(layout.width) {
    for (const std::size_t column : layout.geometry.columns) is_number_[column] = true;
    for (const char c : {delimiter_, '\r', '\n', '"', '\t'}) ends_text_[byte(c)] = true;
  }

  /// Parses the row that starts `text`, its numbers going to `values`, and returns its length in bytes.
  /// Returns 0 if the row is not plain or not all there. `decimal_mark` is 0 while it is unknown.
  [[gnu::flatten]] std::size_t parse(std::string_view text, char decimal_mark, std::span<double> values) {
    // No digit is ever taken for a decimal mark, so '0' lets only whole numbers through.
    const bool has_mark = decimal_mark != 0 && decimal_mark != delimiter_;
    const fast_float::parse_options options(fast_float::chars_format::general, has_mark ? decimal_mark : '0');
    const char *at = text.data(), *const end = at + text.size();
    if (text.starts_with('#') || text.starts_with('|') || is_number_.size() != texts_.size()) return 0;

    for (std::size_t column = 0; column < texts_.size(); ++column) {
      if (column != 0 && (at == end || *at != delimiter_)) return 0;
      for (at += column != 0; at != end && *at == ' ';) ++at;
      const char* const start = at;
      at = is_number_[column] ? scan_number(at, end, options, values[column]) : scan_text(at, end, column);
      if (!at) return 0;
      texts_[column] = {start, at};
    }
    if (end - at < 2 || !is_line_end(*at)) return 0;
    return static_cast<std::size_t>(at - text.data()) + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
  }

  /// A cell of the last row parsed; empty for no_column.
  std::string_view operator[](std::size_t column) const {
    return column == no_column ? "" : trim(texts_[column]);
  }

private:
  // These two return where the cell ends, or null if it needs the careful path.
  static const char* scan_number(const char* at, const char* end, fast_float::parse_options how, double& x) {
    const auto [stop, error] = fast_float::from_chars_advanced(at, end, x, how);
    return error == std::errc() && std::isfinite(x) ? stop : nullptr;
  }

  [[nodiscard]] const char* scan_text(const char* start, const char* end, std::size_t column) const {
    const char* at = start;
    while (at != end && !ends_text_[byte(*at)]) ++at;
    const bool may_be_total = (column == 0 || column == id_) && is_summary_label({start, at});
    return may_be_total || (at == start && delimiter_ == ' ') ? nullptr : at;
  }

  char delimiter_;
  std::size_t id_;
  std::array<bool, 256> ends_text_{};
  std::vector<char> is_number_;  // by column
  std::vector<std::string_view> texts_;
};

}  // namespace abut::io
