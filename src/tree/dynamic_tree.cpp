#include "tree/dynamic_tree.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "geometry/predicates.hpp"
#include "geometry/validation.hpp"
#include "support/instantiate.hpp"
#include "support/sampler.hpp"
#include "tree/packing.hpp"
#include "tree/placement.hpp"

namespace abut::detail {
namespace {

/// A leaf that is left with this many items or fewer gives them to its neighbours.
constexpr std::size_t thin_leaf = 3;
/// An item that moves stays in its leaf unless that makes the leaf this many times as large as it formed.
constexpr double max_leaf_stretch = 1.25;
/// One leaf that was very tight must not condemn the tree, and still less so in a sample.
constexpr double max_leaf_growth = 256, max_sampled_growth = 16;
constexpr std::size_t leaves_sampled = 32;
/// Fewer nodes than this are not worth another thread.
constexpr std::size_t nodes_per_worker = 1024;

}  // namespace

// The whole tree

template <std::size_t D, class T>
void DynamicTree<D, T>::reserve(std::size_t count) {
  const std::size_t nodes = std::max(usual_node_count(count), nodes_.size());
  nodes_.reserve(nodes);
  summaries_.reserve(nodes);
  formed_girths_.reserve(nodes);
}

template <std::size_t D, class T>
void DynamicTree<D, T>::clear() noexcept {
  leaf_of_.clear();
  nodes_.clear();
  summaries_.clear();
  formed_girths_.clear();
  root_ = first_free_ = none;
  size_ = 0;
}

template <std::size_t D, class T>
void DynamicTree<D, T>::rebuild(std::span<CurveEntry> entries, CurveOrder<D, T>& curve, const Items& items,
                                const Workers& workers) {
  clear();
  reserve(entries.size());
  if (entries.empty()) return;
  curve.sort(entries, items.boxes.data(), node_width, workers);
  pack_nodes(entries, nodes_);
  summaries_.overwrite(nodes_.size());
  formed_girths_.overwrite(nodes_.size());
  fit_all_leaves(items, workers);

  for (std::uint32_t index = 0; index < nodes_.size(); ++index) {  // children come before their parent
    Node& node = nodes_[index];
    if (!node.is_leaf()) fit_to_children(node, nodes_.data());
    summaries_[index] = summary_of(node, items);
    formed_girths_[index] = girth(node.bounds);
  }
  root_ = static_cast<std::uint32_t>(nodes_.size() - 1);
  size_ = entries.size();
}

template <std::size_t D, class T>
void DynamicTree<D, T>::locate_items(std::size_t limit) {
  leaf_of_.resize(limit, none);
  for (std::uint32_t index = 0; index < nodes_.size() && nodes_[index].is_leaf(); ++index)
    for (const Item item : nodes_[index].child) leaf_of_[item] = index;  // vacant lanes repeat an item
}

template <std::size_t D, class T>
void DynamicTree<D, T>::fit_all_leaves(const Items& items, const Workers& workers) {
  workers.for_work(nodes_.size(), nodes_per_worker)
      .split(nodes_.size(), [&](std::size_t begin, std::size_t end) {
        fit_leaves<D, T>({nodes_.data() + begin, end - begin}, items.boxes.data());
      });
}

template <std::size_t D, class T>
double DynamicTree<D, T>::refit(const Items& items, const Workers& workers) {
  if (size_ == 0) return 1;
  fit_all_leaves(items, workers);
  return refit_below(root_, items) / static_cast<double>(size_);
}

/// Returns the sum, over the items below, of the growth of each one's leaf.
template <std::size_t D, class T>
double DynamicTree<D, T>::refit_below(std::uint32_t index, const Items& items) noexcept {
  Node& node = nodes_[index];
  double growth = 0;
  if (node.is_leaf()) {
    growth = growth_of(index, node.bounds) * node.size;
  } else {
    for (std::size_t lane = 0; lane < node.size; ++lane) growth += refit_below(node.child[lane], items);
    fit_to_children(node, nodes_.data());
  }
  summaries_[index].same_shapes = has_same_shapes(node, items);
  return growth;
}

template <std::size_t D, class T>
double DynamicTree<D, T>::growth_of(std::uint32_t leaf, const Box<D, T>& bounds) const {
  const double now = girth(bounds), formed = formed_girths_[leaf];
  if (now <= formed) return 1;
  return formed > 0 ? std::min((now / formed) * (now / formed), max_leaf_growth) : max_leaf_growth;
}

template <std::size_t D, class T>
double DynamicTree<D, T>::expected_growth(const Items& items) const {
  if (size_ == 0) return 1;
  const Sampler sampler(nodes_.size(), leaves_sampled);
  double growth = 0, leaves = 0;
  for (std::size_t i = 0; i < leaves_sampled; ++i) {
    const auto index = static_cast<std::uint32_t>(sampler[i]);
    const Node& node = nodes_[index];
    if (!node.is_leaf() || node.size == 0) continue;
    Box<D, T> bounds = items.boxes[node.child[0]];
    for (std::size_t lane = 1; lane < node.size; ++lane)
      bounds = merged(bounds, items.boxes[node.child[lane]]);
    growth += std::min(growth_of(index, bounds), max_sampled_growth);
    ++leaves;
  }
  return leaves > 0 ? growth / leaves : 1;
}

// One item

template <std::size_t D, class T>
void DynamicTree<D, T>::insert(Item item, const Items& items) {
  ABUT_ASSERT(!contains(item) && is_valid(items.boxes[item]));
  if (item >= leaf_of_.size()) leaf_of_.resize(items.boxes.size(), none);
  insert_entry({item, items.boxes[item]}, items);
}

template <std::size_t D, class T>
void DynamicTree<D, T>::erase(Item item, const Items& items) {
  const std::uint32_t leaf = leaf_of_[item];
  remove_lane(leaf, lane_of(item));
  leaf_of_[item] = none;
  --size_;
  if (nodes_[leaf].size > (leaf == root_ ? 0 : thin_leaf)) {
    settle(leaf, items);
    return update_ancestors(leaf, items);
  }

  const Node dissolved = nodes_[leaf];
  unlink(leaf, items);
  size_ -= dissolved.size;
  for (std::size_t lane = 0; lane < dissolved.size; ++lane)
    insert_entry({dissolved.child[lane], dissolved.box(lane)}, items);
}

template <std::size_t D, class T>
void DynamicTree<D, T>::move(Item item, const Items& items) {
  const std::uint32_t index = leaf_of_[item];
  Node& leaf = nodes_[index];
  const Box<D, T>& box = items.boxes[item];
  const bool within = detail::contains(leaf.bounds, box);
  if (!within && girth(merged(leaf.bounds, box)) > formed_girths_[index] * max_leaf_stretch) {
    erase(item, items);
    return insert(item, items);
  }

  leaf.set_box(lane_of(item), box);
  const bool same_shapes = has_same_shapes(leaf, items);
  // Bounds that are a little loose do no harm, and the next change to the leaf tightens them.
  if (within && !same_shapes && !summaries_[index].same_shapes) return;
  leaf.fit_bounds();
  summaries_[index].same_shapes = same_shapes;
  update_ancestors(index, items);
}

template <std::size_t D, class T>
void DynamicTree<D, T>::prefetch(Item item) const {
  constexpr std::size_t line = 64;
  if (!contains(item)) return;
  for (std::size_t offset = 0; offset < sizeof(Node); offset += line)
    hwy::Prefetch(reinterpret_cast<const char*>(&nodes_[leaf_of_[item]]) + offset);
  hwy::Prefetch(&summaries_[leaf_of_[item]]);
}

// Nodes and lanes

template <std::size_t D, class T>
std::uint32_t DynamicTree<D, T>::new_node(std::uint32_t height) {
  if (first_free_ == none) {
    summaries_.resize(nodes_.size() + 1);
    formed_girths_.resize(nodes_.size() + 1);
    nodes_.push_back({});
    free_node(static_cast<std::uint32_t>(nodes_.size() - 1));
  }
  const std::uint32_t index = std::exchange(first_free_, nodes_[first_free_].parent);
  nodes_[index].height = height;
  return index;
}

template <std::size_t D, class T>
void DynamicTree<D, T>::free_node(std::uint32_t index) noexcept {
  nodes_[index].size = 0;
  nodes_[index].parent = std::exchange(first_free_, index);
}

/// Fills a lane, and tells the child where it is.
template <std::size_t D, class T>
void DynamicTree<D, T>::put(std::uint32_t index, std::size_t lane, const Child& child) noexcept {
  Node& node = nodes_[index];
  node.child[lane] = child.index;
  node.set_box(lane, child.box);
  if (node.is_leaf()) {
    leaf_of_[child.index] = index;
  } else {
    nodes_[child.index].parent = index;
    nodes_[child.index].lane_in_parent = static_cast<std::uint32_t>(lane);
  }
}

template <std::size_t D, class T>
void DynamicTree<D, T>::remove_lane(std::uint32_t index, std::size_t lane) noexcept {
  Node& node = nodes_[index];
  if (const std::size_t last = --node.size; lane != last)
    put(index, lane, {node.child[last], node.box(last)});
}

template <std::size_t D, class T>
std::size_t DynamicTree<D, T>::lane_of(Item item) const {
  const Node& leaf = nodes_[leaf_of_[item]];
  std::uint32_t lane = 0;
  for (std::uint32_t i = 0; i < node_width; ++i) lane += ((leaf.child[i] == item) & (i < leaf.size)) ? i : 0;
  ABUT_ASSERT(leaf.child[lane] == item);
  return lane;
}

template <std::size_t D, class T>
void DynamicTree<D, T>::insert_entry(const Child& entry, const Items& items) {
  if (root_ == none) root_ = new_node(0);
  add_child(choose_leaf(nodes_.data(), root_, entry.box), entry, items);
  ++size_;
}

template <std::size_t D, class T>
void DynamicTree<D, T>::add_child(std::uint32_t index, const Child& child, const Items& items) {
  if (nodes_[index].size == node_width) return split(index, child, items);
  put(index, nodes_[index].size++, child);
  settle(index, items);
  update_ancestors(index, items);
}

template <std::size_t D, class T>
void DynamicTree<D, T>::split(std::uint32_t index, const Child& extra, const Items& items) {
  const std::uint32_t sibling = new_node(nodes_[index].height);
  if (index == root_) {
    root_ = new_node(nodes_[index].height + 1);
    put(root_, nodes_[root_].size++, {index, nodes_[index].bounds});
  }

  const Node full = nodes_[index];
  std::array<Box<D, T>, node_width + 1> boxes;
  for (std::size_t lane = 0; lane < node_width; ++lane) boxes[lane] = full.box(lane);
  boxes.back() = extra.box;
  const NodeSplit plan = choose_split(boxes);

  nodes_[index].size = 0;
  for (std::size_t i = 0; i < plan.order.size(); ++i) {
    const std::size_t from = plan.order[i];
    const std::uint32_t to = i < plan.count ? index : sibling;
    put(to, nodes_[to].size++, from == node_width ? extra : Child{full.child[from], boxes[from]});
  }
  settle(index, items);
  settle(sibling, items);
  nodes_[full.parent].set_box(full.lane_in_parent, nodes_[index].bounds);
  add_child(full.parent, {sibling, nodes_[sibling].bounds}, items);
}

/// Frees a node, and each ancestor that this leaves empty. A root with one child gives way to that child.
template <std::size_t D, class T>
void DynamicTree<D, T>::unlink(std::uint32_t index, const Items& items) noexcept {
  const std::uint32_t parent = nodes_[index].parent, lane = nodes_[index].lane_in_parent;
  free_node(index);
  if (index == root_) {
    root_ = none;
    return;
  }
  remove_lane(parent, lane);
  if (nodes_[parent].size == 0) return unlink(parent, items);
  settle(parent, items);
  update_ancestors(parent, items);
  while (!nodes_[root_].is_leaf() && nodes_[root_].size == 1)
    free_node(std::exchange(root_, nodes_[root_].child[0]));
}

// Bounds and summaries

template <std::size_t D, class T>
Summary DynamicTree<D, T>::summary_of(const Node& node, const Items& items) const {
  const std::span children(node.child.data(), node.size);
  if (!node.is_leaf()) {
    Summary summary = summaries_[children[0]];
    for (const std::uint32_t child : children) {
      summary.filter = either(summary.filter, summaries_[child].filter);
      summary.min_item = std::min(summary.min_item, summaries_[child].min_item);
    }
    summary.same_shapes = has_same_shapes(node, items);
    return summary;
  }

  Summary summary{{}, std::ranges::min(children), has_same_shapes(node, items)};
  if (!items.filters) return summary;
  const auto filter_of = [&](Item item) {
    return item < items.boxes.size() ? items.filters[item] : PairFilter{};
  };
  summary.filter = filter_of(children[0]);
  for (const Item item : children) summary.filter = either(summary.filter, filter_of(item));
  return summary;
}

template <std::size_t D, class T>
bool DynamicTree<D, T>::has_same_shapes(const Node& node, const Items& items) const {
  for (std::size_t lane = 1; lane < node.size; ++lane)
    if (node.min[0][lane] != node.min[0][0] || node.box(lane) != node.box(0)) return false;

  const auto item_in = [&](std::size_t lane) {
    return node.is_leaf() ? node.child[lane] : summaries_[node.child[lane]].min_item;
  };
  for (std::size_t lane = 0; lane < node.size; ++lane) {
    if (!node.is_leaf() && !summaries_[node.child[lane]].same_shapes) return false;
    if (item_in(lane) >= items.boxes.size() || !items.same_shape(item_in(0), item_in(lane))) return false;
  }
  return true;
}

/// For a node that has gained or lost a child.
template <std::size_t D, class T>
void DynamicTree<D, T>::settle(std::uint32_t index, const Items& items) noexcept {
  nodes_[index].fit_bounds();
  summaries_[index] = summary_of(nodes_[index], items);
  formed_girths_[index] = girth(nodes_[index].bounds);
}

/// Passes a node's bounds and summary up for as long as they change anything.
template <std::size_t D, class T>
void DynamicTree<D, T>::update_ancestors(std::uint32_t index, const Items& items) noexcept {
  for (; index != root_; index = nodes_[index].parent) {
    const Node& node = nodes_[index];
    Node& parent = nodes_[node.parent];
    const Box<D, T> old_bounds = parent.bounds;
    const Summary old_summary = summaries_[node.parent];
    parent.set_box(node.lane_in_parent, node.bounds);
    parent.fit_bounds();
    summaries_[node.parent] = summary_of(parent, items);
    // Shapes that are all the same may have changed together, which no summary shows.
    if (parent.bounds == old_bounds && summaries_[node.parent] == old_summary && !old_summary.same_shapes)
      return;
  }
}

// Validation

template <std::size_t D, class T>
void DynamicTree<D, T>::validate(const Items& items, FunctionRef<bool(Item)> is_current) const {
  ABUT_CHECK(summaries_.size() == nodes_.size() && formed_girths_.size() == nodes_.size());
  ABUT_CHECK((root_ == none) == (size_ == 0));
  ABUT_CHECK(leaf_of_.size() - static_cast<std::size_t>(std::ranges::count(leaf_of_, none)) == size_);
  std::size_t nodes = root_ == none ? 0 : validate_below(root_, items, is_current), held = 0;
  for (std::uint32_t index = first_free_; index != none; index = nodes_[index].parent) {
    ABUT_CHECK(nodes_[index].size == 0);
    ++nodes;
  }
  ABUT_CHECK(nodes == nodes_.size());
  for (const Node& node : nodes_) held += node.is_leaf() ? node.size : 0;
  ABUT_CHECK(held == size_);
}

/// Returns the number of nodes.
template <std::size_t D, class T>
std::size_t DynamicTree<D, T>::validate_below(std::uint32_t index, const Items& items,
                                              FunctionRef<bool(Item)> is_current) const {
  const Node& node = nodes_[index];
  const Summary& summary = summaries_[index];
  ABUT_CHECK(node.size > 0 && node.size <= node_width);
  std::size_t nodes = 1;
  for (std::size_t lane = 0; lane < node.size; ++lane) {
    const std::uint32_t child = node.child[lane];
    ABUT_CHECK(detail::contains(node.bounds, node.box(lane)));
    if (node.is_leaf()) {
      ABUT_CHECK(leaf_of_[child] == index && summary.min_item <= child);
      if (!is_current(child)) continue;
      ABUT_CHECK(node.box(lane) == items.boxes[child]);
      ABUT_CHECK(either(summary.filter, items.filters ? items.filters[child] : PairFilter{}) ==
                 summary.filter);
    } else {
      const Node& below = nodes_[child];
      ABUT_CHECK(below.parent == index && below.lane_in_parent == lane && below.height + 1 == node.height);
      ABUT_CHECK(node.box(lane) == below.bounds && summary.min_item <= summaries_[child].min_item);
      ABUT_CHECK(either(summary.filter, summaries_[child].filter) == summary.filter);
      ABUT_CHECK(!summary.same_shapes || summaries_[child].same_shapes);
      nodes += validate_below(child, items, is_current);
    }
  }
  return nodes;
}

#define ABUT_INSTANTIATE(D, T) template class DynamicTree<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
