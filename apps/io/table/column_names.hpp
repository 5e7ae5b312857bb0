// The usual spellings of a table's geometry columns.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace abut::io {

/// What a column gives on its axis.
enum class Part {
  low,
  high,
  corner_0,  ///< x0
  corner_1,  ///< x1: the high side beside x0, and otherwise the low one
  side,      ///< top, front: low or high, by which way the axis runs
  far_side,  ///< bottom, back
  position,  ///< x: a point, the low corner beside a size, or the centre beside a radius
  center,
  size,
  half_size,
  radius,  ///< on axis 0, as is the diameter
  diameter,
};

struct Meaning {
  Part part;
  std::size_t axis;
  bool in_degrees = false;
};

/// Ignores letter case, punctuation, a unit after the name, and a word such as "bbox" before it.
std::optional<Meaning> meaning_of(std::string_view column_name);

/// Whether the text is a unit of measure, such as "mm" or "px".
bool is_unit(std::string_view text);

}  // namespace abut::io
