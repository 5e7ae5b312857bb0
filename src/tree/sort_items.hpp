// Puts the results of one query in ascending order, so that they owe nothing to the shape of a tree.
#pragma once

#include <cstddef>
#include <span>

#include "tree/node.hpp"

namespace abut::detail {

/// A sort reads up to this many items past the end of its list.
inline constexpr std::size_t sort_padding = node_width;

/// The items must all differ. The result lies in their place, or in `scratch`, which has room for as many.
std::span<const Item> sort_items(std::span<Item> items, Item* scratch) noexcept;

}  // namespace abut::detail
