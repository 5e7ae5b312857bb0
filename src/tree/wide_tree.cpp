// KdOrder cuts the items into a binary tree. That is collapsed from the leaves up: the subtrees on the two
// sides of a cut become siblings for as long as sixteen lanes hold them, and get a parent each when not.
#include "tree/wide_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/assert.hpp"
#include "support/bit_lists.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "tree/fit.hpp"

namespace abut::detail {
namespace {

/// Fewer branches are fitted before another thread has woken.
constexpr std::size_t branches_per_worker = 64;
/// One branch counts as at most this loose, which also stands for one that was built with no size.
constexpr double max_branch_looseness = 1000;
/// Edits leave the leaves less full than a build does, and to outgrow their list is to copy it all in one
/// frame. So there is a spare leaf for every few, and a small tree has room to double.
constexpr std::size_t leaves_per_spare = 4, few_spare_leaves = 256;
/// A branch is built with about this many children.
constexpr std::size_t usual_branch_size = 9;
/// A short ray meets at most this many items on average.
constexpr double max_hits_of_short_ray = 10;
/// It is also at most this many leaves long.
constexpr double max_leaves_of_short_ray = 48;
/// Both are judged from this many leaves.
constexpr std::size_t density_sample = 4;
/// In a tree of up to this many leaves, a test is so cheap that every ray counts as short.
constexpr std::size_t leaves_of_small_tree = 128;

/// The product of the sides, on all the axes but one or on all.
template <std::size_t D>
double extent_of(const std::array<double, D>& sides, std::size_t but = D) {
  double product = 1;
  for (std::size_t d = 0; d < D; ++d) product *= d == but ? 1 : sides[d];
  return product;
}

/// How much of a target a box with those sides makes, summed over the axes.
template <std::size_t D>
double cross_section(const std::array<double, D>& sides) {
  double sum = 0;
  for (std::size_t d = 0; d < D; ++d) sum += extent_of(sides, d);
  return sum;
}

template <std::size_t D, class T>
std::array<double, D> sides_of(const Box<D, T>& box) {
  std::array<double, D> sides;
  for (std::size_t d = 0; d < D; ++d) sides[d] = box.max[d] - box.min[d];
  return sides;
}

template <std::size_t D, class T>
Lanes leaf_lanes_of(const Branch<D, T>& branch) {
  Lanes lanes = 0;
  for (std::size_t lane = 0; lane < branch.size; ++lane) lanes |= Lanes{branch.link(lane).is_leaf()} << lane;
  return lanes;
}

/// A node's index, from those that are free if there are any.
template <class Nodes>
std::size_t allocate_node(Nodes& nodes, List<std::uint32_t>& free) {
  if (free.empty()) {
    nodes.extend(1);
    return nodes.size() - 1;
  }
  const std::size_t index = free[free.size() - 1];
  free.set_size(free.size() - 1);
  return index;
}

}  // namespace

template <std::size_t D, class T>
void WideTree<D, T>::build(std::span<const Box<D, T>> boxes, const Workers& workers) {
  build(
      boxes.size(), [&](Item* items) { std::iota(items, items + boxes.size(), 0); }, {boxes.data()}, workers);
}

template <std::size_t D, class T>
void WideTree<D, T>::build(std::size_t count, FunctionRef<void(Item*)> list, const Shapes& shapes,
                           const Workers& workers) {
  clear();
  const std::exception_ptr failure = failure_of([&] {
    if (!keeps_room_) items_.reserve_exactly(count);
    list(items_.overwrite(count));
    Siblings siblings = assemble(shapes, workers);
    wrap(siblings);
    fill(branches_[top], siblings);
    fit_all(Fit::everything, shapes, workers);
  });
  if (!failure) return;
  clear();
  std::rethrow_exception(failure);
}

template <std::size_t D, class T>
auto WideTree<D, T>::assemble(const Shapes& shapes, const Workers& workers) -> Siblings {
  const std::span<const KdSplit> splits = order_.sort(items_, shapes.boxes, !keeps_room_, workers);
  if (branches_.empty()) {  // the whole tree, whose size is now known
    const std::size_t leaves = splits.size() + 1;
    const std::size_t spare =
        keeps_room_ ? std::max(leaves / leaves_per_spare, std::min(leaves, few_spare_leaves)) : 0;
    if (leaves + spare / 2 > leaves_.capacity()) {
      leaves_.reserve_exactly(leaves + spare);
      branches_.reserve_exactly((leaves + spare) / usual_branch_size + 2);
    }
    branches_.extend(1);  // the top
  }
  const KdSplit* next_split = splits.data();
  Siblings siblings;
  assemble_part(items_, next_split, siblings);
  ABUT_ASSERT(next_split == splits.data() + splits.size());
  return siblings;
}

/// The result goes to `first`. To return it would be to copy it at every level.
template <std::size_t D, class T>
void WideTree<D, T>::assemble_part(std::span<const Item> items, const KdSplit*& next_split, Siblings& first) {
  if (items.size() <= node_width) {
    first.size = 1;
    first.height = 0;
    first.links[0] = new_leaf(items);
    return;
  }
  const KdSplit& split = *next_split++;
  Siblings second;
  assemble_part(items.first(split.first_count), next_split, first);
  assemble_part(items.subspan(split.first_count), next_split, second);

  // A low part joins a tall one as a single child, so an outlier hangs high up and deepens nothing.
  if (first.height < second.height && first.size > 1) wrap(first);
  if (second.height < first.height && second.size > 1) wrap(second);
  if (first.size + second.size > node_width) {
    if (first.size > 1) wrap(first);
    if (second.size > 1) wrap(second);
  }

  const std::uint32_t shift = first.size;
  const auto first_lanes = static_cast<std::uint16_t>(lane_bit(shift) - 1);
  const auto second_lanes = static_cast<std::uint16_t>((lane_bit(second.size) - 1) << shift);
  first.cuts[shift - 1] = {static_cast<T>(split.value), {first_lanes, second_lanes}, split.key};
  if (!split.first_is_below) first.cuts[shift - 1].sides = {second_lanes, first_lanes};
  for (std::size_t i = 0; i < second.size; ++i) {
    first.links[shift + i] = second.links[i];
    if (i + 1 == second.size) break;
    first.cuts[shift + i] = second.cuts[i];
    for (std::uint16_t& side : first.cuts[shift + i].sides) side = static_cast<std::uint16_t>(side << shift);
  }
  first.size += second.size;
  first.height = std::max(first.height, second.height);
}

template <std::size_t D, class T>
Link WideTree<D, T>::new_leaf(std::span<const Item> items) {
  const std::size_t index = allocate_node(leaves_, free_leaves_);
  std::array<Item, node_width>& own = leaves_[index].child;
  own.fill(no_item);
  std::ranges::copy(items, own.begin());
  return Link::to_leaf(index);
}

template <std::size_t D, class T>
void WideTree<D, T>::wrap(Siblings& siblings) {
  const std::size_t index = allocate_node(branches_, free_branches_);
  fill(branches_[index], siblings);
  siblings.size = 1;
  ++siblings.height;
  siblings.links[0] = Link::to_branch(index);
}

template <std::size_t D, class T>
void WideTree<D, T>::fill(Branch<D, T>& branch, const Siblings& siblings) {
  branch.size = siblings.size;
  branch.built_perimeter = 0;
  const auto maxes = branch.faces.begin() + D * node_width;
  std::fill(branch.faces.begin(), maxes, empty_box<D, T>.min[0]);
  std::fill(maxes, branch.faces.end(), empty_box<D, T>.max[0]);
  branch.child.fill(0);
  branch.counts.fill(0);
  branch.lowest_items.fill(no_item);
  branch.cuts.fill({});
  for (std::size_t lane = 0; lane < siblings.size; ++lane) branch.child[lane] = siblings.links[lane].bits;
  std::copy_n(siblings.cuts.begin(), siblings.size - 1, branch.cuts.begin());
}

template <std::size_t D, class T>
double WideTree<D, T>::refit(const Shapes& shapes, const Workers& workers) {
  if (size() == 0) return 1;
  fit_all(Fit::boxes, shapes, workers);
  // Most branches are those just above the leaves, and a query's chance to enter a leaf goes by its area.
  double total = 0, counted = 0;
  for (const Branch<D, T>& branch : std::span(branches_).subspan(top + 1)) {
    if (branch.size == 0) continue;
    const double perimeter = perimeter_of(branch),
                 growth = perimeter <= branch.built_perimeter ? 1 : perimeter / branch.built_perimeter;
    total += std::min(growth * growth, max_branch_looseness);
    ++counted;
  }
  return total / counted;
}

template <std::size_t D, class T>
void WideTree<D, T>::fit_all(Fit fit, const Shapes& shapes, const Workers& workers) {
  workers.for_work(branches_.size(), branches_per_worker)
      .split(branches_.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i)
          fit_leaf_lanes(branches_[i], leaf_lanes_of(branches_[i]), fit, shapes);
      });
  fit_below(branches_[top], 1, fit, shapes, true);
  sample_density();
}

