// In scalar terms:
//
//   for each i: bit i = rule(first[pairs[i].a], second[pairs[i].b])
//
// The shapes lie far apart in memory, so each is fetched whole, into a quad of four lanes.
#include "geometry/exact_test.hpp"

#include <abut/overlaps.hpp>

#include "geometry/validation.hpp"
#include "support/assert.hpp"
#include "support/keep_denormals.hpp"
#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "geometry/exact_test.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

/// Pairs are tested in runs of this many, whose results fill a Results.
constexpr std::size_t run_length = 32;
using Results = std::uint32_t;

/// Calls `test_run(run)` on every run, the last one filled up with copies, and stores the results.
template <class TestRun>
HWY_INLINE void for_each_run(std::span<const Pair> pairs, std::uint64_t* bits, TestRun test_run) {
  std::array<Pair, run_length> filled;
  for (std::size_t first = 0; first < pairs.size(); first += run_length) {
    const Pair* run = &pairs[first];
    prefetch_stream(run, run_length);
    if (HWY_UNLIKELY(first + run_length > pairs.size())) {
      filled.fill(*run);
      std::ranges::copy(pairs.subspan(first), filled.begin());
      run = filled.data();
    }
    const std::uint64_t results = test_run(run);
    std::uint64_t& word = bits[first / word_bits];
    word = first % word_bits == 0 ? results : word | results << run_length;
  }
}

/// Whether a quad of each of the run's shapes can be read. That of an array's last one may run past its end.
template <std::size_t D, class T>
HWY_INLINE bool quads_are_readable(const Pair* run, const ShapeArrays<D, T>& first,
                                   const ShapeArrays<D, T>& second) {
  if (first.padded && second.padded) return true;
  const auto last_a = static_cast<std::uint32_t>(first.size - 1);
  const auto last_b = static_cast<std::uint32_t>(second.size - 1);
  std::uint32_t any = 0;
  for (std::size_t i = 0; i < run_length; ++i) any |= (run[i].a == last_a) | (run[i].b == last_b);
  return any == 0;
}

// Two boxes

/// A bit for each pair of a run, set if the first `axes` lanes of its quad pass. `test(i)` gives a mask for
/// the pairs from i on. Each lane gathers its own results, and the lanes of a quad are joined at the end.
template <class T, std::size_t axes, class Test>
HWY_INLINE Results gather_results(Test test) {
  using Bits = hwy::MakeUnsigned<T>;
  const Tag<Bits> tag;
  alignas(64) static constexpr auto bit_of_quad = [] {
    std::array<Bits, 4 * run_length> table{};
    for (std::size_t i = 0; i < table.size(); ++i) table[i] = Bits{1} << i / 4;
    return table;
  }();
  auto bits = hn::Zero(tag);
  HWY_UNROLL(16)
  for (std::size_t i = 0; i < run_length; i += quads<T>)
    bits = hn::Or(bits, hn::IfThenElseZero(hn::RebindMask(tag, test(i)), hn::Load(tag, &bit_of_quad[4 * i])));

  alignas(64) std::array<Bits, 4 * quads<T>> lanes;
  hn::Store(bits, tag, lanes.data());
  Bits all = 0;
  for (std::size_t i = 0; i < lanes.size(); i += 4)
    all |= lanes[i] & lanes[i + 1] & lanes[i + axes - 2] & lanes[i + axes - 1];
  return static_cast<Results>(all);
}

template <bool touching, class Vector>
HWY_INLINE auto reaches(Vector low, Vector high) {
  return touching ? hn::Le(low, high) : hn::Lt(low, high);
}

template <bool touching, std::size_t D, class T>
HWY_INLINE Results test_boxes(const Pair* run, const ShapeArrays<D, T>& first,
                              const ShapeArrays<D, T>& second) {
  const Tag<T> tag;
  const Box<D, T>*const a = first.boxes, *const b = second.boxes;
  const auto a_min = [=](std::size_t i) { return a[run[i].a].min.data(); };
  const auto b_min = [=](std::size_t i) { return b[run[i].b].min.data(); };
  if constexpr (quads<T> > 0 && sizeof(Box<D, T>) == 16) {
    // A quad is a whole box, so (a.min, b.min) against (b.max, a.max) is one comparison.
    const hn::Repartition<double, Tag<T>> halves;
    return gather_results<T, 4>([&](std::size_t i) HWY_ATTR {
      const auto x = hn::BitCast(halves, load_quads(tag, i, a_min)),
                 y = hn::BitCast(halves, load_quads(tag, i, b_min));
      return reaches<touching>(hn::BitCast(tag, InterleaveLower(halves, x, y)),
                               hn::BitCast(tag, InterleaveUpper(halves, y, x)));
    });
  } else if constexpr (quads<T> > 0) {
    const auto a_max = [=](std::size_t i) { return a[run[i].a].max.data(); };
    const auto b_max = [=](std::size_t i) { return b[run[i].b].max.data(); };
    if (quads_are_readable(run, first, second))
      return gather_results<T, D>([&](std::size_t i) HWY_ATTR {
        return hn::And(reaches<touching>(load_quads(tag, i, a_min), load_quads(tag, i, b_max)),
                       reaches<touching>(load_quads(tag, i, b_min), load_quads(tag, i, a_max)));
      });
  }
  Results results = 0;
  for (std::size_t i = 0; i < run_length; ++i)
    results |= Results{OverlapRule{touching, 0}(a[run[i].a], b[run[i].b])} << i;
  return results;
}

