#pragma once

#include <deque>

#include "io/input.hpp"
#include "io/text.hpp"

namespace abut::io {

/// One row of a table, split as RFC 4180 says, with blanks allowed around any field.
class Row {
public:
  enum class Status { complete, needs_more_text, unclosed_quote, too_many_columns };

  std::vector<std::string_view> fields;  ///< valid until the next split, as long as its text is
  std::size_t bytes = 0, lines = 0;

  explicit Row(bool quotes_enclose) : quotes_enclose_(quotes_enclose) {}

  /// Splits the row that starts `text`. The delimiter ' ' stands for any run of spaces and tabs.
  Status split(std::string_view text, bool text_reaches_end, char delimiter) {
    text_ = text;
    delimiter_ = delimiter;
    fields.clear();
    rewritten_.clear();
    for (bytes = 0, lines = 1; fields.size() < limits::columns; bytes += delimiter != ' ') {
      if (!take_field())
        return text_reaches_end || bytes < text.size() ? Status::unclosed_quote : Status::needs_more_text;
      skip_blanks();
      if (!ends_row()) continue;
      const std::string_view rest = text.substr(bytes);
      bytes += rest.empty() ? 0 : rest.starts_with("\r\n") ? 2 : 1;
      return !text_reaches_end && (rest.empty() || rest == "\r") ? Status::needs_more_text : Status::complete;
    }
    return Status::too_many_columns;
  }

  /// Empty beyond the last field.
  std::string_view operator[](std::size_t column) const {
    return column < fields.size() ? fields[column] : "";
  }

  /// The number of fields, without the empty ones at the end.
  [[nodiscard]] std::size_t width() const {
    return fields.rend() - std::find_if_not(fields.rbegin(), fields.rend(), std::ranges::empty);
  }

private:
  [[nodiscard]] bool ends_row() const { return bytes == text_.size() || is_line_end(text_[bytes]); }
  [[nodiscard]] bool ends_field() const {
    return ends_row() || (delimiter_ == ' ' ? is_blank(text_[bytes]) : text_[bytes] == delimiter_);
  }
  void skip_blanks() {
    while (!ends_row() && is_blank(text_[bytes]) && (delimiter_ == ' ' || !ends_field())) ++bytes;
  }

  bool take_field() {
    skip_blanks();
    const std::size_t start = bytes, lines_before = lines;
    if (quotes_enclose_ && !ends_row() && text_[bytes] == '"') {
      if (!take_quoted(text_)) return false;
      if (delimiter_ != ' ') skip_blanks();
      // In `"Big" Ben` the quotes are text. Over several lines, a stray one has swallowed the rows between.
      if (ends_field() || lines != lines_before) return ends_field();
      fields.pop_back();
    }
    while (!ends_field()) ++bytes;
    fields.push_back(trim(text_.substr(start, bytes - start)));
    return true;
  }

  /// Doubled quotes become single ones, and every kind of line end LF. False if the quote is not closed.
  bool take_quoted(std::string_view text) {
    const std::size_t start = bytes + 1;
    bytes = text.find('"', start);
    while (bytes < text.size() && text.substr(bytes, 2) == "\"\"") bytes = text.find('"', bytes + 2);
    bytes = std::min(bytes, text.size());
    if (bytes == text.size()) return false;
    const std::string_view content = fields.emplace_back(text.substr(start, bytes++ - start));
    if (std::ranges::none_of(content, [](char c) { return c == '"' || is_line_end(c); })) return true;

    std::string& plain = rewritten_.emplace_back();
    for (std::size_t i = 0; i < content.size();
         i += content[i] == '"' || content.substr(i, 2) == "\r\n" ? 2 : 1)
      plain += content[i] == '\r' ? '\n' : content[i];
    lines += std::ranges::count(plain, '\n');
    fields.back() = plain;
    return true;
  }

  bool quotes_enclose_;
  char delimiter_ = ',';
  std::string_view text_;
  std::deque<std::string> rewritten_;  // a deque, so that views of its strings stay valid
};

}  // namespace abut::io
