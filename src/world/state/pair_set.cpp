#include "world/state/pair_set.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <utility>

#include "support/bit_lists.hpp"
#include "support/prefetch.hpp"
#include "world/thresholds.hpp"

#define HWY_TARGET_INCLUDE "world/state/pair_set.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

constexpr std::size_t block_size = PairSet::merge_lead / 2;

/// How many of a block of pairs are less than `pair`.
HWY_INLINE std::size_t rank_in(const Pair* block, Pair pair) {
  std::size_t rank = 0;
#if HWY_TARGET == HWY_SCALAR
  while (block[rank] < pair) ++rank;
#else
  const Tag<std::int64_t> tag;
  const hn::Repartition<std::uint32_t, Tag<std::int64_t> > index_tag;
  for (std::size_t i = 0; i < block_size; i += hn::MaxLanes(tag)) {
    const auto keys = hn::BitCast(tag, hn::Shuffle2301(hn::LoadU(index_tag, &block[i].a)));
    rank += hn::CountTrue(tag, hn::Lt(keys, hn::Set(tag, key_of(pair))));
  }
#endif
  return rank;
}

/// Copies a whole block's worth, so that the count costs no branch, and returns the end of those wanted.
HWY_INLINE Pair* copy_up_to(const Pair* from, const Pair* end, Pair* to) {
  const Tag<std::uint32_t> tag;
  for (std::size_t i = 0; i < 2 * block_size; i += hn::MaxLanes(tag))
    hn::StoreU(hn::LoadU(tag, reinterpret_cast<const std::uint32_t*>(from) + i), tag,
               reinterpret_cast<std::uint32_t*>(to) + i);
  return to + (end - from);
}

/// Writes the pairs that are in just one of two ascending lists, and returns how many they are. `result` may
/// lie before `many` in one array, by `merge_lead` more than the pairs of `few` that are not in `many`.
///
/// In scalar terms this is std::set_symmetric_difference. Each of `few` is placed within a fixed block of
/// `many`, so that no search waits for the one before.
std::size_t toggle_pairs(std::span<const Pair> many, std::span<const Pair> few, Pair* result) {
  const Pair *next = many.data(), *const end = next + many.size();
  Pair* out = result;
  std::size_t i = 0;
  while (i < few.size() && end - next >= static_cast<std::ptrdiff_t>(2 * block_size)) {
    prefetch_stream(next, block_size);
    const Pair* const block = next;
    for (const std::int64_t last = key_of(block[block_size - 1]); i < few.size() && key_of(few[i]) <= last;
         ++i) {
      const Pair pair = few[i], *const place = block + rank_in(block, pair);
      const bool in_both = key_of(*place) == key_of(pair);
      out = copy_up_to(next, place, out);
      *out = pair;
      out += !in_both;
      next = place + in_both;
    }
    out = copy_up_to(next, block + block_size, out);
    next = block + block_size;
  }
  for (const Pair pair : few.subspan(i)) {
    while (next != end && key_of(*next) < key_of(pair)) *out++ = *next++;
    if (next != end && *next == pair) {
      ++next;
    } else {
      *out++ = pair;
    }
  }
  return static_cast<std::size_t>(std::copy(next, end, out) - result);
}

