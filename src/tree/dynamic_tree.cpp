#include "tree/dynamic_tree.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "support/assert.hpp"
#include "support/bit_lists.hpp"
#include "support/instantiate.hpp"
#include "support/prefetch.hpp"

namespace abut::detail {
namespace {

/// Room is made ahead for a subtree of this many items to be built again, so that a steady frame allocates
/// nothing.
constexpr std::size_t usual_rebuild = 512;
/// A subtree is built again no sooner than it has had one edit for this many items, which pays for that.
constexpr std::size_t items_per_edit = 4;
/// Its cuts are then out of date if its children's gains and losses add up to this share of its items and a
/// leaf more, or if its children's perimeter has grown by this factor.
constexpr double max_drift = 2.0 / 3, max_perimeter_growth = 1.35;
/// A refit builds about one item in this many again, at most. If that does not keep up, the whole tree is
/// built once its queries enter this many times as many leaves as they did.
constexpr std::size_t refits_per_renewal = 10;
constexpr double max_looseness = 3;
/// A giant among small items swells every node above it. So an item that is this many times as wide as its
/// leaf counts as an edit for each item that it covers, up to one item in the second number.
constexpr int min_giant_ratio = 2;
constexpr std::size_t giants_per_tree = 32;
/// So many arrivals hide each other's cache misses.
constexpr std::size_t arrivals_at_a_time = 16;
/// A subtree that is built again as up to this many takes as many lanes of its parent, if those are free.
constexpr std::size_t max_grafted = 4;

/// With no branch in it, the compiler makes it a few vector instructions.
template <std::size_t D, class T>
std::size_t lane_of(Item item, const Node<D, T>& leaf) {
  std::uint32_t found = 0;
  for (std::uint32_t lane = 0; lane < node_width; ++lane) found |= leaf.child[lane] == item ? lane : 0;
  ABUT_ASSERT(leaf.child[found] == item);
  return found;
}

/// Each cut rules out the lanes on the side that the keys are not on. One lane is left.
template <std::size_t D, class T>
Link child_for(const std::array<T, 2 * D>& keys, const Branch<D, T>& branch) {
  Lanes ruled_out = 0;
  for (const Cut<T>& cut : branch.cuts) ruled_out |= cut.sides[keys[cut.key] < cut.value];
  ABUT_ASSERT(std::has_single_bit(branch.used() & ~ruled_out));
  return branch.link(lowest_bit(~ruled_out));
}

/// Roughly how many items a box covers, where a leaf has those bounds; 0 unless it is far larger than they
/// are.
template <std::size_t D, class T>
std::uint32_t items_covered(const Box<D, T>& box, const Box<D, T>& leaf, std::size_t most) {
  T own = 0, of_leaf = 0;
  for (std::size_t d = 0; d < D; ++d) {
    own += box.max[d] - box.min[d];
    of_leaf += leaf.max[d] - leaf.min[d];
  }
  if (!(of_leaf > 0 && own > min_giant_ratio * of_leaf)) return 0;
  const double ratio = double{own} / double{of_leaf};
  return static_cast<std::uint32_t>(std::min(ratio * ratio * node_width, static_cast<double>(most)));
}

/// Whether `bounds` stay tight when one of the boxes within them changes.
template <std::size_t D, class T>
bool stay_tight(const Box<D, T>& bounds, const Box<D, T>& from, const Box<D, T>& to) {
  bool all = true;
  for (std::size_t d = 0; d < D; ++d) {
    all &= (to.min[d] == bounds.min[d]) | ((to.min[d] > bounds.min[d]) & (from.min[d] > bounds.min[d]));
    all &= (to.max[d] == bounds.max[d]) | ((to.max[d] < bounds.max[d]) & (from.max[d] < bounds.max[d]));
  }
  return all;
}

}  // namespace

template <std::size_t D, class T>
void DynamicTree<D, T>::build(std::size_t count, FunctionRef<void(Item*)> list, const Shapes& shapes,
                              const Workers& workers) {
  Base::build(count, list, shapes, workers);
  items_built_ += count;
  arrivals_.clear();
  leaf_states_.reserve_exactly(leaves_.capacity());
  leaf_states_.overwrite(leaves_.size());
  branch_states_.reserve_exactly(branches_.capacity());
  branch_states_.overwrite(branches_.size())[top] = {{none, 0}};
  adopt({top, 0});
  reserve_for_edits();
}

template <std::size_t D, class T>
void DynamicTree<D, T>::release_scratch() {
  Base::release_scratch();
  reserve_for_edits();
}

template <std::size_t D, class T>
void DynamicTree<D, T>::reserve_for_edits() {
  const std::size_t count = std::min(size(), usual_rebuild);
  if (count == 0) return;
  items_.reserve(count);
  arrivals_.reserve(count);
  this->order_.reserve(count);
  this->free_leaves_.reserve(count / node_width + 1);
  this->free_branches_.reserve(node_width);
}

// Edits

/// Keeps the leaf's items together, by moving its last one into the gap.
template <std::size_t D, class T>
void DynamicTree<D, T>::erase(Item item) noexcept {
  Node<D, T>& leaf = leaves_[leaf_of_[item]];
  const std::size_t lane = lane_of(item, leaf), last = leaf.item_count() - 1;
  leaf.set_box(lane, leaf.box(last));
  leaf.child[lane] = leaf.child[last];
  leaf.set_box(last, empty_box<D, T>);
  leaf.child[last] = no_item;
  note_edit(leaf_of_[item]);
}

template <std::size_t D, class T>
void DynamicTree<D, T>::move(Item item, const Box<D, T>& box) {
  Node<D, T>& leaf = leaves_[leaf_of_[item]];
  const Place place = leaf_states_[leaf_of_[item]].place;
  const Branch<D, T>& parent = branches_[place.branch];
  const std::size_t lane = lane_of(item, leaf);
  if (!parent.link(place.lane).is_heap() && stay_tight(parent.box(place.lane), leaf.box(lane), box))
    return leaf.set_box(lane, box);
  erase(item);
  insert(item);
}

template <std::size_t D, class T>
void DynamicTree<D, T>::prefetch_item(Item item) const {
  prefetch_object(leaves_[leaf_of_[item]]);
  prefetch(&leaf_states_[leaf_of_[item]]);
}

/// They go down together, a level at a time, so that each one's next node has been fetched by its next turn.
template <std::size_t D, class T>
void DynamicTree<D, T>::place_arrivals(std::size_t first, std::size_t count,
                                       const Box<D, T>* boxes) noexcept {
  std::array<std::array<T, 2 * D>, arrivals_at_a_time> keys;
  std::array<Link, arrivals_at_a_time> links;
  for (std::size_t i = 0; i < count; ++i) {
    keys[i] = keys_of(boxes[arrivals_[first + i].item]);
    links[i] = branches_[top].link(0);
  }
  for (std::size_t on_their_way = count; on_their_way > 0;)
    for (std::size_t i = 0; i < count; ++i) {
      if (links[i].is_leaf()) continue;
      links[i] = child_for(keys[i], branches_[links[i].index()]);
      if (links[i].is_leaf()) {
        --on_their_way;
        prefetch_object(leaves_[links[i].index()]);
        prefetch(&leaf_states_[links[i].index()]);
      } else {
        prefetch_object(branches_[links[i].index()].cuts);
        prefetch_object(branches_[links[i].index()].child);
      }
    }

  for (std::size_t i = 0; i < count; ++i) {
    Arrival& arrival = arrivals_[first + i];
    const std::size_t index = links[i].index();
    Node<D, T>& leaf = leaves_[index];
    if (const std::size_t lane = leaf.item_count(); lane < node_width) {
      leaf.set_box(lane, boxes[arrival.item]);
      leaf.child[lane] = arrival.item;
      leaf_of_[arrival.item] = static_cast<std::uint32_t>(index);
    } else {
      arrival.previous = std::exchange(leaf_states_[index].overflow, static_cast<std::uint32_t>(first + i));
    }
    note_edit(index);
    const Place place = leaf_states_[index].place;
    leaf_states_[index].edits +=
        items_covered(boxes[arrival.item], branches_[place.branch].box(place.lane), size() / giants_per_tree);
  }
}

/// Marks the way down to the leaf, for `settle` to follow.
template <std::size_t D, class T>
void DynamicTree<D, T>::note_edit(std::size_t leaf) noexcept {
  ++leaf_states_[leaf].edits;
  for (Place place = leaf_states_[leaf].place; place.branch != none;) {
    BranchState& state = branch_states_[place.branch];
    const bool was_marked = state.edited != 0;
    state.edited |= lane_bit(place.lane);
    if (was_marked) return;
    place = state.place;
  }
}

// Settling

template <std::size_t D, class T>
void DynamicTree<D, T>::settle(const Shapes& shapes) {
  for (std::size_t first = 0; first < arrivals_.size(); first += arrivals_at_a_time)
    place_arrivals(first, std::min(arrivals_at_a_time, arrivals_.size() - first), shapes.boxes);
  settle_below(top, shapes);
  arrivals_.clear();
}

/// Fits the lanes that were edited, from the leaves up. A rebuild may move the nodes, so none is held across
/// it.
template <std::size_t D, class T>
auto DynamicTree<D, T>::settle_below(std::uint32_t index, const Shapes& shapes) -> Settled {
  Settled all;
  for_each_bit(std::exchange(branch_states_[index].edited, 0), [&](std::size_t lane) {
    const Link link = branches_[index].link(lane);
    Settled child;
    if (link.is_leaf()) {
      LeafState& state = leaf_states_[link.index()];
      child = {std::exchange(state.edits, 0), state.overflow != none};
    } else {
      child = settle_below(static_cast<std::uint32_t>(link.index()), shapes);
    }
    all.edits += child.edits;

    Branch<D, T>& branch = branches_[index];
    const std::uint32_t old_count = branch.counts[lane];
    this->fit_lane(branch, lane, shapes);
    const std::uint32_t count = branch.counts[lane];
    branch_states_[index].surplus[lane] += static_cast<std::int32_t>(count - old_count);

    // A full branch of leaves shares its items out afresh, rather than grow a level for one of them.
    const auto is_leaf = [](std::uint32_t bits) { return Link{bits}.is_leaf(); };
    if (child.is_full && branch.size == node_width && std::ranges::all_of(branch.child, is_leaf)) {
      all.is_full = true;
    } else if (child.is_full || (!link.is_leaf() && is_out_of_shape(link.index(), count))) {
      rebuild({index, static_cast<std::uint32_t>(lane)}, shapes);
    }
  });
  branch_states_[index].edits += all.edits;
  return all;
}

template <std::size_t D, class T>
bool DynamicTree<D, T>::is_out_of_shape(std::size_t index, std::size_t count) {
  BranchState& state = branch_states_[index];
  if (state.edits < count / items_per_edit) return false;
  state.edits /= 2;
  std::uint32_t drift = 0;
  for (const std::int32_t surplus : state.surplus) drift += static_cast<std::uint32_t>(std::abs(surplus));
  return drift > max_drift * static_cast<double>(count) + node_width ||
         (count > node_width && has_grown(branches_[index]));
}

template <std::size_t D, class T>
bool DynamicTree<D, T>::has_grown(const Branch<D, T>& branch) {
  return Base::perimeter_of(branch) > max_perimeter_growth * branch.built_perimeter;
}

template <std::size_t D, class T>
bool DynamicTree<D, T>::refit(const Shapes& shapes, const Workers& workers) {
  if (Base::refit(shapes, workers) > max_looseness) return false;
  renew_below(top, items_built_ + size() / refits_per_renewal, shapes);
  return true;
}

/// The nodes of one level grow loose at one pace, and to build them all in one frame would make it a slow
/// one.
template <std::size_t D, class T>
void DynamicTree<D, T>::renew_below(std::uint32_t index, std::uint64_t max_items_built,
                                    const Shapes& shapes) {
  for (std::uint32_t lane = 0; lane < branches_[index].size && items_built_ < max_items_built; ++lane) {
    const Link link = branches_[index].link(lane);
    if (link.is_leaf()) continue;
    const std::uint64_t items_built = items_built_;
    if (has_grown(branches_[link.index()])) {
      rebuild({index, lane}, shapes);
    } else {
      renew_below(static_cast<std::uint32_t>(link.index()), max_items_built, shapes);
      if (items_built_ != items_built) this->fit_lane(branches_[index], lane, shapes);
    }
  }
}

template <std::size_t D, class T>
void DynamicTree<D, T>::rebuild(Place place, const Shapes& shapes) {
  const std::uint32_t old_count = branches_[place.branch].counts[place.lane];
  items_.clear();
  dissolve(branches_[place.branch].link(place.lane));
  items_built_ += items_.size();
  branch_states_[place.branch].surplus[place.lane] += static_cast<std::int32_t>(items_.size() - old_count);

  Siblings siblings = this->assemble(shapes, {});
  const std::size_t free_lanes = node_width - branches_[place.branch].size;
  if (place.branch == top || siblings.size > std::min(max_grafted, free_lanes + 1)) this->wrap(siblings);
  leaf_states_.resize(leaves_.size());
  branch_states_.resize(branches_.size());

  // More lanes make more perimeter, which is no sign that the parent has aged.
  Branch<D, T>& parent = branches_[place.branch];
  const T old_perimeter = Base::perimeter_of(parent);
  const Lanes lanes = graft(siblings, place);
  this->fit_below(parent, lanes, Base::Fit::everything, shapes, false);
  if (siblings.size > 1 && old_perimeter > 0)
    parent.built_perimeter *= Base::perimeter_of(parent) / old_perimeter;
  for_each_bit(lanes, [&](std::size_t lane) { adopt({place.branch, static_cast<std::uint32_t>(lane)}); });
  this->sample_density();
}

/// Lists a subtree's items in `items_`, and frees its nodes.
template <std::size_t D, class T>
void DynamicTree<D, T>::dissolve(Link link) {
  const auto index = static_cast<std::uint32_t>(link.index());
  if (link.is_leaf()) {
    Node<D, T>& leaf = leaves_[index];
    items_.append(std::span(leaf.child).first(leaf.item_count()));
    for (std::uint32_t i = leaf_states_[index].overflow; i != none; i = arrivals_[i].previous)
      items_.push_back(arrivals_[i].item);
    leaf.child.fill(no_item);
    return this->free_leaves_.push_back(index);
  }
  // Backward, so that the new nodes, which take the free ones from the end, lie in the same order.
  for (std::size_t lane = std::exchange(branches_[index].size, 0); lane-- > 0;)
    dissolve(branches_[index].link(lane));
  this->free_branches_.push_back(index);
}

/// Puts the first of the siblings in that place, and the rest in new lanes of its branch. Returns their
/// lanes.
template <std::size_t D, class T>
Lanes DynamicTree<D, T>::graft(const Siblings& siblings, Place place) {
  Branch<D, T>& parent = branches_[place.branch];
  const std::uint32_t old_size = parent.size;
  const auto in_parent = [&](Lanes own) {
    return static_cast<std::uint16_t>((own & 1) << place.lane | own >> 1 << old_size);
  };
  const std::uint16_t lanes = in_parent(lane_bit(siblings.size) - 1);
  for (Cut<T>& cut : parent.cuts)
    for (std::uint16_t& side : cut.sides)
      if ((side & lane_bit(place.lane)) != 0) side |= lanes;

  parent.child[place.lane] = siblings.links[0].bits;
  for (std::size_t i = 1; i < siblings.size; ++i) {
    Cut<T>& cut = parent.cuts[parent.size - 1] = siblings.cuts[i - 1];
    for (std::uint16_t& side : cut.sides) side = in_parent(side);
    parent.child[parent.size++] = siblings.links[i].bits;
  }
  return lanes;
}

/// Starts the records of a new subtree, and of its items.
template <std::size_t D, class T>
void DynamicTree<D, T>::adopt(Place place) {
  const Link link = branches_[place.branch].link(place.lane);
  const auto index = static_cast<std::uint32_t>(link.index());
  if (link.is_leaf()) {
    leaf_states_[index] = {place};
    const std::size_t count = branches_[place.branch].counts[place.lane];
    for (const Item item : std::span(leaves_[index].child).first(count)) leaf_of_[item] = index;
    return;
  }
  branch_states_[index] = {place};
  for (std::uint32_t lane = 0; lane < branches_[index].size; ++lane) adopt({index, lane});
}

template <std::size_t D, class T>
void DynamicTree<D, T>::validate(const Shapes& shapes) const {
  Base::validate(shapes);
  for (std::uint32_t index = 0; index < branches_.size(); ++index) {
    for (std::uint32_t lane = 0; lane < branches_[index].size; ++lane) {
      const Link link = branches_[index].link(lane);
      const Place place =
          link.is_leaf() ? leaf_states_[link.index()].place : branch_states_[link.index()].place;
      ABUT_CHECK(place.branch == index && place.lane == lane && branch_states_[index].edited == 0);
    }
  }
  for (std::size_t index = 0; index < leaves_.size(); ++index)
    for (const Item item : leaves_[index].child) ABUT_CHECK(item == no_item || leaf_of_[item] == index);
}

ABUT_INSTANTIATE_CLASS(DynamicTree);

}  // namespace abut::detail
