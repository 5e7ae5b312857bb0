#include "simd/pair_merge.hpp"

#include <algorithm>
#include <cstdint>

#include "support/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pair_merge.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t window = 16;

/// Indices are below 2^31, so keys compare as signed numbers.
HWY_INLINE std::int64_t key(Pair pair) { return std::int64_t{pair.a} << 32 | pair.b; }

struct Place {
  std::size_t below = 0;  ///< how many of the window's pairs are less
  bool found = false;
};

/// Copies a window of pairs, and says where `pair` belongs in it.
HWY_INLINE Place copy_and_place(const Pair* from, Pair* to, Pair pair) {
  Place place;
#if HWY_TARGET == HWY_SCALAR
  for (; place.below < window && from[place.below] < pair; ++place.below) to[place.below] = from[place.below];
  place.found = place.below < window && from[place.below] == pair;
#else
  const Tag<std::int64_t> tag;
  const hn::Repartition<std::uint32_t, Tag<std::int64_t> > index_tag;
  const auto wanted = hn::Set(tag, key(pair));
  auto equal = hn::FirstN(tag, 0);
  for (std::size_t i = 0; i < window; i += hn::MaxLanes(tag)) {
    const auto indices = hn::LoadU(index_tag, &from[i].a);
    hn::StoreU(indices, index_tag, &to[i].a);
    const auto keys = hn::BitCast(tag, hn::Shuffle2301(indices));
    place.below += hn::CountTrue(tag, hn::Lt(keys, wanted));
    equal = hn::Or(equal, hn::Eq(keys, wanted));
  }
  place.found = !hn::AllFalse(tag, equal);
#endif
  return place;
}

/// The run of `many` before each of `few` is copied as a whole window, so its length costs no branch.
std::size_t toggle(std::span<const Pair> many, std::span<const Pair> few, Pair* result) {
  const Pair *next = many.data(), *const end = next + many.size();
  Pair* out = result;
  std::size_t i = 0;
  while (i < few.size() && end - next >= static_cast<std::ptrdiff_t>(window)) {
    prefetch_stream(next, window), prefetch_stream(out, window);
    const Place place = copy_and_place(next, out, few[i]);
    next += place.below + place.found;
    out += place.below;
    if (place.below == window) continue;
    *out = few[i++];
    out += !place.found;
  }
  const auto rest = few.subspan(i);
  return static_cast<std::size_t>(
      std::set_symmetric_difference(next, end, rest.begin(), rest.end(), out,
                                    [](Pair x, Pair y) { return key(x) < key(y); }) -
      result);
}

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(toggle);

std::size_t toggle_pairs(std::span<const Pair> many, std::span<const Pair> few, Pair* result) {
  return HWY_DYNAMIC_DISPATCH(toggle)(many, few, result);
}

}  // namespace abut::detail
#endif
