#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/list.hpp"
#include "tree/wide_tree.hpp"

namespace abut::detail {

/// A WideTree whose items come, go and move a few at a time, and which does not age.
///
/// A new item follows the cuts down to the leaf that a build would have put it in, so no history of edits
/// makes nodes overlap more. Where the items have changed so much that the cuts no longer suit them, that
/// subtree is built again, as in a scapegoat tree (Galperin and Rivest, 1993). The edits that led to it pay
/// for that.
///
/// Edits are made in batches, each of which ends with `settle`; the tree may be walked only in between. If a
/// member throws, the tree must be built again.
template <std::size_t D, class T>
class DynamicTree : private WideTree<D, T> {
  using Base = WideTree<D, T>;

public:
  using Shapes = ItemShapes<D, T>;
  using Base::size, Base::categories, Base::view, Base::room_for_leaves;

  /// `leaf_of` has a place for every item, in which the tree notes its leaf. Trees with no item in common may
  /// share it. It must be given again if it moves.
  void note_leaves_in(std::uint32_t* leaf_of) noexcept { leaf_of_ = leaf_of; }

  void build(std::size_t count, FunctionRef<void(Item*)> list, const Shapes& shapes, const Workers& workers);

  void erase(Item item) noexcept;
  void insert(Item item) { arrivals_.push_back({item}); }
  /// For an item whose shape has changed, and not its filter.
  void move(Item item, const Box<D, T>& box);
  /// Starts fetching what `erase` or `move` will read.
  void prefetch_item(Item item) const;
  void settle(const Shapes& shapes);

  /// For a settled tree in which many items have moved. It refits it, and builds the loosest subtrees again,
  /// a few at each call. False if it is so loose that all of it must be built again.
  [[nodiscard]] bool refit(const Shapes& shapes, const Workers& workers);

  /// Gives back the memory that only a build of the whole tree needs.
  void release_scratch();

  /// The items that builds have handled, over all the tree's life.
  [[nodiscard]] std::uint64_t items_built() const { return items_built_; }
  void validate(const Shapes& shapes) const;

private:
  using Base::branches_, Base::leaves_, Base::items_, Base::top;
  using Siblings = typename Base::Siblings;

  static constexpr std::uint32_t none = ~0U;

  /// Where a node hangs.
  struct Place {
    std::uint32_t branch, lane;
  };
  struct LeafState {
    Place place;
    std::uint32_t edits = 0;        ///< In this batch.
    std::uint32_t overflow = none;  ///< The last of the items that found it full in this batch.
  };
  struct BranchState {
    Place place;
    Lanes edited = 0;         ///< In this batch.
    std::uint32_t edits = 0;  ///< Below it, since it was built or last checked.
    /// How many items each child has gained since then.
    std::array<std::int32_t, node_width> surplus{};
  };
  /// An item that has been inserted in this batch.
  struct Arrival {
    Item item;
    std::uint32_t previous = none;  ///< If it found its leaf full: the one that did so before it.
  };
  /// What a branch tells its parent when it has been settled.
  struct Settled {
    std::uint32_t edits = 0;
    bool is_full = false;  ///< It has items that it found no room for.
  };

  void reserve_for_edits();
  void place_arrivals(std::size_t first, std::size_t count, const Box<D, T>* boxes) noexcept;
  void renew_below(std::uint32_t index, std::uint64_t max_items_built, const Shapes& shapes);
  void note_edit(std::size_t leaf) noexcept;
  Settled settle_below(std::uint32_t index, const Shapes& shapes);
  [[nodiscard]] bool is_out_of_shape(std::size_t index, std::size_t count);
  [[nodiscard]] static bool has_grown(const Branch<D, T>& branch);
  void rebuild(Place place, const Shapes& shapes);
  void dissolve(Link link);
  Lanes graft(const Siblings& siblings, Place place);
  void adopt(Place place);

  List<LeafState> leaf_states_;
  List<BranchState> branch_states_;
  List<Arrival> arrivals_;
  std::uint32_t* leaf_of_ = nullptr;
  std::uint64_t items_built_ = 0;
};

}  // namespace abut::detail
