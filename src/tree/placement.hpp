// Where a DynamicTree puts things. These choices steer the speed of its walks, never what they find.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <abut/shapes.hpp>

#include "tree/wide_node.hpp"

namespace abut::detail {

/// Lengths are cut off here, so that sums of them stay finite even for infinite boxes.
template <class T>
constexpr T max_length() {
  return std::numeric_limits<T>::max() / 1024;
}

/// The sum of a box's sides. It is the measure of a node's size: unlike a volume, it tells flat boxes apart.
template <std::size_t D, class T>
T girth(const Box<D, T>& box) {
  T sum = 0;
  for (std::size_t d = 0; d < D; ++d) sum += std::min(box.max[d] - box.min[d], max_length<T>());
  return sum;
}

/// The leaf that `box` would enlarge least, with small leaves preferred.
template <std::size_t D, class T>
std::uint32_t choose_leaf(const WideNode<D, T>* nodes, std::uint32_t root, const Box<D, T>& box);

/// How to share one box too many between two nodes: the first `count` of `order` go to one.
struct NodeSplit {
  std::array<std::uint8_t, node_width + 1> order;
  std::size_t count;
};

template <std::size_t D, class T>
NodeSplit choose_split(const std::array<Box<D, T>, node_width + 1>& boxes);

}  // namespace abut::detail
