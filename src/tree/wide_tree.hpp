#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/shapes.hpp>

#include "support/list.hpp"
#include "support/workers.hpp"
#include "tree/kd_order.hpp"
#include "tree/node.hpp"

namespace abut::detail {

/// The library's one tree: behind abut::Tree, a World's queries and the `bvh` method. This class builds it
/// and refits it, DynamicTree edits it, and walk-inl.hpp walks it. It allocates only at a new peak.
template <std::size_t D, class T>
class WideTree {
public:
  using Shapes = ItemShapes<D, T>;

  /// A tree that will be built again or edited keeps room for more nodes than it has.
  WideTree() = default;
  explicit WideTree(bool keeps_room) noexcept : keeps_room_(keeps_room) {}

  /// Builds it over all of these valid boxes, which may be infinite.
  void build(std::span<const Box<D, T>> boxes, const Workers& workers = {});
  /// The same for `count` items, which `list` writes. The tree depends on them alone, not on the workers. If
  /// this throws, the tree is empty.
  void build(std::size_t count, FunctionRef<void(Item*)> list, const Shapes& shapes, const Workers& workers);

  /// Gives every item its present box, and keeps the shape of the tree. Their filters must be as they were.
  /// Returns how loose the tree has become: about how many times as many leaves a query now enters as it did
  /// when they were built.
  double refit(const Shapes& shapes, const Workers& workers = {});

  void clear() noexcept;
  /// Gives back the memory that only building needs.
  void release_scratch() noexcept;
  /// Gives back the room for more branches too, for a tree that will not change.
  void shrink_to_fit();

  [[nodiscard]] std::size_t room_for_leaves() const { return leaves_.capacity(); }
  [[nodiscard]] std::size_t size() const { return branches_.empty() ? 0 : branches_[top].counts[0]; }
  /// It has every bit of every item's category.
  [[nodiscard]] std::uint64_t categories() const {
    return size() == 0 ? 0 : branches_[top].filters[0].category;
  }
  [[nodiscard]] TreeView<D, T> view() const {
    if (size() == 0) return {};
    return {&branches_[branches_[top].link(0).index()], branches_.data(), leaves_, short_ray_};
  }

  /// Checks that every box, summary and cut is right for what lies below it.
  void validate(const Shapes& shapes) const;

protected:
  /// A branch whose only child is the root, so that the root has a box and a summary like any other node.
  static constexpr std::size_t top = 0;

  /// Subtrees that have no parent yet, with the cuts between them.
  struct Siblings {
    std::uint32_t size, height;
    std::array<Link, node_width> links;
    std::array<Cut<T>, node_width - 1> cuts;
  };

  /// Makes the nodes for `items_`, which it reorders. They are not fitted yet.
  Siblings assemble(const Shapes& shapes, const Workers& workers);
  /// Gives them a parent, which is then the only one of them.
  void wrap(Siblings& siblings);

  /// What must be worked out again for a lane.
  enum class Fit {
    boxes,      ///< Its items are the same, and have moved.
    everything  ///< It is new.
  };
  /// Fits these lanes of a branch, and everything below them.
  void fit_below(Branch<D, T>& branch, Lanes lanes, Fit fit, const Shapes& shapes, bool leaves_are_fitted);
  /// Fits one lane to a child that is right itself.
  void fit_lane(Branch<D, T>& branch, std::size_t lane, const Shapes& shapes);

  /// Estimates `TreeView::short_ray` afresh, from a few leaves.
  void sample_density();

  /// The sum of the lengths of a branch's children along every axis, but for those that are infinite.
  [[nodiscard]] static T perimeter_of(const Branch<D, T>& branch);

  List<Node<D, T>> leaves_;
  List<Branch<D, T>> branches_;
  List<std::uint32_t> free_leaves_, free_branches_;  // a free leaf has no items, and a free branch no size
  List<Item> items_;
  KdOrder<D, T> order_;

private:
  /// What a branch says of a child, besides its box.
  struct Summary {
    std::uint32_t count = 0;
    Item lowest_item = no_item;
    PairFilter filter{0, 0};

    friend bool operator==(const Summary&, const Summary&) = default;
  };

  void assemble_part(std::span<const Item> items, const KdSplit*& next_split, Siblings& first);
  static void fill(Branch<D, T>& branch, const Siblings& siblings);
  Link new_leaf(std::span<const Item> items);
  void fit_all(Fit fit, const Shapes& shapes, const Workers& workers);
  void fit_leaf_lanes(Branch<D, T>& branch, Lanes lanes, Fit fit, const Shapes& shapes);
  void describe(Branch<D, T>& branch, std::size_t lane, Fit fit, const Shapes& shapes) const;
  [[nodiscard]] Summary summary_of(Link link, const Shapes& shapes) const;
  [[nodiscard]] bool is_heap(Link link, const Box<D, T>& bounds, const Shapes& shapes) const;
  [[nodiscard]] const Node<D, T>& node(Link link) const {
    return link.is_leaf() ? leaves_[link.index()] : branches_[link.index()];
  }
  void validate_below(const Branch<D, T>& branch, const Shapes& shapes) const;

  T short_ray_ = 0;
  bool keeps_room_ = true;
};

}  // namespace abut::detail
