// Building a tree of WideNodes all at once, and fitting its leaves to boxes that have moved.
#pragma once

#include <cstddef>
#include <span>

#include <abut/shapes.hpp>

#include "support/list.hpp"
#include "tree/curve_order.hpp"
#include "tree/wide_node.hpp"

namespace abut::detail {

/// Enough nodes for nearly any layout of that many items, so that a scene in motion reaches no new peak.
inline std::size_t usual_node_count(std::size_t items) { return items / 7 + 4; }

/// Replaces `nodes` by a tree over the items of `entries`, which it overwrites: the leaves, then each level
/// above them, and the root last. The nodes' boxes are not yet set. Returns the number of leaves.
template <std::size_t D, class T>
std::size_t pack_nodes(std::span<CurveEntry> entries, List<WideNode<D, T>>& nodes);

/// Gives each leaf among `nodes` the boxes of its items, and bounds to match.
template <std::size_t D, class T>
void fit_leaves(std::span<WideNode<D, T>> nodes, const Box<D, T>* boxes);

/// The same for one node above the leaves, from the bounds of its children.
template <std::size_t D, class T>
void fit_to_children(WideNode<D, T>& node, const WideNode<D, T>* nodes) {
  for (std::size_t lane = 0; lane < node.size; ++lane) node.set_box(lane, nodes[node.child[lane]].bounds);
  node.fit_bounds();
}

}  // namespace abut::detail
