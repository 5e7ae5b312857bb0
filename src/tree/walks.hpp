// Ways for one shape to go through a tree. Each proposes every item that could matter, and perhaps a few
// more: the caller makes the exact test. Each returns false if the caller stopped it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <abut/detail/function_ref.hpp>
#include <abut/shapes.hpp>

#include "tree/tree_view.hpp"

namespace abut::detail {

/// If set, a walk skips the nodes that have no category in it.
using CategoryMask = std::optional<std::uint64_t>;

/// Calls `visit(leaf, lanes)` with the items that meet `box`, until it returns false.
template <std::size_t D, class T>
bool walk_box(const TreeView<D, T>& tree, const Box<D, T>& box, CategoryMask mask,
              FunctionRef<bool(const WideNode<D, T>&, Lanes)> visit);

/// For a walk that takes the best child first, by a measure such as distance.
template <std::size_t D, class T>
struct BestFirst {
  CategoryMask mask;
  T limit;  ///< Items that measure more than this are of no interest. A negative limit stops the walk.
  /// `visit(item, its box)` returns the new limit.
  FunctionRef<T(std::uint32_t, const Box<D, T>&)> visit;
  /// Optional, for a caller that gives ties to the lowest item. It is asked about a node whose items can at
  /// best tie, because the limit is 0 or because they all have one shape, and says whether to skip the node.
  FunctionRef<bool(const Summary&)> loses_ties{};
};

/// Measures the t at which `box + t * delta` meets an item.
template <std::size_t D, class T>
bool walk_along(const TreeView<D, T>& tree, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& walk);

/// Measures the distance from `point`.
template <std::size_t D, class T>
bool walk_outward(const TreeView<D, T>& tree, const std::array<T, D>& point, const BestFirst<D, T>& walk);

}  // namespace abut::detail
