// Sorting by small whole numbers, with no comparisons: the counting sort, and the radix sort that repeats it
// for each digit. Both are stable. See Knuth, The Art of Computer Programming, volume 3, section 5.2.
#pragma once

#include <hwy/base.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "support/assert.hpp"

namespace abut::detail {

/// The one counting sort, in its three phases: `count` each item's bucket, call `finish_counting`, and then
/// ask for each item's `place`, in the order that the items are to keep.
///
/// `starts` has one number more than there are buckets. In the end bucket b runs from starts[b] to
/// starts[b + 1].
template <class Count>
class CountingSort {
public:
  CountingSort(Count* starts, std::size_t buckets) : next_(starts + 1), buckets_(buckets) {
    std::fill_n(starts, buckets + 1, Count{0});
  }

  void count(std::size_t bucket) const {
    ABUT_ASSERT(bucket < buckets_);
    ++next_[bucket];
  }
  /// How many items each bucket has, until counting is finished.
  [[nodiscard]] std::span<const Count> sizes() const { return {next_, buckets_}; }

  /// Returns how many items there are.
  Count finish_counting() const {  // NOLINT(modernize-use-nodiscard)
    Count total = 0;
    HWY_UNROLL(8)
    for (std::size_t b = 0; b < buckets_; ++b) total += std::exchange(next_[b], total);
    return total;
  }

  [[nodiscard]] Count place(std::size_t bucket) const { return next_[bucket]++; }

private:
  Count* next_;  // each bucket's next free place, which ends up as the start of the bucket after it
  std::size_t buckets_;
};

/// All three phases, for items that are numbered from 0 and go in one bucket each: calls `move(i, place)`.
template <class Count>
void counting_sort(std::size_t items, Count* starts, std::size_t buckets, auto bucket_of, auto move) {
  const CountingSort sort(starts, buckets);
  for (std::size_t i = 0; i < items; ++i) sort.count(bucket_of(i));
  sort.finish_counting();
  for (std::size_t i = 0; i < items; ++i) move(i, sort.place(bucket_of(i)));
}

/// Sorts by the bits of `key_of(item)` from `first_bit` up to `end_bit`, above which it has none, taking the
/// least significant digit first. `scratch` has room for the items; the result is in whichever of the two is
/// returned. `counts` is scratch too, and half its size, a power of two, bounds the number of digits.
template <class Item, class Count, class KeyOf>
Item* radix_sort(std::span<Item> items, Item* scratch, std::span<Count> counts, int first_bit, int end_bit,
                 KeyOf key_of) {
  ABUT_ASSERT(first_bit < end_bit && counts.size() >= 4 && std::has_single_bit(counts.size()));
  // Far more digits than items would cost more to clear and to sum than the pass that they save.
  const int widest =
      std::min(std::countr_zero(counts.size() / 2), static_cast<int>(std::bit_width(items.size())) + 2);
  const int passes = (end_bit - first_bit + widest - 1) / widest;
  const int digit_bits = (end_bit - first_bit + passes - 1) / passes;
  const std::size_t digits = std::size_t{1} << digit_bits;

  std::span<Item> from = items, to(scratch, items.size());
  Count *const next = counts.data(), *const tally = next + digits;
  std::fill_n(tally, digits, 0);
  for (const Item item : from) ++tally[std::uint64_t{key_of(item)} >> first_bit & (digits - 1)];
  for (int shift = first_bit; shift < end_bit; shift += digit_bits) {
    std::exclusive_scan(tally, tally + digits, next, Count{0});
    const bool more_passes = shift + digit_bits < end_bit;
    if (more_passes) std::fill_n(tally, digits, 0);
    for (const Item item : from) {
      const std::uint64_t rest = std::uint64_t{key_of(item)} >> shift;
      to[next[rest & (digits - 1)]++] = item;
      if (more_passes) ++tally[rest >> digit_bits & (digits - 1)];  // each pass counts for the next
    }
    std::swap(from, to);
  }
  return from.data();
}

}  // namespace abut::detail