// A sphere and either shape

using Doubles = hn::Vec<Tag<double>>;

/// A vector of spheres: each coordinate of the centre, and then the radius.
template <std::size_t D, class T>
HWY_INLINE void load_spheres(const Sphere<D, T>* spheres, Doubles (&fields)[D + 1]) {
  const hn::Rebind<T, Tag<double>> tag;
  hn::Vec<decltype(tag)> raw[4];
  if constexpr (D == 2) {
    hn::LoadInterleaved3(tag, reinterpret_cast<const T*>(spheres), raw[0], raw[1], raw[2]);
  } else {
    hn::LoadInterleaved4(tag, reinterpret_cast<const T*>(spheres), raw[0], raw[1], raw[2], raw[3]);
  }
  for (std::size_t k = 0; k <= D; ++k) {
    if constexpr (std::is_same_v<T, double>) {
      fields[k] = raw[k];
    } else {
      fields[k] = hn::PromoteTo(Tag<double>(), raw[k]);
    }
  }
}

/// A run's spheres, copied side by side in a loop so short that many cache misses are under way at once.
template <std::size_t D, class T>
struct SphereRun {
  std::array<Sphere<D, T>, run_length> a, b;

  /// OverlapRule's test of two spheres, operation for operation.
  [[nodiscard]] Results test(bool touching, double margin_a, double margin_b) const {
    const Tag<double> tag;
    Results results = 0;
    for (std::size_t i = 0; i < run_length; i += hn::MaxLanes(tag)) {
      Doubles x[D + 1], y[D + 1], squared = hn::Zero(tag);
      load_spheres(&a[i], x);
      load_spheres(&b[i], y);
      for (std::size_t d = 0; d < D; ++d)
        squared = hn::Add(squared, hn::Mul(hn::Sub(x[d], y[d]), hn::Sub(x[d], y[d])));
      const Doubles reach =
          hn::Add(hn::Add(x[D], hn::Set(tag, margin_a)), hn::Add(y[D], hn::Set(tag, margin_b)));
      const Doubles limit = hn::Mul(reach, reach);
      results |= mask_bits(tag, touching ? hn::Le(squared, limit) : hn::Lt(squared, limit)) << i;
    }
    return results;
  }
};

/// The box's nearest point stands in for it, as a sphere of no radius.
template <std::size_t D, class T>
Results test_spheres_with_boxes(const Pair* run, const Sphere<D, T>* spheres, const Box<D, T>* boxes,
                                bool sphere_first, OverlapRule rule) {
  SphereRun<D, T> copies;
  for (std::size_t i = 0; i < run_length; ++i) {
    const Sphere<D, T> sphere = spheres[sphere_first ? run[i].a : run[i].b];
    const Box<D, T>& box = boxes[sphere_first ? run[i].b : run[i].a];
    copies.a[i] = sphere;
    copies.b[i].radius = 0;
    for (std::size_t d = 0; d < D; ++d)  // in this order, a box of NaNs gives a NaN
      copies.b[i].center[d] = std::min(box.max[d], std::max(box.min[d], sphere.center[d]));
  }
  return copies.test(rule.touching, rule.margin, 0);
}

#if HWY_TARGET != HWY_SCALAR

