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

/// A text read with each of the two decimal marks.
struct Readings {
  std::optional<double> with_point, with_comma;

  explicit Readings(std::string_view text)
      : with_point(parse_number(text, '.')), with_comma(parse_number(text, ',')) {}

  [[nodiscard]] bool is_number() const { return with_point || with_comma; }

  /// The only decimal mark that makes it a number, or 0: "12" and "1,234" settle nothing.
  [[nodiscard]] char settles_mark() const {
    if (with_point.has_value() == with_comma.has_value()) return 0;
    return with_point ? '.' : ',';
  }
};

}  // namespace abut::io
