// Tests each box of a list against its window: in a tile, the boxes that begin within it on one axis; in a
// probe, those that are listed in its cell.
#pragma once

#include <cstddef>

#include "automatic/sweep_list.hpp"
#include "search/pair_output.hpp"

namespace abut::detail {

/// Which of the pairs that are tested are output.
enum class Wanted {
  meeting,      ///< Those whose true boxes meet.
  near_misses,  ///< Those whose coarse boxes meet.
  candidates,   ///< All.
};

/// Keeps the pairs whose true boxes meet.
using SettleTies = PairOutput::Refine;

/// Outputs the tile's own pairs among those of each row and its window of columns.
void sweep(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns, Wanted wanted,
           SettleTies settle_ties, PairOutput& output);

}  // namespace abut::detail