template <std::size_t D, class T>
void WideTree<D, T>::sample_density() {
  double least = std::numeric_limits<T>::max();
  for (std::size_t i = 0; leaves_.size() > leaves_of_small_tree && i < density_sample; ++i) {
    const Node<D, T>& leaf = leaves_[(2 * i + 1) * leaves_.size() / (2 * density_sample)];
    const std::size_t count = leaf.item_count();
    if (count == 0) continue;
    // The leaf's share of space is its bounds, less what its items stick out.
    const std::array<double, D> bounds = sides_of(node_bounds(leaf));
    std::array<double, D> share = bounds;
    const double weight = 1 / static_cast<double>(count);
    double items = 0;
    for (std::size_t lane = 0; lane < count; ++lane) {
      const std::array<double, D> sides = sides_of(leaf.box(lane));
      items += cross_section(sides);
      for (std::size_t d = 0; d < D; ++d) share[d] -= sides[d] * weight;
    }
    // The mean free path is a volume over the cross-section of what is in it.
    const double section =
        std::max(items / max_hits_of_short_ray, cross_section(bounds) / max_leaves_of_short_ray) / D;
    least = std::min(least,
                     section > 0 && std::isfinite(section) ? std::max(extent_of(share), 0.0) / section : 0);
  }
  short_ray_ = static_cast<T>(least);
}