/// Tests float spheres in float: twice the lanes, and nothing to convert. False if the two sides of any
/// comparison are so close that rounding or underflow could have decided it. After an overflow they are.
template <std::size_t D>
HWY_INLINE bool test_spheres_roughly(const Pair* run, const Sphere<D>* first, const Sphere<D>* second,
                                     double margin, Results& results) {
  constexpr float relative_error = 0x1p-19F, absolute_error = 0x1p-120F;
  constexpr double overflowing_reach = 1e30;  // its square is infinite in float, as that of any greater is
  alignas(16) static constexpr std::array<float, 4> signs{0, 0, D == 2 ? -0.0F : 0, -0.0F};
  const Tag<float> tag;
  const auto margins = hn::Set(tag, static_cast<float>(std::min(2 * margin, overflowing_reach)));
  auto certain = hn::FirstN(tag, hn::MaxLanes(tag));
  for (std::size_t i = 0; i < run_length; i += hn::MaxLanes(tag)) {
    // Each quad gets the offset between one pair's centres, and then the sum of its radii.
    hn::Vec<Tag<float>> rows[4];
    for (std::size_t k = 0; k < 4; ++k) {
      const Pair* const pairs = run + i + k;
      const auto a = load_quads(tag, 0, [=](std::size_t q) { return first[pairs[4 * q].a].center.data(); });
      const auto b = load_quads(tag, 0, [=](std::size_t q) { return second[pairs[4 * q].b].center.data(); });
      rows[k] = hn::Sub(a, hn::Xor(b, hn::LoadDup128(tag, signs.data())));
    }
    transpose_quads(rows);

    auto squared = hn::Mul(rows[0], rows[0]);
    for (std::size_t d = 1; d < D; ++d) squared = hn::Add(squared, hn::Mul(rows[d], rows[d]));
    const auto reach = hn::Add(rows[D], margins), limit = hn::Mul(reach, reach);
    const auto error_bound =
        hn::Add(hn::Mul(hn::Add(squared, limit), hn::Set(tag, relative_error)), hn::Set(tag, absolute_error));
    certain = hn::And(certain, hn::Gt(hn::Abs(hn::Sub(squared, limit)), error_bound));
    results |= mask_bits(tag, hn::Lt(squared, limit)) << i;
  }
  return hn::AllTrue(tag, certain);
}

#endif

template <std::size_t D, class T>
HWY_INLINE Results test_spheres(const Pair* run, const ShapeArrays<D, T>& first,
                                const ShapeArrays<D, T>& second, OverlapRule rule) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, float>) {
    Results results = 0;
    if ((D == 3 || quads_are_readable(run, first, second)) &&
        test_spheres_roughly(run, first.spheres, second.spheres, rule.margin, results))
      return results;
  }
#endif
  SphereRun<D, T> copies;
  for (std::size_t i = 0; i < run_length; ++i) {
    copies.a[i] = first.spheres[run[i].a];
    copies.b[i] = second.spheres[run[i].b];
  }
  return copies.test(rule.touching, rule.margin, rule.margin);
}

/// For sides that are each of one kind.
template <std::size_t D, class T>
void test_alike(std::span<const Pair> pairs, const ShapeArrays<D, T> first, const ShapeArrays<D, T> second,
                OverlapRule rule, std::uint64_t* bits) {
  if (first.spheres && second.spheres) {
    for_each_run(pairs, bits,
                 [&](const Pair* run) HWY_ATTR { return test_spheres(run, first, second, rule); });
  } else if (first.spheres || second.spheres) {
    const bool sphere_first = first.spheres != nullptr;
    const ShapeArrays<D, T>&round = sphere_first ? first : second, &square = sphere_first ? second : first;
    for_each_run(pairs, bits, [&](const Pair* run) HWY_ATTR {
      return test_spheres_with_boxes(run, round.spheres, square.boxes, sphere_first, rule);
    });
  } else if (rule.touching) {
    for_each_run(pairs, bits, [&](const Pair* run) HWY_ATTR { return test_boxes<true>(run, first, second); });
  } else {
    for_each_run(pairs, bits,
                 [&](const Pair* run) HWY_ATTR { return test_boxes<false>(run, first, second); });
  }
}

