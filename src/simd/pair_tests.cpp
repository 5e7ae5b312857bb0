#include "simd/pair_tests.hpp"

#include <algorithm>

#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pair_tests.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

/// The lanes are the axes: the boxes lie far apart in memory, and gathering several at once is slower.
template <std::size_t D, class T>
HWY_INLINE bool boxes_meet(const Box<D, T>& a, const Box<D, T>& b) {
  const hn::CappedTag<T, D == 2 && sizeof(T) == 8 ? 2 : 4> tag;
  unsigned axes = 0;
  for (std::size_t d = 0; d < D; d += hn::Lanes(tag)) {
    const auto a_reaches = hn::Le(hn::LoadU(tag, b.min.data() + d), hn::LoadU(tag, a.max.data() + d));
    const auto b_reaches = hn::Le(hn::LoadU(tag, a.min.data() + d), hn::LoadU(tag, b.max.data() + d));
    axes |= mask_bits(tag, hn::And(a_reaches, b_reaches)) << d;
  }
  return (~axes & ((1U << D) - 1)) == 0;
}

template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, const Box<D, T>* boxes, std::uint64_t* bits) {
  for (std::size_t first = 0; first < pairs.size(); first += word_bits) {
    std::uint64_t word = 0;
    for (std::size_t i = std::min(pairs.size(), first + word_bits); i-- > first;)
      word = 2 * word + boxes_meet(boxes[pairs[i].a], boxes[pairs[i].b]);
    *bits++ = word;
  }
}

ABUT_KERNEL_TABLE(test_pairs)

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(test_pairs_table);

template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, const Box<D, T>* boxes, std::uint64_t* bits) {
  ABUT_DISPATCH(test_pairs, D, T)(pairs, boxes, bits);
}

#define ABUT_INSTANTIATE(D, T) \
  template void test_pairs(std::span<const Pair>, const Box<D, T>*, std::uint64_t*);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
