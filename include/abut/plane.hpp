#pragma once

#include <array>
#include <cstddef>

namespace abut {

/// One side of a frustum or of another convex region. It keeps the points p with `dot(normal, p) <= offset`,
/// so the normal points out of the region. The normal need not be of unit length.
template <std::size_t D, class T = float>
struct Plane {
  std::array<T, D> normal;
  T offset;

  friend bool operator==(const Plane&, const Plane&) = default;
};

}  // namespace abut
