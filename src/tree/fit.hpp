// Fitting boxes around what lies below them.
#pragma once

#include <array>
#include <cstddef>

#include "tree/node.hpp"

namespace abut::detail {

/// The box around all a node's lanes.
template <std::size_t D, class T>
Box<D, T> node_bounds(const Node<D, T>& node);

/// The lowest of a node's items.
Item lowest_of(const std::array<Item, node_width>& items);

/// For the `lanes` of a branch, which link to leaves: copies their items' `boxes` into the leaves, and the
/// box around each leaf into its lane.
template <std::size_t D, class T>
void fit_leaves(Branch<D, T>& branch, Lanes lanes, Node<D, T>* leaves, const Box<D, T>* boxes);

}  // namespace abut::detail
