#include "world/step/workspace.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/instantiate.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using Results = std::array<std::uint64_t, words_per_batch>;

/// Clears the bits of the pairs that fail `test`.
void keep_bits_if(std::span<const Pair> pairs, std::uint64_t* bits, auto test) {
  for_each_bit(
      pairs.size(), [&](std::size_t word) { return bits[word]; },
      [&](std::size_t i) { bits[i / word_bits] ^= std::uint64_t{!test(pairs[i])} << i % word_bits; });
}

/// Rounding never reverses two numbers, so this contains any box whose bounds are truly within `reach`.
template <std::size_t D, class T>
void fatten(std::span<Box<D, T>> boxes, T reach) {
  for (Box<D, T>& box : boxes) {
    for (std::size_t d = 0; d < D; ++d) {
      box.min[d] -= reach;
      box.max[d] += reach;
    }
  }
}

}  // namespace

template <std::size_t D, class T>
void Workspace<D, T>::start(const Objects<D, T>& objects, std::size_t pairs, const Workers& workers) {
  objects_ = &objects;
  workers_ = workers;
  subset_.grow(objects.now.occupied.words().size() * word_bits);
  events.clear();
  events.reserve(2 * room_for_changes(0, pairs));
}

/// The first part's events are written where they belong.
template <std::size_t D, class T>
void Workspace<D, T>::collect(const Workers& workers, FunctionRef<std::uint64_t(Part, Events&)> find) {
  if (workers.count() == 1) {
    tests += find({}, events);
    return;
  }
  if (finds_.size() < workers.count()) finds_.resize(workers.count());
  workers.for_each_part([&](Part part) {
    Finds& own = finds_[part.index];
    own.events.clear();
    own.tests = find(part, part.index == 0 ? events : own.events);
  });

  std::size_t held = 0;
  for (Finds& each : std::span(finds_).first(workers.count())) {
    tests += each.tests;
    each.destination = held;
    held += each.events.size();
  }
  Pair* const end = events.extend(held);
  workers.for_work(held, thresholds::events_per_worker).run(workers.count(), [&](std::size_t i) {
    std::ranges::copy(finds_[i].events, end + finds_[i].destination);
  });
}

/// Sets a bit for each pair that holds at the moment.
template <std::size_t D, class T>
void Workspace<D, T>::test(std::span<const Pair> pairs, const Moment& moment, std::uint64_t* bits) const {
  test_pairs(pairs, moment.shapes(), moment.shapes(), objects_->rule, bits);
  if (const PairFilter* const own = moment.selective_filters())
    keep_bits_if(pairs, bits, [=](Pair pair) { return may_pair(own[pair.a], own[pair.b]); });
}

/// The same for pairs that the filters allow at the other moment. Only those with a new filter need be looked
/// up.
template <std::size_t D, class T>
void Workspace<D, T>::retest(std::span<const Pair> pairs, const Moment& moment, std::uint64_t* bits) const {
  test_pairs(pairs, moment.shapes(), moment.shapes(), objects_->rule, bits);
  const PairFilter* const own = moment.selective_filters();
  const SlotSet& refiltered = objects_->refiltered;
  if (!own || refiltered.empty()) return;
  keep_bits_if(pairs, bits, [&](Pair pair) {
    return !(refiltered.contains(pair.a) | refiltered.contains(pair.b)) || may_pair(own[pair.a], own[pair.b]);
  });
}

template <std::size_t D, class T>
std::size_t Workspace<D, T>::keep_changes(std::span<Pair> pairs) const {
  std::size_t kept = 0;
  for_each_batch(pairs, {0, words_for(pairs.size())}, [&](std::size_t /*word*/, std::span<const Pair> batch) {
    Results before, now;
    test(batch, objects_->before, before.data());
    test(batch, objects_->now, now.data());
    for_each_bit(
        batch.size(), [&](std::size_t word) { return before[word] ^ now[word]; },
        [&](std::size_t i) { pairs[kept++] = event_of(batch[i], bit_at(now.data(), i)); });
  });
  return kept;
}

/// Adds an end for each pair whose bit `test(run, bits)` leaves clear.
template <std::size_t D, class T>
void Workspace<D, T>::add_ends(const PairSet& pairs, RunTest test) {
  collect(workers_.for_work(pairs.size, thresholds::pairs_per_worker), [&](Part part, Events& found) {
    std::uint64_t tested = 0;
    pairs.for_each_run(part, [&](std::span<const Pair> run) {
      std::array<std::uint64_t, PairSet::max_run / word_bits> holds;
      test(run, holds.data());
      tested += run.size();
      for_each_bit_batch(
          run.size(), [&](std::size_t word) { return ~holds[word]; },
          [&](std::size_t offset, std::span<const std::uint16_t> positions) {
            Pair* out = found.extend(positions.size());
            for (const std::uint16_t i : positions) *out++ = event_of(run[offset + i], false);
          });
    });
    return tested;
  });
}

