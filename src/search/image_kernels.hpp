// The passes of a periodic search that see every shape, or every pair.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>
#include <abut/periodic.hpp>
#include <abut/shapes.hpp>

namespace abut::detail {

/// The home cell, less a rim. A box is inside it if, on every axis k,
///
///   |dot(duals[k], center) - middle[k]| + dot(|duals[k]|, half size) + dot(doubt, magnitude) < half_width
template <std::size_t D, class T>
struct InnerCell {
  std::array<std::array<T, D>, D> duals;
  std::array<T, D> middle;
  std::array<T, D> doubt;  ///< Steps of error for each unit of a coordinate's magnitude.
  T half_width;
};

/// Lists every box that is not inside, and a few that are, in ascending order. Returns how many it listed.
template <std::size_t D, class T>
std::size_t list_outer_boxes(std::span<const Box<D, T>> boxes, const InnerCell<D, T>& inner,
                             std::uint32_t* outer);

/// Copies the pairs with `a < end.a` and `b < end.b` to `below`, and the others to `rest`, in order. Each has
/// room for them all. Returns how many are below.
std::size_t split_pairs(std::span<const Pair> pairs, Pair end, Pair* below, Pair* rest);

/// Writes each pair with a shift of zero.
void write_unshifted(std::span<const Pair> pairs, ImagePair<2>* to);
void write_unshifted(std::span<const Pair> pairs, ImagePair<3>* to);

}  // namespace abut::detail
