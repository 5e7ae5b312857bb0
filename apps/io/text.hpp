// Small string helpers. None depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace abut::io {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr unsigned byte(char c) { return static_cast<unsigned char>(c); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_line_end(char c) { return c == '\n' || c == '\r'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

inline bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

/// Ignores letter case.
inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_ignoring_case(text, word); });
}

/// Without the spaces, control characters, no-break spaces and byte-order marks at either end.
std::string_view trim(std::string_view text);

/// Takes the first line off `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// Takes the first word off `text`. It is empty if only blanks were left.
std::string_view take_word(std::string_view& text);

// These are in encoding.cpp, where RapidJSON tells Unicode's forms apart, and iconv converts.

/// An encoding's name for iconv, and the bytes in its least character.
struct Encoding {
  const char* name;
  std::size_t unit_bytes;
};

Encoding unicode_form(std::string_view start_of_file);

/// Moves `bytes` to the end of `text`, but for the start of a character that they cut off.
void decode(Encoding encoding, std::string_view& bytes, std::string& text);

/// The length of the well-formed UTF-8 character that starts `text`, or 0.
std::size_t character_length(std::string_view text);
bool is_utf8(std::string_view text);

/// `text` itself if it is UTF-8; otherwise it is taken for Windows-1252.
std::string to_utf8(std::string_view text);

/// Text from a file, made fit for a message: short, and with no control characters.
std::string printable(std::string_view text, std::size_t most_bytes);
std::string in_quotes(std::string_view text);
std::string in_quotes(const std::vector<std::string>& names);

/// "1 box", "2 boxes".
std::string counted(std::size_t count, std::string_view one, std::string_view many);

}  // namespace abut::io
