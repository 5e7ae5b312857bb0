// What the names in a table's header mean, and which shape they describe. The command and the Python package
// both ask here, so they accept and refuse the same names. docs/files.md lists them.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace abut::columns {

using Names = std::vector<std::string>;  ///< in UTF-8

inline constexpr std::size_t no_column = static_cast<std::size_t>(-1);

// Units

struct Unit {
  std::string_view name, other_names;
  double metres;  ///< 0 if it is no length
};

/// The unit that the text is, as in "mm", "(mm)" or "millimetres". Null if there is none.
const Unit* unit_called(std::string_view text);

/// The unit that a column's name ends in: "km" for "x (kilometres)" or "x_km". What stands in brackets
/// counts even if `unit_called` does not know it, such as "kpc". Empty if the name states none.
std::string stated_unit(std::string_view name);

// Names

/// What a column gives on its axis.
enum class Part {
  nothing,
  low,
  high,
  corner_0,        ///< x0
  corner_1,        ///< x1: the high side beside x0, and otherwise the low one
  corner_2,        ///< x2
  corner_3,        ///< x3, which only a polygon has
  start,           ///< start_x: one end of a segment, which may run either way
  end,             ///< end_x
  box_corner,      ///< ImageJ's BX: the low corner beside a size, and otherwise nothing
  side,            ///< top, front: low or high, by which way the axis runs
  far_side,        ///< bottom, back
  compass,         ///< east, north: the high side beside west or south, and otherwise a position
  position,        ///< x: a point, the low corner beside a size, or the centre beside a radius
  vague_position,  ///< stop_lat: a position, unless another column gives the place
  center,
  size,        ///< size_x
  named_size,  ///< width, height, depth, which are along x, y and z unless the header casts doubt on that
  half_size,
  delta,   ///< vx, dx
  radius,  ///< on axis 0, as are those below
  diameter,
  vague_radius,  ///< crown_radius: perhaps the shape's, and perhaps not
  length,        ///< a size that does not say along which axis
  angle,
  list,  ///< a whole box, as in [1, 2, 3, 4]
};

struct Meaning {
  Part part = Part::nothing;
  std::size_t axis = 0;
  bool in_degrees = false;  ///< a longitude or a latitude
};

/// One name by itself. Letter case, punctuation, a unit after it and a word such as "bbox" before it do not
/// matter.
Meaning meaning_of(std::string_view name);

/// Each name in the company of the others: r beside g and b is a colour, and gt_xmin beside gt_ymin, gt_xmax
/// and gt_ymax is a corner.
std::vector<Meaning> meanings_of(std::span<const std::string> names);

// Shapes

struct Geometry {
  enum class Form {
    point,    ///< `first` alone
    corners,  ///< the min, and the max
    sides,    ///< top and bottom: either may be the min, but the same one in every row
    ends,     ///< of a segment: either may be the min, in each row
    sized,    ///< the box reaches `below` and `above` the first by that much of the second
  };

  struct Axis {
    Form form = Form::point;
    std::size_t first = no_column, second = no_column;
    double below = 0, above = 0;
  };

  std::size_t dimensions = 2;
  std::array<Axis, 3> axes{};
  std::size_t radius = no_column;
  bool radius_is_diameter = false;
  bool in_degrees = false;  ///< x is a longitude, and y a latitude

  std::vector<std::size_t> columns;   ///< all of the above, ascending
  std::vector<std::size_t> left_out;  ///< other columns that name a place or a size
  std::vector<std::size_t> angles;    ///< columns that would rotate the box: refuse a row where one is not 0

  /// Why the names describe no shape, or more than one. If this is not empty, the rest is void.
  std::string fault;
};

/// What the caller already knows of the shapes.
enum class Expect {
  anything,
  boxes,    ///< so a radius is just another column
  centers,  ///< their radius is given elsewhere, so a lone width or a crown_radius is just another column
  deltas,   ///< vx, vy if there are such columns, and else as for centres
};

/// With `dimensions` 2, z is ignored; with 3 it is required; and 0 follows the names.
Geometry match_geometry(std::span<const std::string> names, std::size_t dimensions = 0,
                        Expect expect = Expect::anything);

}  // namespace abut::columns