template <std::size_t D, class T>
void Workspace<D, T>::add_failing(const PairSet& pairs) {
  add_ends(pairs, [&](std::span<const Pair> run, std::uint64_t* bits) { retest(run, objects_->now, bits); });
}

template <std::size_t D, class T>
void Workspace<D, T>::add_ends_of(const SlotSet& removed, const PairSet& pairs) {
  add_ends(pairs,
           [&](std::span<const Pair> run, std::uint64_t* bits) { mark_pairs_without(run, removed, bits); });
}

template <std::size_t D, class T>
const SlotSet& Workspace<D, T>::subset(const Selection& selection) {
  subset_.clear();
  selection.members.for_each_word([&](std::size_t index, std::uint64_t bits) {
    subset_.insert_word(index, selection.chosen(index, bits));
  });
  return subset_;
}

template <std::size_t D, class T>
void Workspace<D, T>::gather(const Moment& moment, const Selection& selection, bool with_filters, T reach) {
  const auto selected = [&](std::size_t index, std::uint64_t bits) {
    return selection.chosen(index, bits & moment.occupied.word(index));
  };
  const Workers workers = workers_.for_work(selection.members.size(), thresholds::objects_per_worker);
  std::array<std::size_t, max_workers + 1> starts;  // of each part's slots
  starts[0] = slots.size();
  workers.for_each_part([&](Part part) {
    std::size_t count = 0;
    selection.members.for_each_word(
        part, [&](std::size_t index, std::uint64_t bits) { count += count_bits(selected(index, bits)); });
    starts[part.index + 1] = count;
  });
  std::partial_sum(starts.data(), starts.data() + workers.count() + 1, starts.data());

  const std::size_t added = starts[workers.count()] - starts[0];
  slots.extend(added);
  boxes.extend(added);
  if (with_filters) filters.extend(added);
  workers.for_each_part([&](Part part) {
    const Range own{starts[part.index], starts[part.index + 1]};
    Slot* next = slots.data() + own.begin;
    selection.members.for_each_word(part, [&](std::size_t index, std::uint64_t bits) {
      SlotSet::for_each_in_word(index, selected(index, bits), [&](Slot slot) { *next++ = slot; });
    });
    detail::gather(own.in(slots.data()), moment.boxes.data(), boxes.data() + own.begin);
    if (reach > 0) fatten(own.in(boxes.data()), reach);
    if (with_filters) detail::gather(own.in(slots.data()), moment.filters.data(), filters.data() + own.begin);
  });
}

/// Adds the pairs among `members` that hold at one moment and not at the other, if there is one.
template <std::size_t D, class T>
void Workspace<D, T>::search_for(const SlotSet& members, const Moment& in, const Moment* not_in) {
  typename FilteredSearch<D, T>::Request request{{in.boxes.data(), members.size()}, in.selective_filters()};
  // With no gap among the slots, the world's own arrays can be searched.
  const bool in_place = &members == &in.occupied && members.limit() == members.size();
  if (!in_place) {
    clear_gathered();
    gather(in, {members}, request.filters != nullptr);
    request = {boxes, request.filters ? filters.data() : nullptr, slots.data()};
  }

  const OverlapRule rule = objects_->rule;
  const bool meeting_is_enough = rule.touching && in.counts.spheres == 0;
  const bool began = &in == &objects_->now;
  const auto keep_events = [&](std::span<Pair> pairs) {
    const auto mark_fresh = [&](std::span<const Pair> part, std::uint64_t* bits) {
      retest(part, *not_in, bits);
      for (std::uint64_t& word : std::span(bits, words_for(part.size()))) word = ~word;
    };
    if (not_in) pairs = pairs.first(keep_marked_by(pairs, mark_fresh));
    if (!meeting_is_enough) pairs = pairs.first(keep_overlapping(pairs, in.shapes(), in.shapes(), rule));
    for (Pair& pair : pairs) pair = event_of(pair, began);
    return pairs.size();
  };
  request.workers = workers_;
  request.refine = keep_events;
  request.near_misses_allowed = !meeting_is_enough;
  tests += search.run(request, events).value_or(0);
}

ABUT_INSTANTIATE_CLASS(Workspace);

}  // namespace abut::detail