template <std::size_t D, class T>
void WideTree<D, T>::fit_leaf_lanes(Branch<D, T>& branch, Lanes lanes, Fit fit, const Shapes& shapes) {
  fit_leaves(branch, lanes, leaves_.data(), shapes.boxes);
  for_each_bit(lanes, [&](std::size_t lane) { describe(branch, lane, fit, shapes); });
}

template <std::size_t D, class T>
void WideTree<D, T>::fit_below(Branch<D, T>& branch, Lanes lanes, Fit fit, const Shapes& shapes,
                               bool leaves_are_fitted) {
  const Lanes leaf_lanes = leaf_lanes_of(branch);
  if (!leaves_are_fitted) fit_leaf_lanes(branch, lanes & leaf_lanes, fit, shapes);
  for_each_bit(lanes & ~leaf_lanes, [&](std::size_t lane) {
    Branch<D, T>& child = branches_[branch.link(lane).index()];
    fit_below(child, child.used(), fit, shapes, leaves_are_fitted);
    if (fit == Fit::everything) child.built_perimeter = perimeter_of(child);
    branch.set_box(lane, node_bounds<D, T>(child));
    describe(branch, lane, fit, shapes);
  });
}

template <std::size_t D, class T>
void WideTree<D, T>::fit_lane(Branch<D, T>& branch, std::size_t lane, const Shapes& shapes) {
  branch.set_box(lane, node_bounds(node(branch.link(lane))));
  describe(branch, lane, Fit::everything, shapes);
}

/// Works out what a lane says of its child besides the box.
template <std::size_t D, class T>
void WideTree<D, T>::describe(Branch<D, T>& branch, std::size_t lane, Fit fit, const Shapes& shapes) const {
  const Link link = branch.link(lane);
  if (fit == Fit::everything) {
    const Summary summary = summary_of(link, shapes);
    branch.counts[lane] = summary.count;
    branch.lowest_items[lane] = summary.lowest_item;
    branch.filters[lane] = summary.filter;
  }
  const bool heap = branch.counts[lane] > 0 && is_heap(link, branch.box(lane), shapes);
  branch.child[lane] = (link.bits & ~Link::heap_flag) | (heap ? Link::heap_flag : 0);
}

template <std::size_t D, class T>
auto WideTree<D, T>::summary_of(Link link, const Shapes& shapes) const -> Summary {
  const Branch<D, T>* const branch = link.is_leaf() ? nullptr : &branches_[link.index()];
  const std::array<Item, node_width>& items = branch ? branch->lowest_items : leaves_[link.index()].child;
  Summary all;
  all.lowest_item = lowest_of(items);
  all.count = branch ? std::reduce(branch->counts.begin(), branch->counts.end()) : node(link).item_count();
  if (all.count == 0) return all;
  all.filter = shapes.filter(all.lowest_item);
  for (std::size_t lane = 0; shapes.filters && lane < node_width; ++lane)
    if (items[lane] != no_item)
      all.filter = either(all.filter, branch ? branch->filters[lane] : shapes.filters[items[lane]]);
  return all;
}

