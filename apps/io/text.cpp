#include "io/text.hpp"

#include <fmt/format.h>

namespace abut::io {
namespace {

unsigned byte(char c) { return static_cast<unsigned char>(c); }
bool is_continuation(char c) { return (byte(c) & 0xC0) == 0x80; }

/// The length of the well-formed character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
  const unsigned lead = byte(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  if (!std::ranges::all_of(text.substr(1, length - 1), is_continuation)) return 0;
  const unsigned next = byte(text[1]);
  const bool overlong = (lead == 0xE0 && next < 0xA0) || (lead == 0xF0 && next < 0x90);
  const bool unassignable = (lead == 0xED && next > 0x9F) || (lead == 0xF4 && next > 0x8F);
  return overlong || unassignable ? 0 : length;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  constexpr char escape = '\x1B';  // begins a colour code, which would make no sense without it
  while (!text.empty()) {
    if (byte(text.front()) <= ' ' && text.front() != escape)
      text.remove_prefix(1);
    else if (byte(text.back()) <= ' ')
      text.remove_suffix(1);
    else if (text.starts_with(no_break_space))
      text.remove_prefix(no_break_space.size());
    else if (text.ends_with(no_break_space))
      text.remove_suffix(no_break_space.size());
    else if (text.starts_with(byte_order_mark))
      text.remove_prefix(byte_order_mark.size());
    else
      break;
  }
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(),
                              std::ranges::find_if(text, [](char c) { return is_line_end(c); }));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::string_view take_word(std::string_view& text) {
  const auto blank = [](char c) { return is_blank(c); };
  const auto first = std::find_if_not(text.begin(), text.end(), blank);
  const auto last = std::find_if(first, text.end(), blank);
  text = {last, text.end()};
  return {first, last};
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) return text.push_back(static_cast<char>(code));
  int following = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text.push_back(static_cast<char>(0xFF80U >> following | code >> (6 * following)));
  while (following-- > 0) text.push_back(static_cast<char>(0x80 | (code >> (6 * following) & 0x3F)));
}

std::string to_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  // Windows-1252 is Latin-1, but for these 32.
  constexpr std::u16string_view from_0x80 =
      u"\u20AC\x81\u201A\u0192\u201E\u2026\u2020\u2021\u02C6\u2030\u0160\u2039\u0152\x8D\u017D\x8F"
      u"\x90\u2018\u2019\u201C\u201D\u2022\u2013\u2014\u02DC\u2122\u0161\u203A\u0153\x9D\u017E\u0178";
  std::string result;
  for (const char c : text) {
    const unsigned offset = byte(c) - 0x80;
    append_utf8(result, offset < from_0x80.size() ? from_0x80[offset] : byte(c));
  }
  return result;
}

std::string printable(std::string_view text, std::size_t most_bytes) {
  std::string result;
  while (!text.empty() && result.size() < most_bytes) {
    const std::size_t length = character_length(text);
    if (length == 0 || byte(text[0]) < ' ' || text[0] == '\x7F')
      result += fmt::format("\\x{:02X}", byte(text[0]));
    else
      result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text.empty() ? result : result + "...";
}

std::string in_quotes(std::string_view text) { return '"' + printable(text, 60) + '"'; }

std::string in_quotes(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 30;
  std::string result;
  for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i)
    result.append(i == 0 ? "" : ", ").append(in_quotes(names[i]));
  return names.size() > most_shown ? result + " and more" : result;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

}  // namespace abut::io
