#include "tree/batch.hpp"

#include <algorithm>
#include <array>

#include "geometry/casts.hpp"
#include "search/broad_phase.hpp"
#include "search/sort_pairs.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"
#include "support/list.hpp"
#include "tree/kd_order.hpp"
#include "tree/overlap.hpp"

namespace abut::detail {
namespace {

/// The questions of one task: enough to outweigh handing it out.
constexpr std::size_t questions_per_task = 512;
/// Questions that are near each other enter the same nodes, which are then in cache. Putting them in that
/// order pays from this many questions, to a tree of this many items.
constexpr std::size_t min_questions_to_order = 1024, min_items_to_order = 8192;
/// A pair search has to read every item, which costs as much as this share of a walk.
constexpr std::size_t items_per_walk = 16;
/// It also has a cost that is the same at any size.
constexpr std::size_t min_questions_for_pair_search = 256;

std::size_t tasks_for(std::size_t questions) {
  return (questions + questions_per_task - 1) / questions_per_task;
}

std::vector<Pair> in_ascending_order(std::vector<Pair> pairs) {
  PairSorter().sort(pairs);
  return pairs;
}

}  // namespace

template <std::size_t D, class T>
QueryBatch<D, T>::QueryBatch(const Options& options, std::size_t count, std::size_t items)
    : count_(count), items_(items) {
  if (count > questions_per_task) workers_ = Workers(options, pool_).for_work(count, questions_per_task);
}

template <std::size_t D, class T>
void QueryBatch<D, T>::for_each(std::span<const std::array<T, D>> points, Answer answer) const {
  for_each_place([&](std::size_t i) { return Box<D, T>{points[i], points[i]}; }, answer);
}

template <std::size_t D, class T>
void QueryBatch<D, T>::for_each(const ShapeSpan<D, T>& shapes, Answer answer) const {
  for_each_place([&](std::size_t i) { return shapes.boxes ? shapes.boxes[i] : enclosure(shapes.spheres[i]); },
                 answer);
}

template <std::size_t D, class T>
void QueryBatch<D, T>::for_each_place(FunctionRef<Box<D, T>(std::size_t)> place, Answer answer) const {
  const KeepDenormals keep;
  List<Item> order;
  if (count_ >= min_questions_to_order && items_ >= min_items_to_order) {
    List<Box<D, T>> places;
    places.overwrite(count_);
    order.overwrite(count_);
    for (Item i = 0; i < count_; ++i) places[order[i] = i] = place(i);
    KdOrder<D, T>().sort(order, places.data(), workers_);
  }
  workers_.run(tasks_for(count_), [&](std::size_t task) {
    for (std::size_t i = task * questions_per_task; i < std::min(count_, (task + 1) * questions_per_task);
         ++i)
      answer(order.empty() ? i : order[i]);
  });
}

template <std::size_t D, class T>
bool QueryBatch<D, T>::suits_pair_search() const {
  return count_ >= min_questions_for_pair_search && count_ >= items_ / items_per_walk;
}

template <std::size_t D, class T>
std::vector<Pair> QueryBatch<D, T>::search_pairs(const ShapeSpan<D, T>& shapes,
                                                 const Scope<D, T>& scope) const {
  List<Item> items;
  List<Box<D, T>> item_boxes, enclosures;
  items.reserve_exactly(items_);
  item_boxes.reserve_exactly(items_);
  scope.for_each_tree([&](const TreeView<D, T>& tree) {
    for (const Node<D, T>& leaf : tree.leaves)
      for (std::size_t lane = 0, count = leaf.item_count(); lane < count; ++lane) {
        if (!scope.sees(leaf.child[lane])) continue;
        items.push_back(leaf.child[lane]);
        item_boxes.push_back(leaf.box(lane));
      }
    return true;
  });
  if (items.empty()) return {};
  for (std::size_t i = 0; shapes.spheres && i < count_; ++i)
    enclosures.push_back(enclosure(shapes.spheres[i]));

  const OverlapRule rule{scope.touching};
  const bool meeting_is_enough = shapes.boxes && rule.touching && scope.shapes.are_their_boxes();
  const auto overlap = [&](Pair pair) {
    return scope.shapes.with_shape(items[pair.b], item_boxes[pair.b], [&](const auto& shape) {
      return shapes.boxes ? rule(shapes.boxes[pair.a], shape) : rule(shapes.spheres[pair.a], shape);
    });
  };
  const auto refine = [&](std::span<Pair> pairs) {
    std::size_t kept = 0;
    for (const Pair pair : pairs) {
      const bool is_kept = meeting_is_enough || overlap(pair);
      pairs[kept] = {pair.a, items[pair.b]};
      kept += is_kept;
    }
    return kept;
  };
  PairOutput output;
  output.start(PairOutput::Mode::keep, refine);
  make_automatic<D, T>()->search({.first = {shapes.boxes ? shapes.boxes : enclosures.data(), count_},
                                  .second = item_boxes,
                                  .two_sets = true,
                                  .workers = workers_},
                                 output);
  output.flush();
  return in_ascending_order({output.kept().begin(), output.kept().end()});
}

template <std::size_t D, class T>
std::vector<Pair> QueryBatch<D, T>::walk_for_each(const ShapeSpan<D, T>& shapes,
                                                  FunctionRef<Scope<D, T>(std::size_t)> scope_of) const {
  std::vector<std::vector<Pair>> parts(std::max<std::size_t>(tasks_for(count_), 1));
  workers_.run(tasks_for(count_), [&](std::size_t task) {
    for (std::size_t i = task * questions_per_task; i < std::min(count_, (task + 1) * questions_per_task);
         ++i) {
      const auto collect = [&](std::span<const Item> items) {
        for (const Item item : items) parts[task].push_back({static_cast<std::uint32_t>(i), item});
        return true;
      };
      Scope<D, T> scope = scope_of(i);
      shapes.boxes ? find_overlaps(scope, shapes.boxes[i], collect)
                   : find_overlaps(scope, shapes.spheres[i], collect);
    }
  });
  for (const std::vector<Pair>& part : std::span(parts).subspan(1))
    parts[0].insert(parts[0].end(), part.begin(), part.end());
  return in_ascending_order(std::move(parts[0]));
}

ABUT_INSTANTIATE_CLASS(QueryBatch);

}  // namespace abut::detail
