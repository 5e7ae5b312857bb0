// What a file holds, whatever its format.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <abut/shapes.hpp>

namespace abut::io {

/// A file's shapes are all of one kind, and all valid. A point is a box of no size.
using Shapes = std::variant<std::vector<Box<2, double>>, std::vector<Box<3, double>>,
                            std::vector<Sphere<2, double>>, std::vector<Sphere<3, double>>>;

using Point = std::array<double, 3>;

/// What Dataset::crs calls the system that GeoJSON has by default.
inline constexpr std::string_view longitude_and_latitude = "WGS 84 longitude and latitude (CRS84)";

/// A list of strings in one block of memory.
class TextColumn {
public:
  void push_back(std::string_view text) {
    bytes_ += text;
    starts_.push_back(bytes_.size());
  }

  [[nodiscard]] std::string_view operator[](std::size_t i) const {
    return {bytes_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  }
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }

private:
  std::string bytes_;
  std::vector<std::size_t> starts_{0};
};

/// A record is a row, a face, a vertex, a feature or an annotation. One without geometry has a number, but no
/// place in these lists.
struct Dataset {
  Shapes shapes;
  std::vector<std::uint32_t> numbers;  ///< Each shape's record number; empty if that is just its index.
  TextColumn ids;                      ///< Each shape's id in UTF-8; empty if the file has none.
  TextColumn groups;                   ///< Each shape's value of `ReadOptions::group_by`.
  std::vector<std::string> notes;      ///< What the reader skipped or assumed: show these to the user.

  std::string crs;           ///< The coordinate reference system, if the file shows it.
  std::string unit;          ///< The unit of the coordinates, if the file states it.
  bool took_radius = false;  ///< Whether it held points, which ReadOptions::radius has made spheres.
  bool is_mesh = false;      ///< Whether the shapes are the boxes of faces.

  // With ReadOptions::keep_corners: those of every face, and where each face's start.
  std::vector<Point> corners;
  std::vector<std::size_t> corner_starts{0};

  [[nodiscard]] std::span<const Point> corners_of(std::size_t face) const {
    return {corners.data() + corner_starts[face], corners.data() + corner_starts[face + 1]};
  }

  [[nodiscard]] std::size_t size() const {
    return std::visit([](const auto& list) { return list.size(); }, shapes);
  }

  [[nodiscard]] std::size_t dimensions() const { return shapes.index() % 2 == 0 ? 2 : 3; }
  [[nodiscard]] bool has_spheres() const { return shapes.index() >= 2; }

  /// What to call a shape: its id, or else its record's number.
  [[nodiscard]] std::string name(std::size_t shape) const {
    if (!ids.empty() && !ids[shape].empty()) return std::string(ids[shape]);
    return std::to_string(numbers.empty() ? shape : numbers[shape]);
  }
};

}  // namespace abut::io
