// The usual spellings of a table's geometry columns, and of their units.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace abut::io {

/// What a column gives on its axis.
enum class Part {
  low,
  high,
  corner_0,        ///< x0
  corner_1,        ///< x1: the high side beside x0, and otherwise the low one
  box_corner,      ///< ImageJ's BX: the low corner beside a size, and otherwise nothing
  side,            ///< top, front: low or high, by which way the axis runs
  far_side,        ///< bottom, back
  compass,         ///< east, north: the high side beside west or south, and otherwise a position
  position,        ///< x: a point, the low corner beside a size, or the centre beside a radius
  vague_position,  ///< stop_lat: a position, unless another column gives the place
  center,
  size,
  half_size,
  radius,  ///< on axis 0, as are those below
  diameter,
  list,    ///< a whole box, as in [1, 2, 3, 4]
  unused,  ///< an angle, or a centroid: worth a note beside a size
  nothing,
};

struct Meaning {
  Part part;
  std::size_t axis;
  bool in_degrees = false;
};

struct Unit {
  std::string_view name, other_names;
  double metres;  ///< 0 if it is no length
};

/// Ignores letter case, punctuation, a unit after the name, and a word such as "bbox" before it.
std::optional<Meaning> meaning_of(std::string_view column_name);

inline bool names_a_list(std::string_view column_name) {
  return meaning_of(column_name).value_or(Meaning{Part::nothing, 0}).part == Part::list;
}

/// The "(cm)" of "r (cm)"; empty if the name does not end in brackets.
std::string_view brackets_of(std::string_view name);

/// The unit that the text is, as in "mm" or "(mm)", and the one that a name ends in. Null if there is none.
const Unit* unit_called(std::string_view text);
const Unit* unit_after(std::string_view column_name, const Unit* otherwise = nullptr);

}  // namespace abut::io
