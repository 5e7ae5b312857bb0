#include "io/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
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

bool take_thousands_separator(std::string_view& text, char decimal_mark) {
  const auto separators = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
  return std::ranges::any_of(separators, [&](const char* separator) { return take_prefix(text, separator); });
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// The greatest power of ten that is exact, and that keeps `magnitude` times it below 2^51.
double decimal_scale(double magnitude) {
  static constexpr std::array powers = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                        1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                        1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const int spare_bits = 51 + 1022 - static_cast<int>(std::bit_cast<std::uint64_t>(magnitude) >> 52);
  return powers[std::clamp(spare_bits * 3 / 10, 0, 22)];  // a bit is a little over 0.3 digits
}

/// Right below 2^51, where it saves a call: so large a sum has no room for a fraction.
double nearest_whole(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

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
  const bool is_negative = take_prefix(text, "-") || take_prefix(text, minus_sign);
  std::string plain = is_negative ? "-" : take_prefix(text, "+") ? "+" : "";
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

char mark_shown_by(std::string_view text) {
  const bool with_point = parse_number(text, '.').has_value(),
             with_comma = parse_number(text, ',').has_value();
  return with_point == with_comma ? '\0' : with_point ? '.' : ',';
}

double last_digit_of(std::string_view number, char decimal_mark) {
  const std::size_t e = std::min(number.find_first_of("eE"), number.size());
  const std::string_view fraction = number.substr(0, e).substr(std::min(number.find(decimal_mark), e));
  const double exponent = parse_plain_number(number.substr(std::min(e + 1, number.size())), '.').value_or(0);
  return std::pow(10, exponent - static_cast<double>(std::ranges::count_if(fraction, is_digit)));
}

double decimal_sum(double a, double b) {
  const double scale = decimal_scale(std::max(std::abs(a), std::abs(b)));
  const double whole_a = nearest_whole(a * scale), whole_b = nearest_whole(b * scale);
  return whole_a / scale == a && whole_b / scale == b ? (whole_a + whole_b) / scale : a + b;
}

double decimal_product(double a, double b) {
  const double product = a * b, scale = decimal_scale(std::abs(product));
  const double decimal = nearest_whole(product * scale) / scale;
  return std::abs(decimal - product) < 0x1p-51 * std::abs(product) ? decimal
                                                                   : product;  // within its rounding
}

}  // namespace abut::io
