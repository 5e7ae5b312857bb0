// What a tree is made of. It is a bounding volume hierarchy with sixteen children to a node, whose leaves
// hold the boxes themselves, so that one piece of vector code tests a branch and a leaf alike.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <abut/shapes.hpp>

#include "geometry/exact_test.hpp"
#include "geometry/filters.hpp"

namespace abut::detail {

/// What a tree holds: an index in a list of shapes, or a world's slot.
using Item = std::uint32_t;
inline constexpr Item no_item = ~Item{0};

/// The children of a node. It is not the machine's lane count, so that a tree and the order of its answers
/// are the same everywhere.
inline constexpr std::size_t node_width = 16;

/// One bit for each child of a node.
using Lanes = std::uint32_t;
inline constexpr Lanes all_lanes = (Lanes{1} << node_width) - 1;
inline Lanes lane_bit(std::size_t lane) { return Lanes{1} << lane; }

/// The box around nothing. It meets no finite box, no ray reaches it, and it is infinitely far from any
/// point.
template <std::size_t D, class T>
inline constexpr Box<D, T> empty_box = [] {
  Box<D, T> box{};
  box.min.fill(std::numeric_limits<T>::infinity());
  box.max.fill(-std::numeric_limits<T>::infinity());
  return box;
}();

/// A finite box that meets the same valid boxes, and not the empty one.
template <std::size_t D, class T>
Box<D, T> made_finite(Box<D, T> box) {
  for (std::size_t d = 0; d < D; ++d) {  // in this order, a NaN stays one, and meets nothing
    box.min[d] = std::max(box.min[d], std::numeric_limits<T>::lowest());
    box.max[d] = std::min(box.max[d], std::numeric_limits<T>::max());
  }
  return box;
}

/// A leaf, or the part of a branch that a walk reads: sixteen boxes, stored face by face. A lane that is not
/// in use holds the empty box.
template <std::size_t D, class T>
struct alignas(64) Node {
  /// The mins on each axis and then the maxes, each as a row of `node_width`.
  std::array<T, 2 * D * node_width> faces;
  /// In a leaf, the items, and after them `no_item`. In a branch, the bits of each child's Link.
  std::array<std::uint32_t, node_width> child;

  [[nodiscard]] const T* min(std::size_t axis) const { return &faces[axis * node_width]; }
  [[nodiscard]] const T* max(std::size_t axis) const { return &faces[(D + axis) * node_width]; }

  [[nodiscard]] Box<D, T> box(std::size_t lane) const {
    Box<D, T> result;
    for (std::size_t d = 0; d < D; ++d) {
      result.min[d] = min(d)[lane];
      result.max[d] = max(d)[lane];
    }
    return result;
  }

  void set_box(std::size_t lane, const Box<D, T>& box) {
    for (std::size_t d = 0; d < D; ++d) {
      faces[d * node_width + lane] = box.min[d];
      faces[(D + d) * node_width + lane] = box.max[d];
    }
  }

  /// For a leaf. With no branch in it, the compiler makes it a few vector instructions.
  [[nodiscard]] std::uint32_t item_count() const {
    std::uint32_t count = 0;
    for (const Item item : child) count += item != no_item;
    return count;
  }
};

/// A branch's reference to one child.
struct Link {
  static constexpr std::uint32_t leaf_flag = 1, heap_flag = 2, flag_bits = 2;

  std::uint32_t bits;

  static Link to_leaf(std::size_t index) { return {to_branch(index).bits | leaf_flag}; }
  static Link to_branch(std::size_t index) { return {static_cast<std::uint32_t>(index << flag_bits)}; }

  [[nodiscard]] std::size_t index() const { return bits >> flag_bits; }
  [[nodiscard]] bool is_leaf() const { return (bits & leaf_flag) != 0; }
  /// Whether all the items below have one and the same shape. They tie in every query, so a query that wants
  /// only the best few need not look at them all.
  [[nodiscard]] bool is_heap() const { return (bits & heap_flag) != 0; }
};

/// The plane that parted some of a branch's children from some others, when it was built. A branch's cuts are
/// a small k-d tree, which says where a new item belongs.
template <class T>
struct Cut {
  T value;
  std::array<std::uint16_t, 2> sides;  ///< The lanes below it, and those above.
  std::uint8_t key;                    ///< Which of `keys_of(box)` it cuts.
};

template <std::size_t D, class T>
struct Branch : Node<D, T> {
  // What is true of all the items below each child, which lets a walk pass over it.
  std::array<std::uint32_t, node_width> counts;
  std::array<Item, node_width> lowest_items;   ///< which win the ties, or `no_item`
  std::array<PairFilter, node_width> filters;  ///< `either` of theirs

  std::array<Cut<T>, node_width - 1> cuts;  ///< One fewer than `size`.
  std::uint32_t size;                       ///< The lanes in use, which come first.
  /// The sum of its children's perimeters when it was built: how much of a target they made for a query.
  T built_perimeter;
  /// An odd number of cache lines keeps the branches from competing for the same places in the cache.
  std::array<std::byte, D == 2 && sizeof(T) == 4 ? 64 : 1> padding;

  [[nodiscard]] Link link(std::size_t lane) const { return {this->child[lane]}; }
  [[nodiscard]] Lanes used() const { return lane_bit(size) - 1; }
};

/// A tree, for walking.
template <std::size_t D, class T>
struct TreeView {
  const Branch<D, T>* root = nullptr;  ///< Null if the tree is empty.
  const Branch<D, T>* branches = nullptr;
  std::span<const Node<D, T>> leaves{};
  /// A ray is short if its lengths on the axes add up to less than this. It will then most likely cross all
  /// the leaves on its way, or there are only a few. It is an estimate, on which only speed depends.
  T short_ray = 0;
};

/// What the items of a tree stand for. Every list is indexed by Item.
template <std::size_t D, class T>
struct ItemShapes {
  /// The search boxes, each of which contains its item's shape. A tree copies them into its leaves.
  const Box<D, T>* boxes = nullptr;
  const Box<D, T>* bare_boxes = nullptr;  ///< Null unless the search boxes have a margin.
  const Sphere<D, T>* spheres = nullptr;  ///< Null if all are boxes.
  const ShapeKind* kinds = nullptr;       ///< Null unless there are some of each.
  const PairFilter* filters = nullptr;    ///< Null if all are the default.

  /// Whether a test of an item's search box is a test of its shape.
  [[nodiscard]] bool are_their_boxes() const { return !bare_boxes && !spheres; }
  [[nodiscard]] PairFilter filter(Item item) const { return filters ? filters[item] : PairFilter{}; }
  [[nodiscard]] bool is_sphere(Item item) const {
    return spheres && (!kinds || kinds[item] == ShapeKind::sphere);
  }

  /// Calls `visit` with the item's box or sphere.
  auto with_shape(Item item, const Box<D, T>& search_box, auto visit) const {
    if (is_sphere(item)) return visit(spheres[item]);
    return visit(bare_boxes ? bare_boxes[item] : search_box);
  }

  /// For two items whose search boxes are the same.
  [[nodiscard]] bool have_same_shape(Item a, Item b) const {
    if (is_sphere(a) != is_sphere(b)) return false;
    if (is_sphere(a)) return spheres[a] == spheres[b];
    return !bare_boxes || bare_boxes[a] == bare_boxes[b];
  }
};

}  // namespace abut::detail
