// The arithmetic of Morton codes, for the order in which a WideTree takes its boxes.
#pragma once

#include <array>
#include <cstddef>

namespace abut::detail {

/// Boxes as points with 2D coordinates, one column for each.
template <std::size_t D, class T>
struct PointColumns {
  /// Columns start on a cache line, and are filled up to a multiple of this with copies of a point.
  static constexpr std::size_t padding = 16;

  std::array<T*, 2 * D> columns;
  std::size_t size;
};

template <std::size_t D, class T>
struct PointRange {
  std::array<T, 2 * D> low, high;
};

/// How one coordinate adds to a code: its range is halved `count` times, and the upper half is worth that
/// halving's bit.
template <class T>
struct Halvings {
  static constexpr std::size_t max_count = 15;

  T low, spread;
  std::size_t count;
  std::array<T, max_count> bits;
};

/// Takes each axis's min and then each axis's max, and turns them into centres and then sizes. They are
/// scaled down, and infinities made finite, so that no difference between two of them overflows.
template <std::size_t D, class T>
PointRange<D, T> to_centres_and_sizes(const PointColumns<D, T>& points);

/// Overwrites the first column with the code of each point, a whole number.
template <std::size_t D, class T>
void to_morton_codes(const PointColumns<D, T>& points, const std::array<Halvings<T>, 2 * D>& halvings);

}  // namespace abut::detail