/// For a child that has items.
template <std::size_t D, class T>
bool WideTree<D, T>::is_heap(Link link, const Box<D, T>& bounds, const Shapes& shapes) const {
  if (link.is_leaf()) {
    const Node<D, T>& leaf = leaves_[link.index()];
    if ((leaf.min(0)[0] != bounds.min[0]) | (leaf.max(0)[0] != bounds.max[0]))
      return false;  // as nearly always
    for (std::size_t lane = 0; lane < node_width && leaf.child[lane] != no_item; ++lane)
      if (leaf.box(lane) != bounds || !shapes.have_same_shape(leaf.child[0], leaf.child[lane])) return false;
    return true;
  }
  const Branch<D, T>& branch = branches_[link.index()];
  Item model = no_item;
  for (std::size_t lane = 0; lane < branch.size; ++lane) {
    if (branch.counts[lane] == 0) continue;
    if (model == no_item) model = branch.lowest_items[lane];
    if (!branch.link(lane).is_heap() || branch.box(lane) != bounds ||
        !shapes.have_same_shape(model, branch.lowest_items[lane]))
      return false;
  }
  return true;
}

template <std::size_t D, class T>
T WideTree<D, T>::perimeter_of(const Branch<D, T>& branch) {
  std::array<T, node_width> perimeters{};
  for (std::size_t d = 0; d < D; ++d)
    for (std::size_t lane = 0; lane < node_width; ++lane) {
      const T side = branch.max(d)[lane] - branch.min(d)[lane];
      perimeters[lane] += std::abs(side) <= std::numeric_limits<T>::max() ? side : 0;
    }
  return std::accumulate(perimeters.begin(), perimeters.end(), T{0});
}

template <std::size_t D, class T>
void WideTree<D, T>::clear() noexcept {
  leaves_.clear();
  branches_.clear();
  free_leaves_.clear();
  free_branches_.clear();
}

template <std::size_t D, class T>
void WideTree<D, T>::release_scratch() noexcept {
  items_ = {};
  order_ = {};
}

template <std::size_t D, class T>
void WideTree<D, T>::shrink_to_fit() {
  release_scratch();
  if (branches_.capacity() == branches_.size()) return;
  List<Branch<D, T>> exact;
  exact.reserve_exactly(branches_.size());
  exact.assign(branches_);
  branches_ = std::move(exact);
}

template <std::size_t D, class T>
void WideTree<D, T>::validate(const Shapes& shapes) const {
  if (!branches_.empty()) validate_below(branches_[top], shapes);
}

template <std::size_t D, class T>
void WideTree<D, T>::validate_below(const Branch<D, T>& branch, const Shapes& shapes) const {
  for (std::size_t i = 0; i < branch.cuts.size(); ++i) {
    const auto [below, above] = branch.cuts[i].sides;
    ABUT_CHECK((below & above) == 0 && ((below | above) & ~branch.used()) == 0);
    ABUT_CHECK((below != 0 && above != 0) == (i + 1 < branch.size));
  }
  for (std::size_t lane = 0; lane < node_width; ++lane) {
    const Link link = branch.link(lane);
    ABUT_CHECK(branch.box(lane) == (lane < branch.size ? node_bounds(node(link)) : empty_box<D, T>));
    if (lane >= branch.size) continue;
    ABUT_CHECK((Summary{branch.counts[lane], branch.lowest_items[lane], branch.filters[lane]}) ==
               summary_of(link, shapes));
    ABUT_CHECK(!link.is_heap() || is_heap(link, branch.box(lane), shapes));
    if (!link.is_leaf()) validate_below(branches_[link.index()], shapes);
    for (std::size_t i = 0; link.is_leaf() && i < node_width; ++i) {
      const Item item = node(link).child[i];
      ABUT_CHECK((item != no_item) == (i < branch.counts[lane]));
      ABUT_CHECK(node(link).box(i) == (item != no_item ? shapes.boxes[item] : empty_box<D, T>));
    }
  }
}

ABUT_INSTANTIATE_CLASS(WideTree);

}  // namespace abut::detail