/// Objects that leave together mostly came together, so their slots lie in one narrow `range`. A vector test
/// of that passes most runs of pairs, and only the others are looked up.
void mark_pairs_without(std::span<const Pair> pairs, const std::uint64_t* slots, Range range,
                        std::uint64_t* bits) {
  const auto first = static_cast<Slot>(range.begin), width = static_cast<Slot>(range.size());
  const auto word_of = [&](const Pair* run, std::size_t count) HWY_ATTR {
    prefetch_stream(run, count);
    Slot nearest = width;
    for (const Slot slot : std::span(reinterpret_cast<const Slot*>(run), 2 * count))
      nearest = std::min(nearest, slot - first);
    std::uint64_t word = 0;
    if (nearest == width) return ~word;
    HWY_UNROLL(16)
    for (std::size_t i = count; i-- > 0;) {
      const auto [a, b] = run[i];
      word = 2 * word + ((slots[a / word_bits] >> a % word_bits | slots[b / word_bits] >> b % word_bits) & 1);
    }
    return ~word;
  };
  std::size_t i = 0;
  for (; i + word_bits <= pairs.size(); i += word_bits) *bits++ = word_of(&pairs[i], word_bits);
  if (i < pairs.size()) *bits = word_of(&pairs[i], pairs.size() - i);
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {
namespace {

using namespace thresholds;

Workers mergers_of(std::size_t pairs, const Workers& workers) {
  return workers.for_work(pairs, pairs_per_worker);
}

/// The pairs of `other` that go with a range of `one`, where both lists ascend.
Range range_beside(std::span<const Pair> one, Range range, std::span<const Pair> other) {
  const auto cut_at = [&](std::size_t i) {
    if (i == 0 || i == one.size()) return i == 0 ? 0 : other.size();
    return static_cast<std::size_t>(std::ranges::lower_bound(other, one[i]) - other.begin());
  };
  return {cut_at(range.begin), cut_at(range.end)};
}

/// One part of the work of merging two ascending lists: a range of each. The longer list is cut evenly, and
/// the other at the same pairs.
std::array<Range, 2> part_of_merge(std::span<const Pair> one, std::span<const Pair> other, Part part) {
  if (one.size() < other.size()) {
    const auto [of_other, of_one] = part_of_merge(other, one, part);
    return {of_one, of_other};
  }
  const Range range = part.of(one.size());
  return {range, range_beside(one, range, other)};
}

/// Does what `toggle_pairs` does. Where a part belongs is not known until those before it are merged, so each
/// is merged into `scratch` first, and `result` may even be `many`.
std::size_t toggle_in_parts(std::span<const Pair> many, std::span<const Pair> few, Pair* result,
                            const Workers& workers, Pair* scratch) {
  std::array<const Pair*, max_workers> merged;
  std::array<std::size_t, max_workers + 1> starts{};
  workers.complete_each_part([&](Part part) {
    const auto [of_many, of_few] = part_of_merge(many, few, part);
    Pair* const out = scratch + of_many.begin + of_few.begin + part.index * PairSet::merge_lead;
    merged[part.index] = out;
    starts[part.index + 1] = ABUT_DISPATCH(toggle_pairs)(of_many.in(many.data()), of_few.in(few.data()), out);
  });
  std::partial_sum(starts.data(), starts.data() + workers.count() + 1, starts.data());
  workers.complete_each_part([&](Part part) {
    const std::size_t i = part.index;
    std::copy_n(merged[i], starts[i + 1] - starts[i], result + starts[i]);
  });
  return starts[workers.count()];
}

/// Merges on one thread, or on several where that pays.
struct Merger {
  const Workers& workers;
  Pair* scratch;

  /// Toggles `few` in `list`, which gains at most `max_added`. The list makes way for its own new contents: a
  /// second one would double the memory that the merge goes through.
  HWY_NOINLINE void toggle_in(List<Pair>& list, std::span<const Pair> few, std::size_t max_added) const {
    const std::size_t size = list.size(), lead = max_added + PairSet::merge_lead;
    if (const Workers mergers = mergers_of(size + few.size(), workers); mergers.count() > 1)
      return list.set_size(toggle_in_parts(list, few, list.data(), mergers, scratch));
    list.set_size(size + lead);
    std::copy_backward(list.begin(), list.begin() + size, list.end());
    list.set_size(ABUT_DISPATCH(toggle_pairs)({list.data() + lead, size}, few, list.data()));
  }

  /// Appends the pairs that are in just one of `many` and `few`.
  void append_to(List<Pair>& list, std::span<const Pair> many, std::span<const Pair> few) const {
    const Workers mergers = mergers_of(many.size() + few.size(), workers);
    list.set_size(list.size() + (mergers.count() > 1
                                     ? toggle_in_parts(many, few, list.end(), mergers, scratch)
                                     : ABUT_DISPATCH(toggle_pairs)(many, few, list.end())));
  }
};

bool suits_slices(const PairSet& set, std::size_t changes) {
  return set.base.size() > sliced_per_rewritten * min_fold_slice &&
         changes <= set.base.size() / base_per_sliced_change;
}

/// Whether the short list has cost as much as a whole fold does, or has stopped being short. A set that is
/// rolled back may have returned to a burst, and must not fold again at every such return.
bool is_due_to_fold(const PairSet& set) {
  const std::size_t ratio = set.fold.was_rolled_back ? base_per_overlong_toggled : base_per_toggled;
  return set.rewritten > set.base.size() || set.toggled.size() > set.base.size() / ratio;
}

/// Returns whether that slice was the last, and the set has its new long list.
bool fold_slice(PairSet& set, const Merger& merger) {
  const std::size_t length = sliced_per_rewritten * set.rewritten;
  if (length < min_fold_slice) return false;
  set.rewritten = 0;

  PairSet::Fold& fold = set.fold;
  const Range slice{fold.base_done, std::min(set.base.size(), fold.base_done + length)};
  const std::span<const Pair> taken = range_beside(set.base, slice, set.toggled).in(set.toggled.data());
  merger.append_to(fold.front, slice.in(set.base.data()), taken);
  fold.taken.append(taken);
  fold.base_done = slice.end;
  if (slice.end < set.base.size()) return false;

  set.base.swap(fold.front);
  merger.toggle_in(set.toggled, fold.taken, fold.taken.size() - taken.size());
  return true;
}

}  // namespace

void mark_pairs_without(std::span<const Pair> pairs, const SlotSet& slots, std::uint64_t* bits) {
  ABUT_ASSERT(
      std::ranges::all_of(pairs, [&](Pair pair) { return pair.b / word_bits < slots.words().size(); }));
  ABUT_DISPATCH(mark_pairs_without)(pairs, slots.words().data(), {slots.lowest(), slots.limit()}, bits);
}

std::size_t PairSet::scratch_for(std::size_t changes, const Workers& workers) const {
  const std::size_t most = base.size() + toggled.size() + changes + fold.taken.size();
  const std::size_t parts = mergers_of(most, workers).count();
  return parts == 1 || size == 0 ? 0 : most + parts * merge_lead;
}

void PairSet::reserve(std::size_t changes, std::size_t added) {
  const std::size_t max_toggled =
      toggled.empty() ? std::min(changes, base.size() / base_per_toggled) : toggled.size() + changes;
  const std::size_t max_taken = fold.taken.size() + max_toggled;
  const std::size_t short_room = room_for_changes(max_taken, size + added) + merge_lead;
  toggled.reserve(short_room);
  if (suits_slices(*this, changes / swing_of_changes)) {
    fold.taken.reserve(short_room);
    // It will be the long list, and then must not be outgrown either. A set that has grown may well go on.
    if (const std::size_t room = base.size() + short_room; fold.front.empty() && room > fold.front.capacity())
      fold.front.reserve_exactly(
          room + room / (fold.front.capacity() == 0 ? pairs_per_first_spare : pairs_per_later_spare));
    fold.front.reserve(fold.front.size() + base.size() - fold.base_done + max_toggled + merge_lead);
  }

  // To outgrow the long list is to copy it in one frame, so that should be rare. Room that is not used is
  // never touched.
  const std::size_t room = base.size() + toggled.size() + added + merge_lead;
  if (room > base.capacity()) base.reserve_exactly(with_headroom<Pair>(room) + room / pairs_per_base_spare);
  base.reserve(room);
}

void PairSet::toggle(std::span<const Pair> changes, std::size_t added, Stamp stamp, const Workers& workers,
                     Pair* scratch) noexcept {
  if (changes.empty()) return;
  const Merger merger{workers, scratch};
  const bool was_empty = size == 0;
  const bool takes_slices = !fold.was_rolled_back && suits_slices(*this, changes.size());
  const bool took_slices = std::exchange(is_quiet, takes_slices);
  size = size + added - (changes.size() - added);
  if (was_empty) {
    base.assign(changes);
    toggled.clear();
  } else if (toggled.empty() && changes.size() > base.size() / base_per_toggled) {
    merger.toggle_in(base, changes, added);
  } else {
    const std::size_t max_added = toggled.size() + added;
    merger.toggle_in(toggled, changes, changes.size());
    rewritten += toggled.size();
    // A burst of changes after a quiet step makes a slow frame as it is, and slices will most likely follow.
    const bool may_wait = takes_slices || took_slices;
    if (may_wait ? toggled.size() > base.size() / base_per_overlong_toggled : is_due_to_fold(*this)) {
      merger.toggle_in(base, toggled, std::min(max_added, toggled.size()));
      toggled.clear();
    } else {
      const bool has_new_base = takes_slices && fold_slice(*this, merger);
      if (!has_new_base) return;
    }
  }
  fold.clear();
  rewritten = 0;
  base_stamp = stamp;
}

void PairSet::for_each_run(Part part, FunctionRef<void(std::span<const Pair>)> visit) const {
  const auto [of_base, of_toggled] = part_of_merge(base, toggled, part);
  std::span<const Pair> many = of_base.in(base.data()), few = of_toggled.in(toggled.data());
  // Each list gives up to half a run, and stops short of the first pair that the other holds back.
  const auto ahead_of_rest = [](std::span<const Pair> run, std::span<const Pair> other, std::size_t taken) {
    return taken == other.size() ? run : std::span(run.begin(), std::ranges::lower_bound(run, other[taken]));
  };
  std::array<Pair, max_run + merge_lead> merged;
  while (!many.empty() || !few.empty()) {
    std::span<const Pair> own = many.first(std::min(many.size(), max_run / 2));
    const std::span<const Pair> changes =
        ahead_of_rest(few.first(std::min(few.size(), max_run / 2)), many, own.size());
    own = ahead_of_rest(own, few, changes.size());
    visit(changes.empty()
              ? own
              : std::span(merged).first(ABUT_DISPATCH(toggle_pairs)(own, changes, merged.data())));
    many = many.subspan(own.size());
    few = few.subspan(changes.size());
  }
}

void PairSet::validate() const {
  for (const List<Pair>* list : {&base, &toggled}) {
    ABUT_CHECK(std::ranges::adjacent_find(*list, std::greater_equal()) == list->end());
    ABUT_CHECK(std::ranges::all_of(*list, [](Pair pair) { return pair.a < pair.b; }));
  }
  ABUT_CHECK(fold.base_done <= base.size() && std::ranges::is_sorted(fold.taken));
  std::size_t in_both = 0;
  for (const Pair pair : toggled) in_both += std::ranges::binary_search(base, pair);
  ABUT_CHECK(size == base.size() + toggled.size() - 2 * in_both);
}

}  // namespace abut::detail
#endif
