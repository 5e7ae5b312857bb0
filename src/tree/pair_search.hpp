// The search of trees for pairs: the `bvh` method, and what the other methods fall back on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "search/pair_output.hpp"
#include "tree/node.hpp"

namespace abut::detail {

/// Outputs the pairs of boxes that meet, with `a` from some leaves and `b` from a tree, and returns how many
/// pairs it tested. With `candidates`, it outputs all of those.
///
/// If the leaves are the tree's own, each is tested against itself and the leaves after it, and `a < b`.
/// Parts of one search can thus run on different threads.
template <std::size_t D, class T>
std::uint64_t find_tree_pairs(std::span<const Node<D, T>> leaves, const TreeView<D, T>& tree, bool own_leaves,
                              bool candidates, PairOutput& output);

/// All the pairs within `first`, if `second` is the same tree, or else between them.
template <std::size_t D, class T>
std::uint64_t find_all_tree_pairs(const TreeView<D, T>& first, const TreeView<D, T>& second, bool candidates,
                                  PairOutput& output) {
  return find_tree_pairs(first.leaves, second, first.root == second.root, candidates, output);
}

}  // namespace abut::detail
