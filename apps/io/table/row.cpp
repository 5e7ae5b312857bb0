#include "io/table/row.hpp"

#include <algorithm>

#include "io/limits.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

/// Turns doubled quotes into single ones, and every kind of line end into LF.
std::string unescape(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    result += text[i] == '\r' ? '\n' : text[i];
    if (text[i] == '"' || text.substr(i, 2) == "\r\n") ++i;
  }
  return result;
}

}  // namespace

Row::Status Row::split(std::string_view text, bool text_reaches_end, char delimiter) {
  text_ = text;
  delimiter_ = delimiter;
  at_ = 0;
  lines_ = 1;
  fields_.clear();
  rewritten_.clear();

  while (true) {
    skip_blanks();
    if (at_ == text_.size() || text_[at_] != '"')
      take_bare_field(at_);
    else if (!take_quoted_field())
      return text_reaches_end || at_ < text_.size() ? Status::unclosed_quote : Status::needs_more_text;
    if (fields_.size() > limits::columns) return Status::too_many_columns;

    skip_blanks();
    if (at_ == text_.size() || is_line_end(text_[at_])) break;
    if (delimiter_ != ' ') ++at_;
  }

  const std::string_view rest = text_.substr(at_);
  if (!text_reaches_end && (rest.empty() || rest == "\r")) return Status::needs_more_text;
  at_ += rest.empty() ? 0 : rest.starts_with("\r\n") ? 2 : 1;
  return Status::complete;
}

std::size_t Row::width() const {
  std::size_t width = fields_.size();
  while (width > 0 && fields_[width - 1].empty()) --width;
  return width;
}

void Row::skip_blanks() {
  while (at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && delimiter_ != '\t'))) ++at_;
}

bool Row::at_field_end() const {
  if (at_ == text_.size() || is_line_end(text_[at_])) return true;
  return delimiter_ == ' ' ? is_blank(text_[at_]) : text_[at_] == delimiter_;
}

void Row::take_bare_field(std::size_t start) {
  while (!at_field_end()) ++at_;
  fields_.push_back(trim(text_.substr(start, at_ - start)));
}

bool Row::take_quoted_field() {
  const std::size_t open = at_;
  std::size_t close = text_.find('"', open + 1);
  while (close != std::string_view::npos && text_.substr(close, 2) == "\"\"")
    close = text_.find('"', close + 2);
  if (close == std::string_view::npos) {
    at_ = text_.size();
    return false;
  }

  std::string_view content = text_.substr(open + 1, close - open - 1);
  std::size_t line_ends = 0;
  if (std::ranges::any_of(content, [](char c) { return c == '"' || is_line_end(c); })) {
    content = rewritten_.emplace_back(unescape(content));
    line_ends = static_cast<std::size_t>(std::ranges::count(content, '\n'));
  }
  lines_ += line_ends;

  at_ = close + 1;
  if (delimiter_ != ' ') skip_blanks();
  if (at_field_end()) {
    fields_.push_back(content);
    return true;
  }
  // Text follows the quote. On one line, as in `"Big" Ben`, the quotes are part of the text. Over several,
  // a stray quote has swallowed the rows up to the next one.
  if (line_ends != 0) return false;
  take_bare_field(open);
  return true;
}

}  // namespace abut::io
