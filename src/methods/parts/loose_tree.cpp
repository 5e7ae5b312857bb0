#include "methods/parts/loose_tree.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/predicates.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"
#include "support/sort.hpp"

namespace abut::detail {
namespace {

/// The box with each infinite bound moved onto the opposite one, or to 0 if both are infinite.
template <std::size_t D, class T>
Box<D, T> finite_part(Box<D, T> box) {
  for (std::size_t d = 0; d < D; ++d) {
    if (std::isinf(box.min[d])) box.min[d] = std::isinf(box.max[d]) ? 0 : box.max[d];
    if (std::isinf(box.max[d])) box.max[d] = box.min[d];
  }
  return box;
}

}  // namespace

template <std::size_t D, class T>
void LooseTree<D, T>::build(std::span<const Box<D, T>> boxes, const SplitRule<D, T>& rule) {
  nodes_.clear();
  cells_.clear();
  pending_.clear();
  if (boxes.empty()) return;

  pending_.push_back({{rule.root_region(load(boxes)), 0}, 0, static_cast<std::uint32_t>(boxes.size())});
  while (!pending_.empty()) {
    const Pending node = pending_.back();
    pending_.pop_back();
    nodes_.push_back({{}, node.begin, node.end, 0});
    cells_.push_back(node.cell);
    if (node.end - node.begin > rule.leaf_size) split(node, rule);
  }
  link_and_fit();
  ABUT_ASSERT(nodes_[0].next == nodes_.size() && cells_.size() == nodes_.size());
}

/// Makes the items, and returns their finite bounds.
template <std::size_t D, class T>
Box<D, T> LooseTree<D, T>::load(std::span<const Box<D, T>> boxes) {
  Item* const items = items_.reserve(boxes.size());
  scratch_.reserve(boxes.size());
  part_of_.reserve(boxes.size());
  Box<D, T> bounds = finite_part(boxes[0]);
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    const Box<D, T> finite = finite_part(boxes[i]);
    items[i] = {boxes[i], i, {}};
    for (std::size_t d = 0; d < D; ++d)  // clamped, because halving a denormal rounds
      items[i].centre[d] = std::clamp(finite.min[d] / 2 + finite.max[d] / 2, finite.min[d], finite.max[d]);
    enclose(bounds, finite);
  }
  return bounds;
}

/// Sorts the node's items by part, and queues the parts.
template <std::size_t D, class T>
void LooseTree<D, T>::split(const Pending& node, const SplitRule<D, T>& rule) {
  const std::span<Item> items(items_.data() + node.begin, node.end - node.begin);
  Box<D, T> centres{items[0].centre, items[0].centre};
  for (const Item& item : items) enclose(centres, {item.centre, item.centre});
  if (centres.min == centres.max) return;  // they all overlap, so a leaf wastes no test on them

  const std::span<std::uint8_t> part_of(part_of_.data(), items.size());
  Split<D, T> answer{items, node.cell.box, centres, part_of, {}};
  rule.split(answer);

  constexpr std::size_t parts = Split<D, T>::max_parts;
  std::array<std::uint32_t, parts + 1> starts;
  Item* const sorted = scratch_.data();
  counting_sort(
      items.size(), starts.data(), parts, [&](std::size_t i) { return part_of[i]; },
      [&](std::size_t i, std::size_t place) { sorted[place] = items[i]; });
  if (starts[part_of[0] + 1U] - starts[part_of[0]] == items.size()) return;
  std::copy_n(sorted, items.size(), items.begin());
  for (std::size_t part = parts; part-- > 0;)  // backwards, so that the first is taken first
    if (starts[part] < starts[part + 1])
      pending_.push_back({{answer.parts[part], node.cell.depth + 1},
                          node.begin + starts[part],
                          node.begin + starts[part + 1]});
}

/// Goes backwards, so that children are done before their parent.
template <std::size_t D, class T>
void LooseTree<D, T>::link_and_fit() {
  for (auto index = static_cast<std::uint32_t>(nodes_.size()); index-- > 0;) {
    Node& node = nodes_[index];
    ABUT_ASSERT(node.begin < node.end);
    Box<D, T> bounds = items_[node.begin].box;
    for (node.next = index + 1; node.next < nodes_.size() && nodes_[node.next].begin < node.end;) {
      enclose(bounds, nodes_[node.next].bounds);
      node.next = nodes_[node.next].next;
    }
    if (is_leaf(index))
      for (const Item& item : items_of(node)) enclose(bounds, item.box);
    node.bounds = bounds;
  }
}

template <std::size_t D, class T>
void LooseTree<D, T>::test_leaf(std::size_t node, const LooseTree& other, PairTester& tester) const {
  if (!is_leaf(node)) return;
  const Box<D, T> bounds = nodes_[node].bounds;
  const std::span<const Item> items = items_of(nodes_[node]);
  // Within one tree, the leaves before this one have already been tested against it.
  if (&other == this) tester.within(items);
  for (std::size_t at = &other == this ? node + 1 : 0; at < other.nodes_.size();) {
    const Node& visited = other.nodes_[at];
    if (!meet(bounds, visited.bounds)) {
      at = visited.next;
    } else if (other.is_leaf(at++)) {
      for (const Item& item : items) {
        if (!meet(item.box, visited.bounds)) continue;
        tester.against(item, other.items_of(visited));
        if (tester.stopped()) return;
      }
    }
  }
}

template <std::size_t D, class T>
Stats LooseTreeMethod<D, T>::search(const Search<D, T>& search, PairOutput& output) {
  trees_[0].build(search.first, rule_);
  trees_[1].build(search.second, rule_);
  const auto test_leaves = [&](std::size_t begin, std::size_t end, PairOutput& own) {
    PairTester tester(search, own);
    for (std::size_t node = begin; node < end && !own.stopped(); ++node)
      trees_[0].test_leaf(node, trees_[search.two_sets ? 1 : 0], tester);
    return tester.tests();
  };
  return {.tests = batches_.run(search, trees_[0].node_count(), output, test_leaves)};
}

template <std::size_t D, class T>
std::vector<Cell<D, T>> LooseTreeMethod<D, T>::cells() const {
  std::vector<Cell<D, T>> result;
  for (const LooseTree<D, T>& tree : trees_)
    result.insert(result.end(), tree.cells().begin(), tree.cells().end());
  return result;
}

ABUT_INSTANTIATE_CLASS(LooseTree);
ABUT_INSTANTIATE_CLASS(LooseTreeMethod);

}  // namespace abut::detail
