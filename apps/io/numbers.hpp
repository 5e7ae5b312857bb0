// Numbers as programs and people write them.
#pragma once

#include <optional>
#include <string_view>

namespace abut::io {

/// A sign, digits with a decimal mark and an exponent, "inf" or "nan", and nothing else. A finite number
/// too large for a double gives nothing.
std::optional<double> parse_plain_number(std::string_view text, char decimal_mark);

/// The same, but also with a typographic minus or infinity, and with thousands set apart by spaces,
/// apostrophes or whichever of '.' and ',' is not the decimal mark.
std::optional<double> parse_number(std::string_view text, char decimal_mark);

/// With either decimal mark.
inline bool is_number(std::string_view text) { return parse_number(text, '.') || parse_number(text, ','); }

/// The only decimal mark that makes it a number, or 0: "12" and "1,234" show none.
char mark_shown_by(std::string_view text);

/// What a 1 in a number's last place is worth: 0.01 for "1.25", and 100 for "1.2e3".
double last_digit_of(std::string_view number, char decimal_mark);

/// As on paper, so that 0.7 + 0.1 is 0.8. Numbers of over 14 digits are added as the doubles that they are.
double decimal_sum(double a, double b);
double decimal_product(double a, double b);

}  // namespace abut::io
