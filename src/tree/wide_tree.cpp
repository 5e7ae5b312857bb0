// Built from the bottom up: the boxes are put in order along a curve, which is cut into leaves where it
// jumps furthest. The leaves are cut into nodes in the same way, and so on up to the root.
#include "tree/wide_tree.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>

#include "support/instantiate.hpp"
#include "tree/wide_search.hpp"

namespace abut::detail {
namespace {

/// Two nodes in a row hold at least this many children. So a lone giant can have a node to itself, and yet
/// each level is about a quarter of the one below, or less.
constexpr std::size_t least_in_two_nodes = 8;

/// How many of `entries` go in the next node: from `least` to `most`, ending at the longest jump.
template <class Entry>
std::size_t next_cut(std::span<Entry> entries, std::size_t least, std::size_t most) {
  if (entries.size() <= most) return entries.size();
  std::uint32_t best = ~0U;  // a depth, and below it the slots left vacant, so that the fullest wins a tie
  for (std::size_t size = least; size <= most; ++size)
    best = std::min(best, entries[size].depth << 8 | static_cast<std::uint32_t>(most - size));
  return most - (best & 0xFF);
}

/// Sets the box of each occupied slot to `box_of(child)`, and the node's bounds to match.
template <std::size_t D, class T, class BoxOf>
void fit(WideNode<D, T>& node, BoxOf box_of) {
  Box<D, T> bounds;
  bounds.min.fill(node.infinity);
  bounds.max.fill(-node.infinity);
  for (std::uint32_t rest = node.occupied; rest != 0; rest &= rest - 1) {
    const auto slot = static_cast<std::size_t>(std::countr_zero(rest));
    const Box<D, T> box = box_of(node.child[slot]);
    node.set_box(slot, box);
    for (std::size_t d = 0; d < D; ++d) {
      bounds.min[d] = std::min(bounds.min[d], box.min[d]);
      bounds.max[d] = std::max(bounds.max[d], box.max[d]);
    }
  }
  node.bounds = bounds;
}

}  // namespace

template <std::size_t D, class T>
void WideTree<D, T>::build(std::span<const Box<D, T>> boxes) {
  clear();
  if (boxes.empty()) return;
  try {
    // Enough for nearly any layout, so that a scene in motion does not keep reaching new peaks.
    if (const std::size_t usual = boxes.size() / 7 + 4; nodes_.capacity() < usual)
      nodes_.reserve(usual + usual / 8);
    std::span<Entry> entries = add_level(curve_.sort(boxes, Node::width), 0);
    leaf_count_ = nodes_.size();
    for (std::uint32_t height = 1; entries.size() > 1; ++height) entries = add_level(entries, height);
  } catch (...) {
    clear();
    throw;
  }
  refit(boxes);
}

/// Shares `entries` among new nodes, and overwrites them with one entry for each of those nodes.
template <std::size_t D, class T>
auto WideTree<D, T>::add_level(std::span<Entry> entries, std::uint32_t height) -> std::span<Entry> {
  std::size_t made = 0, size = Node::width;
  for (std::span<Entry> rest = entries; !rest.empty(); rest = rest.subspan(size)) {
    size = next_cut(rest, size < least_in_two_nodes ? least_in_two_nodes - size : 1, Node::width);
    const auto index = static_cast<std::uint32_t>(nodes_.size());
    Node& node = nodes_.emplace_back();
    node.vacate_all();
    node.occupied = (1U << size) - 1;
    node.height = height;
    for (std::uint32_t slot = 0; slot < size; ++slot) {
      node.child[slot] = rest[slot].index;
      if (node.is_leaf()) continue;
      nodes_[rest[slot].index].parent = index;
      nodes_[rest[slot].index].slot_in_parent = slot;
    }
    entries[made++] = {index, rest[0].depth};
  }
  return entries.first(made);
}

template <std::size_t D, class T>
void WideTree<D, T>::refit(std::span<const Box<D, T>> boxes) noexcept {
  constexpr std::size_t lookahead = 2;  // leaves; their boxes lie anywhere in the caller's list
  for (std::size_t i = 0; i < leaf_count_; ++i) {
    if (i + lookahead < leaf_count_)
      for (const std::uint32_t box : nodes_[i + lookahead].child) hwy::Prefetch(boxes.data() + box);
    fit(nodes_[i], [&](std::uint32_t box) { return boxes[box]; });
  }
  for (std::size_t i = leaf_count_; i < nodes_.size(); ++i)
    fit(nodes_[i], [&](std::uint32_t child) { return nodes_[child].bounds; });
}

template <std::size_t D, class T>
std::uint64_t WideTree<D, T>::self_pairs(std::span<const Node> part, PairOutput& output,
                                         bool candidates) const {
  return run_wide_search(
      WideSearch<D, T>{.leaves = part, .tree = nodes_, .own_leaves = true, .candidates = candidates}, output);
}

template <std::size_t D, class T>
std::uint64_t WideTree<D, T>::pairs_with(std::span<const Node> part, const WideTree& other,
                                         PairOutput& output, bool candidates) {
  if (other.empty()) return 0;
  return run_wide_search(
      WideSearch<D, T>{.leaves = part, .tree = other.nodes_, .own_leaves = false, .candidates = candidates},
      output);
}

#define ABUT_INSTANTIATE(D, T) template class WideTree<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
