// Which columns of a table make its shapes, and how.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace abut::io {

inline constexpr std::size_t no_column = static_cast<std::size_t>(-1);

struct Geometry {
  enum class Form { point, corners, sides, low_and_size, high_and_size, center_and_size, center_and_half };

  /// `first` and `second` are columns, in the order that the form's name gives them.
  struct Axis {
    Form form = Form::point;
    std::size_t first = no_column, second = no_column;
  };

  std::size_t dimensions = 2;
  std::array<Axis, 3> axes{};
  std::size_t radius = no_column;
  bool radius_is_diameter = false;

  std::vector<std::size_t> columns;  ///< all of the above, ascending
  std::vector<std::string> notes;    ///< what was assumed or left out
};

/// The names do not describe exactly one shape.
class ColumnError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// `dimensions` is as in ReadOptions. Throws ColumnError.
Geometry match_geometry(const std::vector<std::string>& names, std::size_t dimensions);

/// Why the names describe no shape, neither with z nor without it; nothing if they do.
std::optional<std::string> fault_in_columns(const std::vector<std::string>& names);

}  // namespace abut::io
