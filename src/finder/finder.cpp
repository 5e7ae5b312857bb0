#include "finder/finder.hpp"

#include <algorithm>

#include "finder/check_shapes.hpp"
#include "geometry/exact_test.hpp"
#include "geometry/validation.hpp"
#include "support/assert.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

using Mode = PairOutput::Mode;

/// Whether the pairs are of the form that a method must give.
template <std::size_t D, class T>
bool in_range(const ShapeSets<D, T>& sets, std::span<const Pair> pairs) {
  return std::ranges::all_of(pairs, [&](Pair pair) {
    return sets.two_sets ? pair.a < sets.first.size && pair.b < sets.second.size
                         : pair.a < pair.b && pair.b < sets.first.size;
  });
}

/// Search::flat_axes. To a sphere, a box is its nearest point, and so flat on every axis.
template <std::size_t D, class T>
unsigned flat_axes(const ShapeSets<D, T>& sets, OverlapRule rule, std::size_t side, std::size_t index) {
  constexpr unsigned every_axis = (1U << D) - 1;
  const ShapeSpan<D, T>& shapes = side == 1 && sets.two_sets ? sets.second : sets.first;
  if (shapes.spheres) return shapes.spheres[index].radius == 0 && rule.margin == 0 ? every_axis : 0;
  if (sets.first.spheres || sets.second.spheres) return every_axis;

  const Box<D, T> box = rule.search_box(shapes.boxes[index]);
  unsigned axes = 0;
  for (std::size_t d = 0; d < D; ++d) axes |= unsigned{box.min[d] == box.max[d]} << d;
  return axes;
}

template <std::size_t D, class T>
ShapeArrays<D, T> arrays_of(const ShapeSpan<D, T>& shapes, const Buffer<Box<D, T>>& search_boxes,
                            OverlapRule rule) {
  return {.boxes = rule.margin != 0 ? search_boxes.data() : shapes.boxes,
          .spheres = shapes.spheres,
          .size = shapes.size};
}

}  // namespace

template <std::size_t D, class T>
Finder<D, T>::Finder(const Options& options)
    : options_(options),
      rule_{options.touching, options.margin},
      method_(make_broad_phase<D, T>(options.method)) {}

template <std::size_t D, class T>
void Finder<D, T>::disown_if_in_sink(std::unique_ptr<Finder>& finder) noexcept {
  if (finder && finder->disowned_) finder->disowned_->swap(finder);
}

template <std::size_t D, class T>
std::span<const Pair> Finder<D, T>::find(const Sets& sets) {
  search_exactly(sets, Mode::keep);
  ABUT_ASSERT(output_.kept().size() == stats_.pairs && in_range(sets, output_.kept()));
  if (options_.sorted) sorter_.sort(output_.kept());
  return output_.kept();
}

template <std::size_t D, class T>
std::uint64_t Finder<D, T>::count(const Sets& sets) {
  search_exactly(sets, Mode::count);
  return stats_.pairs;
}

template <std::size_t D, class T>
void Finder<D, T>::stream(const Sets& sets, PairOutput::Sink sink) {
  std::unique_ptr<Finder> disowned;
  const auto pass_on = [&](std::span<const Pair> pairs) { return call_sink(sink, pairs, disowned); };
  if (!options_.sorted) return search_exactly(sets, Mode::stream, pass_on);
  const std::span<const Pair> pairs = find(sets);
  if (!pairs.empty()) pass_on(pairs);
}

template <std::size_t D, class T>
void Finder<D, T>::candidates(const Sets& sets, PairOutput::Sink sink) {
  require_idle();
  std::unique_ptr<Finder> disowned;
  std::uint64_t overlapping = 0;
  const auto count_and_pass = [&](std::span<const Pair> pairs) {
    const std::span<Pair> copy(candidates_.reserve(pairs.size()), pairs.size());
    std::ranges::copy(pairs, copy.begin());
    overlapping += refine(sets, copy);
    return call_sink(sink, pairs, disowned);
  };
  output_.start(Mode::stream, {}, count_and_pass);
  run_method(sets, true);
  stats_.tests = output_.total();
  stats_.pairs = overlapping;
}

template <std::size_t D, class T>
std::span<const Impact<D, T>> Finder<D, T>::find_impacts(const Sets& sets,
                                                         std::span<const std::array<T, D>> first_deltas,
                                                         std::span<const std::array<T, D>> second_deltas) {
  return run_stage(
      [&](Stage<D, T>& stage) { return impacts_.find(sets, {first_deltas, second_deltas}, stage); });
}

template <std::size_t D, class T>
std::span<const ImagePair<D>> Finder<D, T>::find_periodic_pairs(const Sets& sets,
                                                                const PeriodicCell<D>& cell) {
  return run_stage([&](Stage<D, T>& stage) { return periodic_.find(sets, cell, stage); });
}

template <std::size_t D, class T>
void Finder<D, T>::stream_periodic_pairs(const Sets& sets, const PeriodicCell<D>& cell, ImageSink<D> sink) {
  std::unique_ptr<Finder> disowned;
  const auto pass_on = [&](std::span<const ImagePair<D>> pairs) { return call_sink(sink, pairs, disowned); };
  run_stage([&](Stage<D, T>& stage) { return periodic_.find(sets, cell, stage, pass_on); });
}

