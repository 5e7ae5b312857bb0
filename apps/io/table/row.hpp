#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace abut::io {

/// One row of a table, split as RFC 4180 says, with blanks allowed around any field.
class Row {
public:
  enum class Status { complete, needs_more_text, unclosed_quote, too_many_columns };

  /// Splits the row that starts `text`. The delimiter ' ' stands for any run of spaces and tabs.
  /// The fields are valid until the next call, as long as `text` is.
  Status split(std::string_view text, bool text_reaches_end, char delimiter);

  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }

  /// Empty beyond the last field.
  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < fields_.size() ? fields_[column] : std::string_view();
  }

  /// The number of fields, without the empty ones at the end.
  [[nodiscard]] std::size_t width() const;

  [[nodiscard]] std::size_t bytes() const { return at_; }
  [[nodiscard]] std::size_t lines() const { return lines_; }

private:
  void skip_blanks();
  [[nodiscard]] bool at_field_end() const;
  void take_bare_field(std::size_t start);
  bool take_quoted_field();

  std::string_view text_;
  char delimiter_ = ',';
  std::size_t at_ = 0, lines_ = 0;
  std::vector<std::string_view> fields_;
  std::deque<std::string> rewritten_;  // a deque, so that views of its strings stay valid
};

}  // namespace abut::io
