#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <abut/filter.hpp>
#include <abut/shapes.hpp>

#include "support/list.hpp"
#include "tree/wide_tree.hpp"
#include "world/forest_walks.hpp"
#include "world/slot_set.hpp"

namespace abut::detail {

/// The scratch memory for building a Forest's trees.
template <std::size_t D, class T>
struct Nursery {
  WideTree<D, T> tree;
  List<Slot> slots;
  List<Box<D, T>> boxes;
};

/// A changing set of slots, searchable by their boxes. It is a stack of packed trees, each much smaller than
/// the one below. New members form a tree on top, which swallows those that are not much larger, so a large
/// tree is rebuilt only after a proportionate number of changes (Bentley and Saxe's logarithmic method).
template <std::size_t D, class T>
class Forest {
public:
  /// Makes room for every slot below `capacity`.
  void grow(std::size_t capacity);
  void clear() noexcept;

  /// The slot must not be a member. Walks do not find it until the next `refresh`.
  void insert(Slot slot) noexcept {
    places_[slot].tree = waiting;
    waiting_.insert(slot);
  }
  /// Takes effect at once. The slot need not be a member.
  void erase(Slot slot) noexcept;

  /// Builds what is due, from arrays indexed by slot. If it throws, it can be called again.
  void refresh(const Box<D, T>* boxes, const Filter* filters, Nursery<D, T>& nursery);

  [[nodiscard]] ForestView<D, T> view() const {
    return {nodes_.data(), summaries_.data(), {roots_.data(), tree_count_}};
  }

private:
  using Node = WideNode<D, T>;

  static constexpr std::size_t most_trees = 32;  // each is under half of the one below
  static constexpr std::uint8_t absent = 255, waiting = 254;

  struct Tree {
    std::uint32_t first_node, planted, members;
  };
  struct Place {
    std::uint32_t leaf = 0;
    std::uint8_t lane = 0, tree = absent;
  };

  void reserve_nodes(std::size_t count);
  void fell_top_tree() noexcept;
  void plant(const Nursery<D, T>& nursery, const Filter* filters);

  List<Node> nodes_;        // of all the trees; a leaf's children are slots
  List<Filter> summaries_;  // for each node, a filter that stands for all below it
  std::array<Tree, most_trees> trees_{};
  std::array<std::uint32_t, most_trees> roots_{};
  std::size_t tree_count_ = 0;
  std::vector<Place> places_;
  SlotSet waiting_;  // may still list slots that have been erased
};

}  // namespace abut::detail
