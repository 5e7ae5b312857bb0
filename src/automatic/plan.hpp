#pragma once

#include <cstddef>

#include "automatic/coarse.hpp"
#include "automatic/region.hpp"

namespace abut::detail {

enum class Tactic {
  all_pairs,  ///< Too few boxes to be worth any structure.
  sweep,      ///< Cut into tiles and sweep each. A tile that proves crowded becomes a region.
  split,      ///< Cut into tiles and make each a region: the boxes are too uneven for one grid.
  join,       ///< List the smaller of two sets by cell, and look up each box of the larger.
  /// Search rods of each direction apart, and then each direction against the others. Rods that run every way
  /// defeat any cut, and any tree; but two such kinds are both thin on some axis, and a sweep of it parts
  /// them.
  by_shape,
  by_flatness,  ///< Sort by Search::flat_axes, and search only the kinds that can pair.
  tree,         ///< No cut helps.
};

template <std::size_t D, class T>
struct Plan {
  Tactic tactic;
  Quantizer<D, T> quantizer{};
  Grid grid{};
  std::size_t sweep_axis = 0;
  double copies = 1;  ///< the expected number of tiles that a box is in
  double window = 0;  ///< the expected number of tests for each of those copies
  Reach reach{};      ///< for a join, whose tiles are the cells and whose copies are of the smaller set

  [[nodiscard]] bool has_tiles() const { return tactic == Tactic::sweep || tactic == Tactic::split; }
};

/// Depends on the region alone: not on the machine, the threads or earlier searches.
template <std::size_t D, class T>
Plan<D, T> make_plan(const Region<D, T>& region);

}  // namespace abut::detail
