#pragma once

#include <cstddef>
#include <cstdint>

#include <abut/shapes.hpp>

namespace abut {

/// What the last search did. For teaching and tuning: only `pairs` is the same in every release.
struct Stats {
  std::uint64_t tests = 0;    ///< Pairs of shapes tested: n(n-1)/2 for brute force.
  std::uint64_t pairs = 0;    ///< Pairs that overlap.
  std::uint64_t swaps = 0;    ///< Neighbours that `sweep_and_prune` exchanged to repair its order.
  std::uint64_t entries = 0;  ///< Boxes stored in a grid's cells, counting each copy.
  double cell_size = 0;       ///< The cell size that a grid method used.
};

/// One cell, node or band of a method's structure. Depth 0 is the outermost level.
template <std::size_t D, class T = float>
struct Cell {
  Box<D, T> box;
  int depth;
};

}  // namespace abut
