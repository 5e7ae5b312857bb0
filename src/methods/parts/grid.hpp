// What the two grid methods share: the numbering of cells, and the choice of their size.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "methods/parts/boxes.hpp"
#include "support/assert.hpp"

namespace abut::detail {

template <std::size_t D>
using CellNumbers = std::array<std::int64_t, D>;

/// An unbounded grid of equal cubes, with a corner at the origin.
class UniformGrid {
public:
  /// Cell numbers stop here, at both ends, which leaves room to add and subtract them.
  static constexpr std::int64_t max_cell = std::int64_t{1} << 61;

  UniformGrid() = default;
  explicit UniformGrid(double cell_size)
      : size_(std::clamp(cell_size, min_size, 1 / min_size)), inverse_(1 / size_) {
    ABUT_ASSERT(cell_size >= 0);
  }

  [[nodiscard]] double cell_size() const { return size_; }

  /// Rounds down, also below zero. Rounding may put a point on an edge into either cell, and that loses no
  /// pair: all that matters is that a greater coordinate never gets a lesser number.
  template <std::size_t D, class T>
  [[nodiscard]] CellNumbers<D> cell_of(const std::array<T, D>& point) const {
    constexpr auto last = static_cast<double>(max_cell);
    CellNumbers<D> cell;
    for (std::size_t d = 0; d < D; ++d) {
      const double exact = std::min(last, std::max(-last, point[d] * inverse_));
      const auto truncated = static_cast<std::int64_t>(exact);
      cell[d] = truncated - (static_cast<double>(truncated) > exact);
    }
    return cell;
  }

  /// The space that a cell takes up, in a grid whose cells are 2^level times the size of this one's.
  template <class T, std::size_t D>
  [[nodiscard]] Box<D, T> bounds_of(const CellNumbers<D>& cell, int level = 0) const {
    const auto edge = [&](std::int64_t number) {
      constexpr double largest = std::numeric_limits<T>::max();
      return static_cast<T>(
          std::clamp(std::ldexp(static_cast<double>(number) * size_, level), -largest, largest));
    };
    Box<D, T> box;
    for (std::size_t d = 0; d < D; ++d) {
      box.min[d] = edge(cell[d]);
      box.max[d] = edge(cell[d] + 1);
    }
    return box;
  }

private:
  /// Keeps both the size and its inverse finite, and neither denormal.
  static constexpr double min_size = std::numeric_limits<double>::min();

  double size_ = 1, inverse_ = 1;
};

/// What a step along each axis adds to a cell's hash: odd numbers, each 2^64 times an irrational one (the
/// fractions of the golden ratio, root 2 and root 3). They scatter nearby cells evenly over the top bits.
inline constexpr std::array<std::uint64_t, 3> hash_multipliers = {0x9E3779B97F4A7C15, 0x6A09E667F3BCC909,
                                                                  0xBB67AE8584CAA73B};

template <std::size_t D>
std::uint64_t hash_of(const CellNumbers<D>& cell) {
  std::uint64_t hash = 0;
  for (std::size_t d = 0; d < D; ++d) hash += static_cast<std::uint64_t>(cell[d]) * hash_multipliers[d];
  return hash;
}

/// How a method likes its cells, in multiples of the longest side of a typical box.
struct CellSizeRule {
  double best;
  /// A smaller cell size is raised to this, even if the caller gave it.
  double min;
};

/// The grid for a search, from a sample of its boxes. Medians keep giants and outliers from swaying it.
template <std::size_t D, class T>
UniformGrid choose_grid(const BothSets<D, T>& boxes, double given_size, CellSizeRule rule);

}  // namespace abut::detail
