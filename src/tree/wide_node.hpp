#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <abut/shapes.hpp>

#include "support/assert.hpp"

namespace abut::detail {

/// The children of a node. It is not the machine's lane count, so that a tree and the order of its pairs are
/// the same everywhere.
inline constexpr std::size_t node_width = 16;

/// One bit for each child of a node.
using Lanes = std::uint32_t;

/// Up to sixteen boxes, stored axis by axis so that one SIMD test covers them all. In a leaf they are the
/// boxes of the tree's items; elsewhere they are the bounds of the child nodes.
///
/// The lanes in use come first. The others hold stale numbers, so every test is combined with `occupied`.
template <std::size_t D, class T>
struct alignas(64) WideNode {
  /// Indexed [axis][lane].
  std::array<std::array<T, node_width>, D> min, max;
  /// In a leaf, each item; elsewhere, the index of each child node.
  std::array<std::uint32_t, node_width> child;
  std::uint32_t size;
  /// The steps down to a leaf: 0 in a leaf. All leaves are equally deep.
  std::uint32_t height;
  /// The node and lane that hold this node's bounds. They mean nothing in the root.
  std::uint32_t parent, lane_in_parent;
  /// Of all the lanes in use.
  Box<D, T> bounds;

  [[nodiscard]] bool is_leaf() const { return height == 0; }
  [[nodiscard]] Lanes occupied() const { return (Lanes{1} << size) - 1; }

  [[nodiscard]] Box<D, T> box(std::size_t lane) const {
    Box<D, T> result;
    for (std::size_t d = 0; d < D; ++d) {
      result.min[d] = min[d][lane];
      result.max[d] = max[d][lane];
    }
    return result;
  }

  void set_box(std::size_t lane, const Box<D, T>& box) {
    for (std::size_t d = 0; d < D; ++d) {
      min[d][lane] = box.min[d];
      max[d][lane] = box.max[d];
    }
  }

  void fit_bounds() {
    ABUT_ASSERT(size > 0);
    Box<D, T> around = box(0);
    for (std::size_t lane = 1; lane < size; ++lane) {
      for (std::size_t d = 0; d < D; ++d) {
        around.min[d] = std::min(around.min[d], min[d][lane]);
        around.max[d] = std::max(around.max[d], max[d][lane]);
      }
    }
    bounds = around;
  }
};

}  // namespace abut::detail
