#include "world/step/workspace.hpp"

#include <algorithm>

#include "support/instantiate.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

/// Clears the bits of the pairs that fail `test`.
void keep_bits_if(std::span<const Pair> pairs, std::uint64_t* bits, auto test) {
  for_each_bit(
      pairs.size(), [&](std::size_t word) { return bits[word]; },
      [&](std::size_t i) { bits[i / word_bits] ^= std::uint64_t{!test(pairs[i])} << i % word_bits; });
}

}  // namespace

template <std::size_t D, class T>
void Workspace<D, T>::start(const Objects<D, T>& objects, std::size_t pairs, const Workers& workers) {
  objects_ = &objects;
  workers_ = workers;
  events.clear();
  events.reserve(2 * room_for_changes(0, pairs));
}

template <std::size_t D, class T>
void Workspace<D, T>::test(std::span<const Pair> pairs, const ShapeArrays<D, T>& shapes,
                           std::uint64_t* bits) {
  tests += pairs.size();
  const OverlapRule rule = objects_->rule;
  if (workers_.count() == 1) return test_pairs(pairs, shapes, shapes, rule, bits);
  workers_.for_work(pairs.size(), thresholds::pairs_per_worker)
      .split(words_for(pairs.size()), [&](std::size_t begin, std::size_t end) {
        const std::span<const Pair> up_to_end = pairs.first(std::min(pairs.size(), end * word_bits));
        if (begin < end) test_pairs(up_to_end.subspan(begin * word_bits), shapes, shapes, rule, bits + begin);
      });
}

template <std::size_t D, class T>
void Workspace<D, T>::drop_refused(std::span<const Pair> pairs, const Moment& moment,
                                   std::uint64_t* bits) const {
  if (const PairFilter* const own = moment.selective_filters())
    keep_bits_if(pairs, bits, [=](Pair pair) { return may_pair(own[pair.a], own[pair.b]); });
}

/// For pairs that the filters allow at the other moment. Only those with a new filter need be looked up.
template <std::size_t D, class T>
void Workspace<D, T>::drop_newly_refused(std::span<const Pair> pairs, const Moment& moment,
                                         std::uint64_t* bits) const {
  const PairFilter* const own = moment.selective_filters();
  const SlotSet& refiltered = objects_->refiltered;
  if (!own || refiltered.empty()) return;
  keep_bits_if(pairs, bits, [&](Pair pair) {
    return !(refiltered.contains(pair.a) | refiltered.contains(pair.b)) || may_pair(own[pair.a], own[pair.b]);
  });
}

template <std::size_t D, class T>
void Workspace<D, T>::add_changes(std::span<const Pair> pairs) {
  const std::size_t words = words_for(pairs.size());
  std::uint64_t *const before = bits_.overwrite(2 * words), *const now = before + words;
  test(pairs, objects_->before.shapes(), before);
  test(pairs, objects_->now.shapes(), now);
  drop_refused(pairs, objects_->before, before);
  drop_refused(pairs, objects_->now, now);
  add_differing(pairs, before, now);
}

template <std::size_t D, class T>
void Workspace<D, T>::add_differing(std::span<const Pair> pairs, const std::uint64_t* before,
                                    const std::uint64_t* now) {
  for_each_bit_batch(
      pairs.size(), [&](std::size_t word) { return before[word] ^ now[word]; },
      [&](std::size_t offset, std::span<const std::uint16_t> positions) {
        Pair* out = events.extend(positions.size());
        for (const std::uint16_t i : positions) *out++ = event_of(pairs[offset + i], bit_at(now, offset + i));
      });
}

template <std::size_t D, class T>
void Workspace<D, T>::add_failing(std::span<const Pair> pairs) {
  for (std::span<const Pair> rest = pairs; !rest.empty();) {
    const std::span<const Pair> part = rest.first(std::min(rest.size(), pairs_at_a_time()));
    std::uint64_t* const bits = bits_.overwrite(words_for(part.size()));
    test(part, objects_->now.shapes(), bits);
    drop_newly_refused(part, objects_->now, bits);
    for_each_bit_batch(
        part.size(), [&](std::size_t word) { return ~bits[word]; },
        [&](std::size_t offset, std::span<const std::uint16_t> positions) {
          Pair* out = events.extend(positions.size());
          for (const std::uint16_t i : positions) *out++ = event_of(part[offset + i], false);
        });
    rest = rest.subspan(part.size());
  }
}

template <std::size_t D, class T>
void Workspace<D, T>::gather_from(std::size_t first, const Moment& moment, bool with_filters) {
  const std::span<const Slot> added = std::span(slots).subspan(first);
  gather_items(added, moment.boxes.data(), boxes);
  if (with_filters) gather_items(added, moment.filters.data(), filters);
}

/// Adds the pairs among `members` that hold at one moment and not at the other, if there is one.
template <std::size_t D, class T>
void Workspace<D, T>::search_for(const SlotSet& members, const Moment& in, const Moment* not_in) {
  typename FilteredSearch<D, T>::Request request{{in.boxes.data(), members.size()}, in.selective_filters()};
  // With no gap among the slots, the world's own arrays can be searched.
  const bool in_place = &members == &in.occupied && members.limit() == members.size();
  if (!in_place) {
    clear_gathered();
    gather(in, members, request.filters != nullptr,
           [&](std::size_t index, std::uint64_t bits) { return bits & in.occupied.word(index); });
    request = {boxes, request.filters ? filters.data() : nullptr, slots.data()};
  }

  const OverlapRule rule = objects_->rule;
  const bool meeting_is_enough = rule.touching && in.counts.spheres == 0;
  const auto refine = [&](std::span<Pair> pairs) {
    const auto mark_fresh = [&](std::span<const Pair> part, std::uint64_t* bits) {
      test_pairs(part, not_in->shapes(), not_in->shapes(), rule, bits);
      drop_newly_refused(part, *not_in, bits);
      for (std::uint64_t& word : std::span(bits, words_for(part.size()))) word = ~word;
    };
    const std::size_t fresh = not_in ? keep_marked_by(pairs, mark_fresh) : pairs.size();
    return meeting_is_enough ? fresh : keep_overlapping(pairs.first(fresh), in.shapes(), in.shapes(), rule);
  };
  const bool began = &in == &objects_->now;
  const auto collect = [&](std::span<const Pair> pairs) {
    std::ranges::transform(pairs, events.extend(pairs.size()),
                           [&](Pair pair) { return event_of(pair, began); });
    return true;
  };
  request.workers = workers_;
  request.refine = refine;
  request.sink = collect;
  request.near_misses_allowed = !meeting_is_enough;
  tests += search.run(request);
}

ABUT_INSTANTIATE_CLASS(Workspace);

}  // namespace abut::detail
