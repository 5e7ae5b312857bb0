#include "finder/impact_search.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <tuple>

#include "finder/check_shapes.hpp"
#include "geometry/validation.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"
#include "support/prefetch.hpp"

namespace abut::detail {
namespace {

/// Moves the pairs that have an impact to the front, in any fixed order, and returns how many they are.
template <std::size_t D, class T>
std::size_t keep_impacts(std::span<Pair> pairs, const Movers<D, T>& first, const Movers<D, T>& second,
                         OverlapRule rule) {
  std::array<Impact<D, T>, 256> impacts;
  std::size_t kept = 0;
  for (std::size_t begin = 0; begin < pairs.size(); begin += impacts.size()) {
    const std::span<Pair> part = pairs.subspan(begin, std::min(impacts.size(), pairs.size() - begin));
    const std::size_t count = impacts_among(part, first, second, rule, impacts.data());
    for (std::size_t i = 0; i < count; ++i) pairs[kept++] = {impacts[i].a, impacts[i].b};
  }
  return kept;
}

}  // namespace

template <std::size_t D, class T>
std::span<const Impact<D, T>> ImpactSearch<D, T>::find(const ShapeSets<D, T>& sets,
                                                       const std::array<Deltas, 2>& deltas,
                                                       Stage<D, T>& stage) {
  const Movers<D, T> first = prepare(0, sets.first, deltas[0], place_of_set(0, sets.two_sets), stage);
  const Movers<D, T> second =
      sets.two_sets ? prepare(1, sets.second, deltas[1], place_of_set(1, true), stage) : first;

  const auto lookup = [](const Movers<D, T>& movers) {
    return with_shapes(movers.shapes, [](const auto* items) { return Lookup(items); });
  };
  // Other threads can hand over only pairs. They drop the misses, and this one casts the rest again.
  const auto drop_misses = [&](std::span<Pair> pairs) {
    return keep_impacts(pairs, first, second, stage.rule);
  };
  const bool shared =
      stage.workers.for_work(sets.first.size + sets.second.size, shapes_per_worker).count() > 1;
  const auto cast_all = [&](std::span<const Pair> pairs) {
    Impact<D, T>* const end = found_.reserve(found_.size() + pairs.size()) + found_.size();
    found_.set_size(found_.size() + impacts_among(pairs, first, second, stage.rule, end));
  };
  found_.clear();
  stage.stream({.first = {paths_[0].data(), sets.first.size},
                .second = {paths_[1].data(), sets.second.size},
                .two_sets = sets.two_sets,
                .lookups = {lookup(first), lookup(second)},
                .near_misses_allowed = true},
               shared ? drop_misses : PairOutput::Refine(), cast_all);
  return in_order(first.shapes.size, second.shapes.size);
}

template <std::size_t D, class T>
Movers<D, T> ImpactSearch<D, T>::prepare(std::size_t side, const ShapeSpan<D, T>& shapes, Deltas deltas,
                                         std::string_view place, const Stage<D, T>& stage) {
  require_indexable(shapes.size);
  require_one_each(deltas.size(), "deltas", shapes.size, "shapes", place);
  Box<D, T>* const grown =
      shapes.boxes && stage.rule.margin != 0 ? grown_[side].reserve(shapes.size) : nullptr;
  check_shapes(shapes, stage.rule, grown, place, stage.workers);

  const Movers<D, T> movers{grown ? ShapeSpan<D, T>(grown, shapes.size) : shapes, deltas.data()};
  Box<D, T>* const paths = paths_[side].reserve(shapes.size);
  const auto bound = [&](std::size_t begin, std::size_t end) {
    if (bound_paths(movers, begin, end, stage.rule.margin, paths)) return;
    for (std::size_t i = begin; i < end; ++i)
      require_within(deltas[i], std::numeric_limits<T>::max(), "delta", i, place);
    ABUT_ASSERT(false);  // the kernel refused deltas that are finite
  };
  stage.workers.for_work(shapes.size, shapes_per_worker).split(shapes.size, bound);
  return movers;
}

/// Sorts on 32 bits that never reverse the order of (t, a, b), and compares only where those tie.
template <std::size_t D, class T>
std::span<const Impact<D, T>> ImpactSearch<D, T>::in_order(std::size_t first_size, std::size_t second_size) {
  const auto earlier = [](const Impact<D, T>& x, const Impact<D, T>& y) {
    return std::tie(x.t, x.a, x.b) < std::tie(y.t, y.a, y.b);
  };
  const std::size_t count = found_.size();
  if (count < 2 || count > std::numeric_limits<std::uint32_t>::max()) {
    std::sort(found_.begin(), found_.end(), earlier);
    return {found_.data(), count};
  }

  // The lower half of the keys is for those at t = 0, which are often most, and holds the top of (a, b).
  const int b_bits = static_cast<int>(std::bit_width(second_size));
  const int spare_bits = 64 - b_bits - static_cast<int>(std::bit_width(first_size));
  const std::span<Pair> keys(keys_.reserve(count), count);
  for (std::uint32_t i = 0; i < count; ++i) {
    const Impact<D, T>& impact = found_[i];
    const auto by_pair =
        static_cast<std::uint32_t>((std::uint64_t{impact.a} << b_bits | impact.b) << spare_bits >> 33);
    const std::uint32_t by_time = 1U << 31 | static_cast<std::uint32_t>(double{impact.t} * (0x1p31 - 1));
    const std::uint32_t at_start =
        0 - std::uint32_t{impact.t == 0};  // a mask, as a branch would be a toss-up
    keys[i] = {(by_pair & at_start) | (by_time & ~at_start), i};
  }
  sorter_.sort(keys);

  Impact<D, T>* const sorted = sorted_.reserve(count);
  constexpr std::size_t lookahead = 24;
  for (std::size_t i = 0; i < count; ++i) {
    hwy::Prefetch(&found_[keys[std::min(i + lookahead, count - 1)].b]);
    sorted[i] = found_[keys[i].b];
  }
  for (std::size_t begin = 0, end = 1; begin < count; begin = end++) {
    while (end < count && keys[end].a == keys[begin].a) ++end;
    if (end - begin > 1) std::sort(sorted + begin, sorted + end, earlier);
  }
  ABUT_ASSERT(std::is_sorted(sorted, sorted + count, earlier));
  return {sorted, count};
}

template <std::size_t D, class T>
std::optional<Impact<D, T>> impact_between(ShapeSpan<D, T> shape, const std::array<T, D>& delta,
                                           ShapeSpan<D, T> other, const std::array<T, D>& other_delta,
                                           const Options& options) {
  const KeepDenormals keep;
  require_valid(options);
  std::array<Box<D, T>, 2> boxes;
  const auto mover = [&](std::size_t index, ShapeSpan<D, T> one, const std::array<T, D>& its_delta) {
    with_shapes(one, [&](const auto* item) { require_valid(*item, index); });
    require_within(its_delta, std::numeric_limits<T>::max(), "delta", index);
    if (one.boxes) {
      boxes[index] = grown(*one.boxes, options.margin);
      one.boxes = &boxes[index];
    }
    return Movers<D, T>{one, &its_delta};
  };
  const Movers<D, T> first = mover(0, shape, delta), second = mover(1, other, other_delta);
  const Pair pair{0, 0};
  Impact<D, T> impact;
  if (impacts_among({&pair, 1}, first, second, {options.touching, options.margin}, &impact) == 0)
    return std::nullopt;
  impact.b = 1;
  return impact;
}

ABUT_INSTANTIATE_CLASS(ImpactSearch);
ABUT_INSTANTIATE_FUNCTION(impact_between);

}  // namespace abut::detail
