#pragma once

#include <array>
#include <cstddef>

#include <abut/detail/export.h>

namespace abut {

/// An axis-aligned box. D is 2 or 3, and T is float or double. It may be flat, a point, or infinite.
template <std::size_t D, class T = float>
struct Box {
  std::array<T, D> min, max;

  friend bool operator==(const Box&, const Box&) = default;
};

/// A circle in 2D, a ball in 3D.
template <std::size_t D, class T = float>
struct Sphere {
  std::array<T, D> center;
  T radius;

  friend bool operator==(const Sphere&, const Sphere&) = default;
};

/// False for a NaN, `min > max`, `min == +inf` or `max == -inf`: what the library would throw Error for.
template <std::size_t D, class T>
[[nodiscard]] ABUT_API bool valid(const Box<D, T>& box) noexcept;

/// False for a NaN, a negative radius, or a value that is infinite or beyond 1e150.
template <std::size_t D, class T>
[[nodiscard]] ABUT_API bool valid(const Sphere<D, T>& sphere) noexcept;

}  // namespace abut
