// In scalar terms, this is std::set_symmetric_difference. It is faster where one list is much the shorter.
#include "world/state/pair_merge.hpp"

#include <algorithm>
#include <cstdint>

#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "world/state/pair_merge.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

constexpr std::size_t block_size = 16;
static_assert(merge_lead >= 2 * block_size);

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

/// Each of `few` is placed within a fixed block of `many`, so that no search waits for the one before.
std::size_t toggle(std::span<const Pair> many, std::span<const Pair> few, Pair* result) {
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

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

std::size_t toggle_pairs(std::span<const Pair> many, std::span<const Pair> few, Pair* result) {
  return ABUT_DISPATCH(toggle)(many, few, result);
}

}  // namespace abut::detail
#endif
