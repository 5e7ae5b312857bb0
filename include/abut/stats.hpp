#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <abut/detail/export.h>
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

/// How a World's step came by the pairs that it tested. Each gives the same contacts.
enum class StepStrategy {
  around_changes,  ///< It searched around the few objects that changed, if any did.
  near_pairs,  ///< It tested a list of the pairs that are near each other, and renewed a part of the list.
  everything,  ///< It searched everything afresh.
};

/// The enumerator's own name. It ends in a null character.
[[nodiscard]] ABUT_API std::string_view name(StepStrategy strategy) noexcept;

/// What a World holds, and what its last step did. For tuning: only `changed` is the same in every release.
struct WorldStats {
  std::size_t bytes = 0;  ///< On the heap.
  StepStrategy strategy = StepStrategy::around_changes;
  std::size_t changed = 0;  ///< Objects that were added, removed, moved or given a new filter.
  std::uint64_t tests = 0;  ///< Pairs of objects tested.
};

/// One cell, node or band of a method's structure. Depth 0 is the outermost level.
template <std::size_t D, class T = float>
struct Cell {
  Box<D, T> box;
  int depth;
};

}  // namespace abut
