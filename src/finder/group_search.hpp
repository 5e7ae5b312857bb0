#pragma once

#include <array>
#include <cstddef>

#include <abut/groups.hpp>

#include "search/broad_phase.hpp"
#include "search/pair_output.hpp"
#include "search/sort_pairs.hpp"
#include "support/buffer.hpp"
#include "support/list.hpp"

namespace abut::detail {

/// Runs a method on each group by itself, in ascending order of label.
template <std::size_t D, class T>
class GroupSearch {
public:
  /// As BroadPhase::search, but for the pairs whose labels are equal.
  Stats search(const Search<D, T>& whole, const Groups& groups, BroadPhase<D, T>& method, PairOutput& output);

private:
  std::array<List<Pair>, 2> members_;  // of each set: (label, index), in ascending order
  std::array<Buffer<Box<D, T>>, 2> gathered_;
  PairSorter sorter_;
  PairOutput within_group_;
};

}  // namespace abut::detail
