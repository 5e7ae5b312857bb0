#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <abut/shapes.hpp>

namespace abut::detail {

/// A node of a WideTree: up to sixteen boxes, stored axis by axis so that one SIMD test covers them all.
/// In a leaf they are the caller's boxes; elsewhere they are the bounds of the child nodes.
template <std::size_t D, class T>
struct alignas(64) WideNode {
  /// Fixed, not the machine's lane count, so that the tree and the order of its pairs are the same
  /// everywhere.
  static constexpr std::size_t width = 16;
  static constexpr T infinity = std::numeric_limits<T>::infinity();

  /// Indexed [axis][slot]. A vacant slot runs from +inf to -inf, which an infinite box still meets: always
  /// combine a test with `occupied`.
  std::array<std::array<T, width>, D> min, max;
  /// In a leaf, the index of each box; elsewhere, of each child node.
  std::array<std::uint32_t, width> child;
  /// Bit s is set if slot s is in use.
  std::uint32_t occupied;
  /// The steps down to a leaf: 0 in a leaf. All leaves are equally deep.
  std::uint32_t height;
  /// The node and slot that hold this node's bounds. They mean nothing in the root.
  std::uint32_t parent, slot_in_parent;
  /// The bounds of all the slots.
  Box<D, T> bounds;

  [[nodiscard]] bool is_leaf() const { return height == 0; }

  [[nodiscard]] Box<D, T> box(std::size_t slot) const {
    Box<D, T> result;
    for (std::size_t d = 0; d < D; ++d) result.min[d] = min[d][slot], result.max[d] = max[d][slot];
    return result;
  }

  void set_box(std::size_t slot, const Box<D, T>& box) {
    for (std::size_t d = 0; d < D; ++d) min[d][slot] = box.min[d], max[d][slot] = box.max[d];
  }

  void vacate(std::size_t slot) {
    occupied &= ~(1U << slot);
    for (std::size_t d = 0; d < D; ++d) min[d][slot] = infinity, max[d][slot] = -infinity;
  }

  void vacate_all() {
    occupied = 0;
    child.fill(0);
    for (std::size_t d = 0; d < D; ++d) min[d].fill(infinity), max[d].fill(-infinity);
  }
};

}  // namespace abut::detail
