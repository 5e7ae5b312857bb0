#pragma once

#include <cstddef>
#include <cstdint>

#include "geometry/filters.hpp"
#include "tree/wide_node.hpp"

namespace abut::detail {

/// What is true of all the items below a node, which lets a walk pass over it.
struct Summary {
  PairFilter filter;  ///< `either` of theirs
  std::uint32_t min_item;
  bool same_shapes;  ///< They all have one shape, so a query that ties on them needs only the lowest.

  friend bool operator==(const Summary&, const Summary&) = default;
};

/// A tree, for walking.
template <std::size_t D, class T>
struct TreeView {
  const WideNode<D, T>* nodes = nullptr;  ///< Null if the tree is empty.
  const Summary* summaries = nullptr;     ///< One for each node, or null if none is known.
  std::uint32_t root = 0;
};

}  // namespace abut::detail
