#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/shapes.hpp>

#include "geometry/filters.hpp"
#include "support/list.hpp"
#include "support/workers.hpp"
#include "tree/curve_order.hpp"
#include "tree/tree_view.hpp"

namespace abut::detail {

/// What a DynamicTree reads of its items. An item that has changed since it was last put in the tree may be
/// anything here, or beyond the arrays' end.
template <std::size_t D, class T>
struct TreeItems {
  std::span<const Box<D, T>> boxes;
  const PairFilter* filters;  ///< Null if all are the default.
  /// For two items with the same box.
  FunctionRef<bool(std::uint32_t, std::uint32_t)> same_shape;
};

/// A wide tree whose items come, go and move one at a time, as in an R-tree: a full node splits, a thin leaf
/// is shared out, and all leaves stay equally deep. So a trickle of changes does not call for a rebuild.
/// Where most items change at once, it can be refitted or rebuilt whole.
///
/// If a member throws, the tree is valid, but may have lost items; the owner must clear it.
template <std::size_t D, class T>
class DynamicTree {
public:
  using Item = std::uint32_t;
  using Items = TreeItems<D, T>;
  using Node = WideNode<D, T>;

  void clear() noexcept;

  /// Replaces all the items by those of `entries`, which came from `curve`.
  void rebuild(std::span<CurveEntry> entries, CurveOrder<D, T>& curve, const Items& items,
               const Workers& workers);
  /// Must follow `rebuild`, unless the tree is only to be walked. The items are below `limit`.
  void locate_items(std::size_t limit);
  /// Gives every item its present box, and keeps the shape of the tree. Their filters must be as they were.
  /// Returns the growth: how many times as much work a search has become, roughly, since the leaves formed.
  double refit(const Items& items, const Workers& workers);
  /// What `refit` would return, judged from a few leaves.
  [[nodiscard]] double expected_growth(const Items& items) const;

  void insert(Item item, const Items& items);
  void erase(Item item, const Items& items);
  /// For an item whose shape has changed, and not its filter.
  void move(Item item, const Items& items);
  /// Starts fetching what `erase` or `move` will read.
  void prefetch(Item item) const;

  [[nodiscard]] bool contains(Item item) const { return item < leaf_of_.size() && leaf_of_[item] != none; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t bytes() const {
    return nodes_.bytes() + summaries_.bytes() + formed_girths_.bytes() + leaf_of_.bytes();
  }
  [[nodiscard]] TreeView<D, T> view() const {
    return size_ == 0 ? TreeView<D, T>{} : TreeView<D, T>{nodes_.data(), summaries_.data(), root_};
  }

  /// Checks the whole structure, and each item that `is_current` against `items`.
  void validate(const Items& items, FunctionRef<bool(Item)> is_current) const;

private:
  static constexpr std::uint32_t none = ~0U;

  /// An item or a node, on its way into a lane.
  struct Child {
    std::uint32_t index;
    Box<D, T> box;
  };

  void reserve(std::size_t count);
  std::uint32_t new_node(std::uint32_t height);
  void free_node(std::uint32_t index) noexcept;
  void put(std::uint32_t index, std::size_t lane, const Child& child) noexcept;
  void remove_lane(std::uint32_t index, std::size_t lane) noexcept;
  [[nodiscard]] std::size_t lane_of(Item item) const;

  void insert_entry(const Child& entry, const Items& items);
  void add_child(std::uint32_t index, const Child& child, const Items& items);
  void split(std::uint32_t index, const Child& extra, const Items& items);
  void unlink(std::uint32_t index, const Items& items) noexcept;

  [[nodiscard]] Summary summary_of(const Node& node, const Items& items) const;
  [[nodiscard]] bool has_same_shapes(const Node& node, const Items& items) const;
  void settle(std::uint32_t index, const Items& items) noexcept;
  void update_ancestors(std::uint32_t index, const Items& items) noexcept;
  [[nodiscard]] double growth_of(std::uint32_t leaf, const Box<D, T>& bounds) const;
  double refit_below(std::uint32_t index, const Items& items) noexcept;
  void fit_all_leaves(const Items& items, const Workers& workers);
  std::size_t validate_below(std::uint32_t index, const Items& items,
                             FunctionRef<bool(Item)> is_current) const;

  List<Node> nodes_;  // a free one has no size, and its `parent` is the next free one
  List<Summary> summaries_;
  List<T> formed_girths_;  // of each leaf, when it last gained or lost an item
  List<std::uint32_t> leaf_of_;
  std::uint32_t root_ = none, first_free_ = none;
  std::size_t size_ = 0;
};

}  // namespace abut::detail
