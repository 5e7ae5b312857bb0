#include "tree/batch.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "geometry/casts.hpp"
#include "search/broad_phase.hpp"
#include "support/bit_lists.hpp"
#include "support/cancel.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"
#include "support/list.hpp"
#include "tree/kd_order.hpp"
#include "tree/overlap.hpp"
#include "tree/sort_items.hpp"

namespace abut::detail {
namespace {

/// The questions of one task: enough to outweigh handing it out.
constexpr std::size_t questions_per_task = 512;
/// Questions that are near each other enter the same nodes, which are then in cache. Putting them in that
/// order pays from this many questions, to a tree of this many items.
constexpr std::size_t min_questions_to_order = 1024, min_items_to_order = 250'000;
/// A pair search has to read every item, which costs as much as this share of a walk.
constexpr std::size_t items_per_walk = 10;
/// It also has a cost that is the same at any size.
constexpr std::size_t min_questions_for_pair_search = 2048;

std::size_t tasks_for(std::size_t questions) {
  return (questions + questions_per_task - 1) / questions_per_task;
}

bool has_first_bits(std::span<const std::uint64_t> words, std::size_t count) {
  const std::size_t full = count / word_bits;
  return words.size() >= words_for(count) &&
         std::all_of(words.data(), words.data() + full, [](std::uint64_t word) { return ~word == 0; }) &&
         (count % word_bits == 0 || words[full] == low_bits(count % word_bits));
}

/// Appends the items that a scope sees, and their search boxes.
template <std::size_t D, class T>
void gather_seen(const Scope<D, T>& scope, List<Item>& items, List<Box<D, T>>& boxes) {
  scope.for_each_tree([&](const TreeView<D, T>& tree) {
    for (const Node<D, T>& leaf : tree.leaves)
      for (std::size_t lane = 0, count = leaf.item_count(); lane < count; ++lane) {
        if (!scope.sees(leaf.child[lane])) continue;
        items.push_back(leaf.child[lane]);
        boxes.push_back(leaf.box(lane));
      }
    return true;
  });
}

/// Appends the pairs of one question in ascending order. Its items are followed by `sort_padding`.
void append_row(std::size_t question, std::span<Item> items, List<Item>& scratch, std::vector<Pair>& pairs) {
  const std::span<const Item> sorted = sort_items(items, scratch.overwrite(items.size()));
  pairs.resize(pairs.size() + items.size());
  std::ranges::transform(sorted, pairs.end() - static_cast<std::ptrdiff_t>(items.size()),
                         [&](Item item) { return Pair{static_cast<std::uint32_t>(question), item}; });
}

/// A counting sort on the questions, and then a small sort for each.
void sort_by_question(std::vector<Pair>& pairs, std::size_t questions) {
  ScopedVector<std::size_t> ends(questions + 1);
  for (const Pair pair : pairs) ++ends[pair.a + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  List<Item> items, scratch;
  items.reserve_exactly(pairs.size() + sort_padding);
  items.set_size(pairs.size());
  for (const Pair pair : pairs) items[ends[pair.a]++] = pair.b;

  pairs.clear();
  for (std::size_t question = 0, begin = 0; question < questions; begin = ends[question++])
    append_row(question, {items.data() + begin, ends[question] - begin}, scratch, pairs);
}

}  // namespace

template <std::size_t D, class T>
QueryBatch<D, T>::QueryBatch(const Options& options, Memory* memory, std::size_t count, std::size_t items)
    : memory_scope_(memory), canceller_(options.canceller), count_(count), items_(items) {
  if (count > questions_per_task && items > 0)
    workers_ = Workers(options, pool_).for_work(count, questions_per_task);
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
    KdOrder<D, T>().sort(order, places.data(), /*is_final=*/true, workers_);
  }
  workers_.run(tasks_for(count_), [&](std::size_t task) {
    check_cancelled(canceller_);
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
  List<Box<D, T>> gathered, enclosures;
  // A list with no gaps, all of which is seen, can be searched where it is.
  const std::span<const std::uint64_t> listed =
      scope.sources[0] ? scope.sources[0]->listed : std::span<const std::uint64_t>();
  const bool in_place = !scope.hides_some() && has_first_bits(listed, items_);
  if (!in_place) {
    items.reserve_exactly(items_);
    gathered.reserve_exactly(items_);
    gather_seen(scope, items, gathered);
  }
  const std::span<const Box<D, T>> item_boxes = in_place ? std::span(scope.shapes.boxes, items_) : gathered;
  const auto item_at = [&](std::uint32_t position) { return in_place ? position : items[position]; };
  if (item_boxes.empty()) return {};
  for (std::size_t i = 0; shapes.spheres && i < count_; ++i)
    enclosures.push_back(enclosure(shapes.spheres[i]));

  const OverlapRule rule{scope.touching};
  const bool meeting_is_enough = shapes.boxes && rule.touching && scope.shapes.are_their_boxes();
  const auto overlap = [&](Pair pair) {
    return scope.shapes.with_shape(item_at(pair.b), item_boxes[pair.b], [&](const auto& shape) {
      return shapes.boxes ? rule(shapes.boxes[pair.a], shape) : rule(shapes.spheres[pair.a], shape);
    });
  };
  const auto refine = [&](std::span<Pair> pairs) {
    if (meeting_is_enough && in_place) return pairs.size();
    std::size_t kept = 0;
    for (const Pair pair : pairs) {
      const bool is_kept = meeting_is_enough || overlap(pair);
      pairs[kept] = {pair.a, item_at(pair.b)};
      kept += is_kept;
    }
    return kept;
  };
  PairOutput output;
  std::vector<Pair> found;
  const auto collect = [&](std::span<const Pair> pairs) {
    found.insert(found.end(), pairs.begin(), pairs.end());
    return true;
  };
  output.start(PairOutput::Mode::stream, refine, collect);
  output.listen_to(canceller_);
  make_automatic<D, T>()->search({.first = {shapes.boxes ? shapes.boxes : enclosures.data(), count_},
                                  .second = item_boxes,
                                  .two_sets = true,
                                  .workers = workers_},
                                 output);
  output.flush();
  sort_by_question(found, count_);
  return found;
}

template <std::size_t D, class T>
std::vector<Pair> QueryBatch<D, T>::walk_for_each(const ShapeSpan<D, T>& shapes,
                                                  FunctionRef<Scope<D, T>(std::size_t)> scope_of) const {
  const std::size_t tasks = workers_.count() == 1 ? 1 : tasks_for(count_);
  const std::size_t share = (count_ + tasks - 1) / tasks;
  ScopedVector<std::vector<Pair>> parts(tasks);
  workers_.run(tasks, [&](std::size_t task) {
    List<Item> found, scratch;
    const auto collect = [&](std::span<const Item> items) {
      found.append(items);
      return true;
    };
    for (std::size_t i = task * share; i < std::min(count_, (task + 1) * share); ++i) {
      if (i % questions_per_task == 0) check_cancelled(canceller_);
      found.clear();
      Scope<D, T> scope = scope_of(i);
      shapes.boxes ? find_overlaps(scope, shapes.boxes[i], collect)
                   : find_overlaps(scope, shapes.spheres[i], collect);
      found.reserve(found.size() + sort_padding);
      append_row(i, found, scratch, parts[task]);
    }
  });
  for (const std::vector<Pair>& part : std::span(parts).subspan(1))
    parts[0].insert(parts[0].end(), part.begin(), part.end());
  return std::move(parts[0]);
}

ABUT_INSTANTIATE_CLASS(QueryBatch);

}  // namespace abut::detail
