#include "io/table/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <fast_float/fast_float.h>

#include "io/text.hpp"

namespace abut::io {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

bool take_thousands_separator(std::string_view& text, char decimal_mark) {
  // After the ASCII ones: no-break, narrow no-break and thin spaces, a curly apostrophe, and the
  // no-break space of Windows-1252.
  for (const char* const separator : {decimal_mark == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF",
                                      "\xE2\x80\x89", "\xE2\x80\x99", "\xA0"})
    if (take_prefix(text, separator)) return true;
  return false;
}

}  // namespace

std::optional<double> parse_plain_number(std::string_view text, char decimal_mark) {
  if (take_prefix(text, "+") && text.starts_with('-')) return std::nullopt;
  if (text.empty()) return std::nullopt;
  const char* const end = text.data() + text.size();
  double value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  const auto [stop, error] = fast_float::from_chars_advanced(text.data(), end, value, options);
  if (error == std::errc::invalid_argument || stop != end) return std::nullopt;
  if (std::isinf(value) && std::ranges::any_of(text, is_digit)) return std::nullopt;
  return value;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
  if (const std::optional<double> value = parse_plain_number(text, decimal_mark)) return value;

  constexpr std::string_view minus_sign = "\xE2\x88\x92", infinity_sign = "\xE2\x88\x9E";
  text = trim(text);
  std::string plain;
  if (take_prefix(text, "-") || take_prefix(text, minus_sign))
    plain = "-";
  else if (take_prefix(text, "+"))
    plain = "+";
  if (text == infinity_sign) text = "inf";

  const std::string_view leading = take_digits(text);
  plain += leading;
  const bool may_be_grouped = !leading.empty() && leading.size() <= 3 && leading[0] != '0';
  while (may_be_grouped && take_thousands_separator(text, decimal_mark)) {
    const std::string_view group = take_digits(text);
    if (group.size() != 3) return std::nullopt;
    plain += group;
  }
  // In "1.234E+05" the point is a decimal one: nobody groups the digits of a mantissa.
  if (plain.size() > leading.size() + 1 && !text.empty() && text[0] != decimal_mark) return std::nullopt;
  return parse_plain_number(plain.append(text), decimal_mark);
}

}  // namespace abut::io
