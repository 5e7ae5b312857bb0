// Shapes that are not boxes, with the narrow phase that every library is given for them.
#pragma once

#include <algorithm>
#include <array>

#include <abut/shapes.hpp>

#include "contestants/index.hpp"

namespace abut::bench {

struct Segment {
  std::array<float, 2> from, to;

  [[nodiscard]] Box<2> box() const {
    return {{std::min(from[0], to[0]), std::min(from[1], to[1])},
            {std::max(from[0], to[0]), std::max(from[1], to[1])}};
  }
};

/// The t at which the ray crosses the segment, or `missed`.
inline float crossing(const Ray<2>& ray, const Segment& segment) {
  const auto cross = [](const std::array<float, 2>& a, const std::array<float, 2>& b) {
    return a[0] * b[1] - a[1] * b[0];
  };
  const std::array along = {segment.to[0] - segment.from[0], segment.to[1] - segment.from[1]};
  const std::array offset = {segment.from[0] - ray.origin[0], segment.from[1] - ray.origin[1]};
  const float divisor = cross(ray.delta, along);  // 0 for parallel lines, which then fail the tests below
  const float t = cross(offset, along) / divisor, share = cross(offset, ray.delta) / divisor;
  return t >= 0 && t <= 1 && share >= 0 && share <= 1 ? t : float{missed};
}

class SegmentIndex {
public:
  virtual ~SegmentIndex() = default;

  /// The least `crossing` of all the segments.
  virtual float closest_hit(const Ray<2>& ray) = 0;
};

}  // namespace abut::bench
