#include "simd/pair_tests.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/pair_tests.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t run_length = 32;

/// A bit for each of up to 32 pairs. The lanes are the axes, each gathering its own bits: the boxes lie far
/// apart in memory, and fetching several into one vector is slower.
template <std::size_t D, class T>
HWY_INLINE std::uint64_t test_run(std::span<const Pair> pairs, const Box<D, T>* boxes) {
  constexpr std::size_t most_lanes = D == 2 && sizeof(T) == 8 ? 2 : 4;
  const hn::CappedTag<T, most_lanes> tag;
  const hn::RebindToUnsigned<decltype(tag)> bits_tag;
  std::array<hwy::MakeUnsigned<T>, most_lanes> bits_by_axis;
  for (std::size_t d = 0; d < D; d += hn::Lanes(tag)) {
    auto bits = hn::Zero(bits_tag), bit = hn::Set(bits_tag, 1);
    for (const Pair pair : pairs) {
      const Box<D, T>&a = boxes[pair.a], &b = boxes[pair.b];
      const auto a_reaches = hn::Le(hn::LoadU(tag, &b.min[d]), hn::LoadU(tag, &a.max[d]));
      const auto b_reaches = hn::Le(hn::LoadU(tag, &a.min[d]), hn::LoadU(tag, &b.max[d]));
      bits = hn::Or(bits, hn::IfThenElseZero(hn::RebindMask(bits_tag, hn::And(a_reaches, b_reaches)), bit));
      bit = hn::Add(bit, bit);
    }
    hn::StoreU(bits, bits_tag, &bits_by_axis[d]);
  }
  return bits_by_axis[0] & bits_by_axis[1] & bits_by_axis[D - 1];
}

template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, const Box<D, T>* boxes, std::uint64_t* bits) {
  constexpr std::size_t pairs_per_line = 8, lookahead = 256;
  for (std::size_t first = 0; first < pairs.size(); first += run_length) {
    if (first + lookahead + run_length <= pairs.size())
      for (std::size_t i = 0; i < run_length; i += pairs_per_line)
        hwy::Prefetch(&pairs[first + lookahead + i]);
    const std::uint64_t run =
        test_run(pairs.subspan(first, std::min(run_length, pairs.size() - first)), boxes);
    std::uint64_t& word = bits[first / word_bits];
    word = first % word_bits == 0 ? run : word | run << run_length;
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
