#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "search/pair_output.hpp"
#include "tree/wide_node.hpp"

namespace abut::detail {

/// Some leaves to be tested against a whole tree.
template <std::size_t D, class T>
struct WideSearch {
  std::span<const WideNode<D, T>> leaves;
  /// Its root is last.
  std::span<const WideNode<D, T>> tree;
  /// The leaves are the tree's own, so each is tested against itself and the leaves that follow it.
  bool own_leaves;
  /// Output every pair that is tested, not just those that meet.
  bool candidates;
};

/// Outputs the pairs, and returns the number of pairs of boxes that it tested.
template <std::size_t D, class T>
std::uint64_t run_wide_search(const WideSearch<D, T>& search, PairOutput& output);

}  // namespace abut::detail
