// The boxes lie far apart in memory, so each is fetched whole, into a quad of four lanes. The lanes of a quad
// are the axes, and each gathers its own verdicts as bits.
#include "geometry/pair_tests.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "geometry/predicates.hpp"
#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"
#include "support/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "geometry/pair_tests.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t run_length = 32;

/// A bit for each of `count` items, set if the first `axes` lanes of its quad pass. `test(i)` gives a mask
/// for the items from i on, and may be asked about a few beyond `count`.
template <class T, std::size_t axes, class Test>
HWY_INLINE std::uint64_t gather_verdicts(std::size_t count, Test test) {
  using Bits = hwy::MakeUnsigned<T>;
  const Tag<Bits> tag;
  alignas(64) static constexpr std::array<Bits, 16> first_bits{1, 1, 1, 1, 2, 2, 2, 2,
                                                               4, 4, 4, 4, 8, 8, 8, 8};
  auto bits = hn::Zero(tag), bit = hn::Load(tag, first_bits.data());
  for (std::size_t i = 0; i < count; i += quads<T>) {
    bits = hn::IfThenElse(hn::RebindMask(tag, test(i)), hn::Or(bits, bit), bits);
    bit = hn::ShiftLeft<quads<T>>(bit);
  }
  alignas(64) std::array<Bits, 4 * quads<T>> lanes;
  hn::Store(bits, tag, lanes.data());
  Bits all = 0;
  for (std::size_t i = 0; i < lanes.size(); i += 4)
    all |= lanes[i] & lanes[i + 1] & lanes[i + axes - 2] & lanes[i + axes - 1];
  return all;
}

template <std::size_t D, class T>
HWY_INLINE std::uint64_t meet_in_run(const Pair* pairs, std::size_t count, const Box<D, T>* boxes) {
  const Tag<T> tag;
  const auto a_min = [=](std::size_t i) { return boxes[pairs[i].a].min.data(); };
  const auto b_min = [=](std::size_t i) { return boxes[pairs[i].b].min.data(); };
  if constexpr (quads<T> == 0) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < count; ++i)
      bits |= std::uint64_t{meet(boxes[pairs[i].a], boxes[pairs[i].b])} << i;
    return bits;
  } else if constexpr (D == 2 && sizeof(T) == 4) {
    // A quad is a whole box. With two lanes negated, (a.min, a.max) against (b.max, b.min) is one comparison.
    alignas(16) static constexpr std::array<T, 4> signs{0, 0, -0.0F, -0.0F};
    const auto sign = hn::LoadDup128(tag, signs.data());
    return gather_verdicts<T, 4>(count, [&](std::size_t i) HWY_ATTR {
      return hn::Le(hn::Xor(load_quads(tag, i, a_min), sign),
                    hn::Xor(Shuffle1032(load_quads(tag, i, b_min)), sign));
    });
  } else {
    const auto a_max = [=](std::size_t i) { return boxes[pairs[i].a].max.data(); };
    const auto b_max = [=](std::size_t i) { return boxes[pairs[i].b].max.data(); };
    return gather_verdicts<T, D>(count, [&](std::size_t i) HWY_ATTR {
      return hn::And(hn::Le(load_quads(tag, i, a_min), load_quads(tag, i, b_max)),
                     hn::Le(load_quads(tag, i, b_min), load_quads(tag, i, a_max)));
    });
  }
}

HWY_INLINE void store_run(std::uint64_t run, std::size_t first, std::uint64_t* bits) {
  std::uint64_t& word = bits[first / word_bits];
  word = first % word_bits == 0 ? run : word | run << run_length;
}

template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, std::span<const Box<D, T>> boxes, std::uint64_t* bits) {
  // Fetching boxes early pays only where they are many, and each lies within one cache line.
  const bool fetch_boxes = D == 2 && boxes.size_bytes() > 1 << 20;
  constexpr std::size_t lookahead = 3 * run_length;
  std::size_t first = 0;
  for (; first + run_length <= pairs.size(); first += run_length) {
    prefetch_stream(&pairs[first], run_length);
    if (fetch_boxes && first + lookahead + run_length <= pairs.size())
      for (const Pair pair : pairs.subspan(first + lookahead).template first<run_length>())
        hwy::Prefetch(&boxes[pair.a]), hwy::Prefetch(&boxes[pair.b]);
    store_run(meet_in_run(&pairs[first], run_length, boxes.data()), first, bits);
  }
  if (first == pairs.size()) return;
  std::array<Pair, run_length> padded{};
  for (std::size_t i = first; i < pairs.size(); ++i) padded[i - first] = pairs[i];
  store_run(meet_in_run(padded.data(), pairs.size() - first, boxes.data()), first, bits);
}

template <std::size_t D, class T>
void test_nesting(std::span<const Box<D, T>> outer, const Box<D, T>* inner, std::uint64_t* bits) {
  for (std::size_t first = 0; first < outer.size(); first += run_length) {
    const Box<D, T>*const out = &outer[first], *const in = inner + first;
    const std::size_t count = std::min(run_length, outer.size() - first);
    if constexpr (quads<T> > 0) {
      if (count == run_length) {
        prefetch_stream(out, run_length), prefetch_stream(in, run_length);
        const auto mins = [](const Box<D, T>* boxes, std::size_t from) HWY_ATTR {
          return load_quads(Tag<T>(), from, [=](std::size_t i) { return boxes[i].min.data(); });
        };
        const auto maxes = [](const Box<D, T>* boxes, std::size_t from) HWY_ATTR {
          return load_quads(Tag<T>(), from, [=](std::size_t i) { return boxes[i].max.data(); });
        };
        const auto nested = [&](std::size_t i) HWY_ATTR {
          return hn::And(hn::Le(mins(out, i), mins(in, i)), hn::Le(maxes(in, i), maxes(out, i)));
        };
        store_run(gather_verdicts<T, D>(run_length, nested), first, bits);
        continue;
      }
    }
    std::uint64_t run = 0;
    for (std::size_t i = 0; i < count; ++i) run |= std::uint64_t{holds(out[i], in[i])} << i;
    store_run(run, first, bits);
  }
}

ABUT_KERNEL_TABLE(test_pairs)
ABUT_KERNEL_TABLE(test_nesting)

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(test_pairs_table);
HWY_EXPORT(test_nesting_table);

template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, std::span<const Box<D, T>> boxes, std::uint64_t* bits) {
  ABUT_DISPATCH(test_pairs, D, T)(pairs, boxes, bits);
}

template <std::size_t D, class T>
void test_nesting(std::span<const Box<D, T>> outer, const Box<D, T>* inner, std::uint64_t* bits) {
  ABUT_DISPATCH(test_nesting, D, T)(outer, inner, bits);
}

#define ABUT_INSTANTIATE(D, T)                                                                 \
  template void test_pairs(std::span<const Pair>, std::span<const Box<D, T>>, std::uint64_t*); \
  template void test_nesting(std::span<const Box<D, T>>, const Box<D, T>*, std::uint64_t*);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
