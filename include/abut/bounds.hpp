// Boxes around other things. Each is rounded outward, so it holds the exact shape; bad input throws Error.
#pragma once

#include <array>
#include <cstddef>
#include <ranges>
#include <span>

#include <abut/detail/export.h>
#include <abut/shapes.hpp>

namespace abut {

template <std::size_t D, class T>
[[nodiscard]] ABUT_API Box<D, T> bounds(const Sphere<D, T>& sphere);

/// Of one or more points: a triangle's corners, say.
template <std::size_t D, class T>
[[nodiscard]] ABUT_API Box<D, T> bounds(std::span<const std::array<T, D>> points);

template <std::ranges::contiguous_range Points>
  requires requires { std::tuple_size<std::ranges::range_value_t<Points>>::value; }
[[nodiscard]] auto bounds(const Points& points) {
  return abut::bounds(std::span<const std::ranges::range_value_t<Points>>(points));
}

/// Of `box` after each of its points p has gone to `rotation * p + translation`.
/// `rotation` is a list of rows, and may scale and shear as well.
template <std::size_t D, class T>
[[nodiscard]] ABUT_API Box<D, T> bounds(const Box<D, T>& box, const std::array<std::array<T, D>, D>& rotation,
                                        const std::array<T, D>& translation = {});

/// Of two boxes, and so of all that a box sweeps as it moves straight from one to the other.
template <std::size_t D, class T>
[[nodiscard]] ABUT_API Box<D, T> bounds(const Box<D, T>& from, const Box<D, T>& to);

}  // namespace abut
