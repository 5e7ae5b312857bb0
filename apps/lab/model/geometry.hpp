// The plane that the lab draws. Its y axis points up.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include <abut/shapes.hpp>

namespace abut::lab {

using Point = std::array<double, 2>;
using Rect = Box<2, double>;

/// A box of any scene: a 2D one lies at z = 0.
using Solid = Box<3, double>;

inline Solid solid(const Rect& rect) {
  return {{rect.min[0], rect.min[1], 0}, {rect.max[0], rect.max[1], 0}};
}
inline Solid solid(const Solid& box) { return box; }

inline Rect widen(const Box<2>& box) { return {{box.min[0], box.min[1]}, {box.max[0], box.max[1]}}; }

inline double width(const Rect& rect) { return rect.max[0] - rect.min[0]; }
inline double height(const Rect& rect) { return rect.max[1] - rect.min[1]; }
inline double longer_side(const Rect& rect) { return std::max(width(rect), height(rect)); }
inline Point centre(const Rect& rect) {
  return {rect.min[0] / 2 + rect.max[0] / 2, rect.min[1] / 2 + rect.max[1] / 2};
}

inline Rect square_around(Point point, double half) {
  return {{point[0] - half, point[1] - half}, {point[0] + half, point[1] + half}};
}

inline Point clamp(Point point, const Rect& limits) {
  return {std::clamp(point[0], limits.min[0], limits.max[0]),
          std::clamp(point[1], limits.min[1], limits.max[1])};
}

/// The part of `rect` within `limits`.
inline Rect clamp(const Rect& rect, const Rect& limits) {
  return {clamp(rect.min, limits), clamp(rect.max, limits)};
}

/// The rectangle with these opposite corners.
inline Rect spanning(Point a, Point b) {
  return {{std::min(a[0], b[0]), std::min(a[1], b[1])}, {std::max(a[0], b[0]), std::max(a[1], b[1])}};
}

/// Like abut::overlaps, but inline and unchecked: culling calls it millions of times a second.
inline bool meets(const Rect& a, const Rect& b) {
  return a.min[0] <= b.max[0] && b.min[0] <= a.max[0] && a.min[1] <= b.max[1] && b.min[1] <= a.max[1];
}

enum class Axis { x, y, z };

/// How a scene lands on the plane.
struct Projection {
  Axis along = Axis::z;
  bool upside_down = false;  ///< for boxes on an image, whose y axis points down

  [[nodiscard]] Rect operator()(const Solid& box) const {
    const int across = along == Axis::x ? 2 : 0, up = along == Axis::y ? 2 : 1;
    if (upside_down) return {{box.min[across], -box.max[up]}, {box.max[across], -box.min[up]}};
    return {{box.min[across], box.min[up]}, {box.max[across], box.max[up]}};
  }

  /// All of space that lands on the rectangle.
  [[nodiscard]] Solid lift(const Rect& rect) const {
    constexpr double far = std::numeric_limits<double>::infinity();
    const int across = along == Axis::x ? 2 : 0, up = along == Axis::y ? 2 : 1;
    Solid box{{-far, -far, -far}, {far, far, far}};
    box.min[across] = rect.min[0];
    box.max[across] = rect.max[0];
    box.min[up] = upside_down ? -rect.max[1] : rect.min[1];
    box.max[up] = upside_down ? -rect.min[1] : rect.max[1];
    return box;
  }

  friend bool operator==(const Projection&, const Projection&) = default;
};

}  // namespace abut::lab
