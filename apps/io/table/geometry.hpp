// Which columns of a table make its shapes, and how.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

namespace abut::io {

using ColumnNames = std::vector<std::string>;

inline constexpr std::size_t no_column = static_cast<std::size_t>(-1);

struct Geometry {
  enum class Form { point, corners, sides, sized };

  /// Two columns. If it is sized, the box reaches `below` and `above` the first by that much of the second.
  struct Axis {
    Form form = Form::point;
    std::size_t first = no_column, second = no_column;
    double below = 0, above = 0;
  };

  std::size_t dimensions = 2;
  std::array<Axis, 3> axes{};
  std::size_t radius = no_column;
  bool radius_is_diameter = false, in_degrees = false;

  std::vector<std::size_t> columns;   ///< all of the above, ascending
  std::vector<std::size_t> left_out;  ///< others whose names are of geometry
  std::string assumption;             ///< if there was one to make
  std::string fault;                  ///< why the names describe no shape, or several; the rest is then void
};

/// `dimensions` is as in ReadOptions; 2 asks the least of the names.
Geometry match_geometry(const ColumnNames& names, std::size_t dimensions = 2);

}  // namespace abut::io
