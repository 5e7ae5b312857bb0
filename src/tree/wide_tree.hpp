#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/shapes.hpp>

#include "search/pair_output.hpp"
#include "support/list.hpp"
#include "tree/curve_order.hpp"
#include "tree/wide_node.hpp"

namespace abut::detail {

/// A bounding volume hierarchy with up to sixteen children to a node, built all at once and packed in one
/// array: the leaves, then each level above them, and the root last. It allocates only at a new peak.
template <std::size_t D, class T>
class WideTree {
public:
  using Node = WideNode<D, T>;

  /// Takes valid boxes, perhaps infinite, perhaps none. The tree depends on them alone. If this throws, the
  /// tree is empty.
  void build(std::span<const Box<D, T>> boxes);

  /// Gives every box new bounds and keeps the shape of the tree. The indices are those of `build`.
  void refit(std::span<const Box<D, T>> boxes) noexcept;

  void clear() noexcept {
    nodes_.clear();
    leaf_count_ = 0;
  }

  [[nodiscard]] bool empty() const { return nodes_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return nodes_.bytes() + curve_.bytes(); }
  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] std::span<const Node> leaves() const { return nodes().first(leaf_count_); }
  /// The tree must not be empty.
  [[nodiscard]] const Node& root() const { return nodes().back(); }

  // The searches return the number of pairs of boxes that they tested. With `candidates` they output all of
  // those, not just the ones that meet.

  /// Outputs the pairs of this tree's boxes that meet, with `a < b`.
  std::uint64_t self_pairs(PairOutput& output, bool candidates = false) const {
    return self_pairs(leaves(), output, candidates);
  }
  /// Outputs the pairs with `a` from this tree and `b` from the other. Quickest if this is the smaller.
  std::uint64_t pairs_with(const WideTree& other, PairOutput& output, bool candidates = false) const {
    return pairs_with(leaves(), other, output, candidates);
  }

  // The share of a search that falls to a part of `leaves()`. Parts can run on different threads.
  std::uint64_t self_pairs(std::span<const Node> part, PairOutput& output, bool candidates) const;
  static std::uint64_t pairs_with(std::span<const Node> part, const WideTree& other, PairOutput& output,
                                  bool candidates);

private:
  List<Node> nodes_;
  std::size_t leaf_count_ = 0;
  CurveOrder<D, T> curve_;
};

}  // namespace abut::detail