std::size_t compress_pairs(std::span<Pair> pairs, const std::uint64_t* bits) {
  std::size_t kept = 0, i = 0;
  for (; i + int_lanes <= pairs.size(); i += int_lanes) {
    Ints a, b;
    hn::LoadInterleaved2(IntTag(), reinterpret_cast<const std::int32_t*>(&pairs[i]), a, b);
    const Choice choice(lanes_of_bits(static_cast<std::uint32_t>(bits[i / word_bits] >> i % word_bits)));
    hn::StoreInterleaved2(choice.of(a), choice.of(b), IntTag(),
                          reinterpret_cast<std::int32_t*>(&pairs[kept]));
    kept += choice.count();
  }
  for (; i < pairs.size(); ++i) {
    pairs[kept] = pairs[i];
    kept += bit_at(bits, i);
  }
  return kept;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

namespace {

/// Mixed shapes are tested in batches of this many pairs.
constexpr std::size_t mixed_batch = 8 * word_bits;

/// One side's shapes, as if all were of one kind.
template <std::size_t D, class T>
ShapeArrays<D, T> as_kind(ShapeArrays<D, T> shapes, bool sphere) {
  shapes.kinds = nullptr;
  if (!sphere) shapes.spheres = nullptr;
  return shapes;
}

/// The search boxes decide between two boxes. The other pairs that pass are sorted by their kinds, and each
/// sort gets its own test, so a few spheres cost the rest little.
template <std::size_t D, class T>
void test_mixed(std::span<const Pair> pairs, const ShapeArrays<D, T>& first, const ShapeArrays<D, T>& second,
                OverlapRule rule, std::uint64_t* bits) {
  ABUT_ASSERT(pairs.size() <= mixed_batch);
  const auto test = ABUT_DISPATCH(test_alike, <D, T>);
  test(pairs, as_kind(first, false), as_kind(second, false), rule, bits);

  const auto sort_of = [&](Pair pair) {
    return static_cast<unsigned>(first.kinds[pair.a]) + 2 * static_cast<unsigned>(second.kinds[pair.b]);
  };
  std::array<std::uint16_t, mixed_batch + 1> round;  // the positions of the pairs with a sphere
  std::size_t round_count = 0;
  for_each_bit(
      pairs.size(), [&](std::size_t word) { return bits[word]; },
      [&](std::size_t i) {
        round[round_count] = static_cast<std::uint16_t>(i);
        round_count += sort_of(pairs[i]) != 0;
      });

  for (unsigned sort = 1; sort < 4 && round_count > 0; ++sort) {
    std::array<Pair, mixed_batch + 1> alike;
    std::array<std::uint16_t, mixed_batch + 1> positions;
    std::size_t count = 0;
    for (const std::uint16_t i : std::span(round.data(), round_count)) {
      alike[count] = pairs[i];
      positions[count] = i;
      count += sort_of(pairs[i]) == sort;
    }
    std::array<std::uint64_t, mixed_batch / word_bits> results;
    test({alike.data(), count}, as_kind(first, (sort & 1) != 0), as_kind(second, (sort & 2) != 0), rule,
         results.data());
    for_each_bit(
        count, [&](std::size_t word) { return ~results[word]; },
        [&](std::size_t k) {
          bits[positions[k] / word_bits] ^= std::uint64_t{1} << positions[k] % word_bits;
        });
  }
}

}  // namespace

template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, const ShapeArrays<D, T>& first, const ShapeArrays<D, T>& second,
                OverlapRule rule, std::uint64_t* bits) {
  ABUT_ASSERT((first.kinds == nullptr) == (second.kinds == nullptr));
  ABUT_ASSERT(
      std::ranges::all_of(pairs, [&](Pair pair) { return pair.a < first.size && pair.b < second.size; }));
  if (!first.kinds) return ABUT_DISPATCH(test_alike, <D, T>)(pairs, first, second, rule, bits);
  for (std::size_t i = 0; i < pairs.size(); i += mixed_batch)
    test_mixed(pairs.subspan(i, std::min(mixed_batch, pairs.size() - i)), first, second, rule,
               bits + i / word_bits);
}

std::size_t keep_marked(std::span<Pair> pairs, const std::uint64_t* bits) {
  return ABUT_DISPATCH(compress_pairs)(pairs, bits);
}

ABUT_INSTANTIATE_FUNCTION(test_pairs);

}  // namespace abut::detail

// The rule for a caller with one pair.
namespace abut {
namespace {

template <class A, class B>
bool checked_overlap(const A& a, const B& b, const Options& options) {
  const detail::KeepDenormals keep;
  detail::require_valid(options);
  detail::require_valid(a, 0);
  detail::require_valid(b, 1);
  return keep.finished(detail::OverlapRule{options.touching, options.margin}(a, b));
}

}  // namespace

template <std::size_t D, class T>
bool overlaps(const Box<D, T>& a, const Box<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

template <std::size_t D, class T>
bool overlaps(const Sphere<D, T>& a, const Sphere<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

template <std::size_t D, class T>
bool overlaps(const Sphere<D, T>& a, const Box<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

template <std::size_t D, class T>
bool overlaps(const Box<D, T>& a, const Sphere<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

#define ABUT_INSTANTIATE(D, T)                                                      \
  template bool overlaps(const Box<D, T>&, const Box<D, T>&, const Options&);       \
  template bool overlaps(const Sphere<D, T>&, const Sphere<D, T>&, const Options&); \
  template bool overlaps(const Sphere<D, T>&, const Box<D, T>&, const Options&);    \
  template bool overlaps(const Box<D, T>&, const Sphere<D, T>&, const Options&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut
#endif