template <std::size_t D, class T>
template <class Action>
auto Finder<D, T>::run_stage(Action action) {
  require_idle();
  stats_ = {};
  method_finished_ = false;
  Stage<D, T> stage{options_, rule_, Workers(options_, pool_), *method_, output_};
  const auto found = action(stage);
  stats_ = stage.stats;
  stats_.pairs += found.size();
  method_finished_ = stage.searched && !stage.stopped;
  return found;
}

template <std::size_t D, class T>
std::vector<Cell<D, T>> Finder<D, T>::cells() const {
  return method_finished_ ? method_->cells() : std::vector<Cell<D, T>>();
}

template <std::size_t D, class T>
void Finder<D, T>::search_exactly(const Sets& sets, Mode mode, PairOutput::Sink sink) {
  require_idle();
  const auto by_the_rule = [&](std::span<Pair> pairs) { return refine(sets, pairs); };
  output_.start(mode, needs_refining(sets, rule_) ? by_the_rule : PairOutput::Refine(), sink);
  run_method(sets, false);
  stats_.pairs = output_.total();
}

template <std::size_t D, class T>
void Finder<D, T>::run_method(const Sets& sets, bool candidates) {
  stats_ = {};
  method_finished_ = false;
  const Workers workers(options_, pool_);
  const auto lookup = [&](const ShapeSpan<D, T>& shapes) {
    return needs_refining(sets, rule_) ? with_shapes(shapes, [](const auto* items) { return Lookup(items); })
                                       : Lookup();
  };
  const auto flat = [&](std::size_t side, std::size_t index) { return flat_axes(sets, rule_, side, index); };
  const Groups groups = sets.groups ? *sets.groups : Groups();
  if (sets.groups) {
    require_one_each(groups.first.size(), "labels", sets.first.size, "shapes",
                     place_of_set(0, sets.two_sets));
    require_one_each(groups.second.size(), "labels", sets.second.size, "shapes", place_of_set(1, true));
  }
  const auto boxes_of = [&](std::size_t side, const ShapeSpan<D, T>& shapes,
                            std::span<const std::uint32_t> labels) {
    require_indexable(shapes.size);
    Box<D, T>* const made = shapes.spheres || rule_.margin != 0 ? boxes_[side].reserve(shapes.size) : nullptr;
    check_shapes(shapes, rule_, made, place_of_set(side, sets.two_sets), workers, labels);
    return std::span<const Box<D, T>>(made ? made : shapes.boxes, shapes.size);
  };
  const Search<D, T> search{.first = boxes_of(0, sets.first, groups.first),
                            .second = boxes_of(1, sets.second, groups.second),
                            .two_sets = sets.two_sets,
                            .candidates = candidates,
                            .cell_size = options_.cell_size,
                            .workers = workers,
                            .lookups = {lookup(sets.first), lookup(sets.two_sets ? sets.second : sets.first)},
                            .near_misses_allowed = needs_refining(sets, rule_),
                            .flat_axes = rule_.touching || candidates ? FlatAxes() : flat};
  if (!could_pair(search)) return;

  const Stats stats =
      sets.groups ? groups_.search(search, groups, *method_, output_) : method_->search(search, output_);
  if (output_.stopped()) return;
  stats_ = stats;
  method_finished_ = !sets.groups;
  output_.flush();
}

/// Moves the pairs whose shapes overlap to the front, and returns how many they are.
template <std::size_t D, class T>
std::size_t Finder<D, T>::refine(const Sets& sets, std::span<Pair> pairs) const {
  ABUT_ASSERT(in_range(sets, pairs));
  const ShapeArrays<D, T> first = arrays_of(sets.first, boxes_[0], rule_);
  const ShapeArrays<D, T> second = sets.two_sets ? arrays_of(sets.second, boxes_[1], rule_) : first;
  return keep_marked_by(pairs, [&](std::span<const Pair> part, std::uint64_t* bits) {
    test_pairs(part, first, second, rule_, bits);
  });
}

template <std::size_t D, class T>
template <class Sink, class Pairs>
bool Finder<D, T>::call_sink(Sink sink, Pairs pairs, std::unique_ptr<Finder>& disowned) {
  ABUT_ASSERT(!disowned_ && !disowned);
  struct Leave {
    Finder& finder;
    ~Leave() { finder.disowned_ = nullptr; }
  } const leave{*this};
  disowned_ = &disowned;
  const bool go_on = sink(pairs);
  if (disowned)
    fail(Error::Cause::bad_argument, Error::no_index,
         "a sink replaced, moved from or destroyed the finder that called it");
  return go_on;
}

template <std::size_t D, class T>
void Finder<D, T>::require_idle() const {
  if (disowned_)
    fail(Error::Cause::bad_argument, Error::no_index,
         "a sink searched with the finder that called it; use a second finder");
}

ABUT_INSTANTIATE_CLASS(Finder);

}  // namespace abut::detail
