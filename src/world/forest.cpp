#include "world/forest.hpp"

#include <algorithm>

#include "geometry/filters.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {

template <std::size_t D, class T>
void Forest<D, T>::grow(std::size_t capacity) {
  extend(places_, capacity);
  waiting_.grow(capacity);
  // Enough for half-empty trees over every slot, so that a world of steady size reaches no new peak.
  reserve_nodes(capacity / 5);
}

template <std::size_t D, class T>
void Forest<D, T>::reserve_nodes(std::size_t count) {
  nodes_.reserve(count);
  summaries_.reserve(count);
}

template <std::size_t D, class T>
void Forest<D, T>::clear() noexcept {
  std::ranges::fill(places_, Place{});
  waiting_.clear();
  nodes_.clear();
  summaries_.clear();
  tree_count_ = 0;
}

template <std::size_t D, class T>
void Forest<D, T>::erase(Slot slot) noexcept {
  const Place place = places_[slot];
  places_[slot].tree = absent;
  if (place.tree >= waiting) return;

  --trees_[place.tree].members;
  std::uint32_t node = place.leaf;
  nodes_[node].vacate(place.lane);
  // Empty nodes are cut off, or a search for the nearest would wade through all that has gone.
  for (; nodes_[node].occupied == 0 && node != roots_[place.tree]; node = nodes_[node].parent)
    nodes_[nodes_[node].parent].vacate(nodes_[node].slot_in_parent);
}

template <std::size_t D, class T>
void Forest<D, T>::refresh(const Box<D, T>* boxes, const Filter* filters, Nursery<D, T>& nursery) {
  const auto* const half_empty =
      std::find_if(trees_.data(), trees_.data() + tree_count_,
                   [](const Tree& tree) { return tree.members < (tree.planted + 1) / 2; });
  while (trees_.data() + tree_count_ != half_empty) fell_top_tree();

  waiting_.erase_if([&](Slot slot) { return places_[slot].tree != waiting; });
  if (waiting_.empty()) return;
  while (tree_count_ > 0 && trees_[tree_count_ - 1].members < std::max(Node::width, 2 * waiting_.size() + 1))
    fell_top_tree();

  nursery.slots.reserve(places_.size());
  nursery.slots.assign(waiting_.members());
  std::ranges::transform(nursery.slots, nursery.boxes.reserve(places_.size()),
                         [&](Slot slot) { return boxes[slot]; });
  nursery.tree.build({nursery.boxes.data(), nursery.slots.size()});
  plant(nursery, filters);
  waiting_.clear();
}

/// Sends its members back to wait.
template <std::size_t D, class T>
void Forest<D, T>::fell_top_tree() noexcept {
  const std::size_t first = trees_[--tree_count_].first_node;
  for (std::size_t i = first; i < nodes_.size() && nodes_[i].is_leaf(); ++i)
    for_each_lane(nodes_[i].occupied, [&](std::size_t lane) { insert(nodes_[i].child[lane]); });
  nodes_.set_size(first);
  summaries_.set_size(first);
}

/// Copies the nursery's tree to the top of the stack.
template <std::size_t D, class T>
void Forest<D, T>::plant(const Nursery<D, T>& nursery, const Filter* filters) {
  reserve_nodes(nodes_.size() + nursery.tree.nodes().size());
  const auto first = static_cast<std::uint32_t>(nodes_.size());
  for (const Node& original : nursery.tree.nodes()) {
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back(original);
    Node& node = nodes_[index];
    node.parent += first;
    for_each_lane(node.occupied, [&](std::size_t lane) {
      std::uint32_t& child = node.child[lane];
      child = node.is_leaf() ? nursery.slots[child] : first + child;
      if (node.is_leaf())
        places_[child] = {index, static_cast<std::uint8_t>(lane), static_cast<std::uint8_t>(tree_count_)};
    });

    const Filter* const below = node.is_leaf() ? filters : summaries_.data();
    Filter summary = below[node.child[0]];
    for_each_lane(node.occupied,
                  [&](std::size_t lane) { summary = either(summary, below[node.child[lane]]); });
    summaries_.push_back(summary);
  }
  const auto members = static_cast<std::uint32_t>(nursery.slots.size());
  trees_[tree_count_] = {first, members, members};
  roots_[tree_count_++] = static_cast<std::uint32_t>(nodes_.size() - 1);
}

#define ABUT_INSTANTIATE(D, T) template class Forest<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
