#include "geometry/refine.hpp"

#include <algorithm>
#include <array>

#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "geometry/refine.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

/// Copies both shapes of each pair side by side, in a loop so short that many cache misses are under way at
/// once. `test(a, b)` then gives a bit for each of `lanes` pairs.
template <std::size_t lanes, class Shape, class Test>
HWY_INLINE std::size_t keep_passing(std::span<Pair> pairs, const Shape* first, const Shape* second,
                                    Test test) {
  constexpr std::size_t batch = 128;
  std::array<Shape, batch + lanes> a, b;
  std::size_t kept = 0;
  for (std::size_t done = 0; done < pairs.size(); done += batch) {
    const Pair* const from = &pairs[done];
    const std::size_t count = std::min(batch, pairs.size() - done);
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < count; ++i) a[i] = first[from[i].a], b[i] = second[from[i].b];
    std::fill_n(&a[count], lanes, Shape{});
    std::fill_n(&b[count], lanes, Shape{});

    for (std::size_t i = 0; i < count; i += lanes) {
      std::uint32_t passed = test(&a[i], &b[i]);
      const auto keep = [&](std::size_t k) {
        pairs[kept] = from[i + k];
        kept += passed >> k & 1;
      };
      if (i + lanes <= count) {
        for (std::size_t k = 0; k < lanes; ++k) keep(k);  // unrolled
      } else {
        for (std::size_t k = 0; i + k < count; ++k) keep(k);
      }
    }
  }
  return kept;
}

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

/// OverlapRule's test of two spheres, operation for operation.
template <std::size_t D, class T>
std::size_t keep_exactly(std::span<Pair> pairs, const Sphere<D, T>* first, const Sphere<D, T>* second,
                         OverlapRule rule) {
  const Tag<double> tag;
  return keep_passing<hn::MaxLanes(Tag<double>())>(
      pairs, first, second, [=](auto* from_a, auto* from_b) HWY_ATTR {
        Doubles a[D + 1], b[D + 1], squared = hn::Zero(tag);
        load_spheres(from_a, a);
        load_spheres(from_b, b);
        for (std::size_t d = 0; d < D; ++d)
          squared = hn::Add(squared, hn::Mul(hn::Sub(a[d], b[d]), hn::Sub(a[d], b[d])));
        const Doubles margin = hn::Set(tag, rule.margin),
                      reach = hn::Add(hn::Add(a[D], margin), hn::Add(b[D], margin));
        return mask_bits(tag, rule.touching ? hn::Le(squared, hn::Mul(reach, reach))
                                            : hn::Lt(squared, hn::Mul(reach, reach)));
      });
}

#if HWY_TARGET != HWY_SCALAR

using Floats = hn::Vec<Tag<float>>;

/// A vector of pairs of float spheres, tested in float: twice the lanes, and nothing to convert.
template <std::size_t D>
class RoughTest {
public:
  HWY_INLINE RoughTest(const Pair* pairs, const Sphere<D>* first, const Sphere<D>* second, float margins) {
    // Each quad gets the offset between one pair's centres, and then the sum of its radii.
    alignas(16) static constexpr std::array<float, 4> signs{0, 0, D == 2 ? -0.0F : 0, -0.0F};
    const Tag<float> tag;
    Floats rows[4];
    for (std::size_t k = 0; k < 4; ++k) {
      const Floats a =
          load_quads(tag, 0, [=](std::size_t i) { return first[pairs[4 * i + k].a].center.data(); });
      const Floats b =
          load_quads(tag, 0, [=](std::size_t i) { return second[pairs[4 * i + k].b].center.data(); });
      rows[k] = hn::Sub(a, hn::Xor(b, hn::LoadDup128(tag, signs.data())));
    }
    transpose_quads(rows);

    squared_ = hn::Mul(rows[0], rows[0]);
    for (std::size_t d = 1; d < D; ++d) squared_ = hn::Add(squared_, hn::Mul(rows[d], rows[d]));
    const Floats reach = hn::Add(rows[D], hn::Set(tag, margins));
    reach_squared_ = hn::Mul(reach, reach);
  }

  [[nodiscard]] HWY_INLINE hn::Mask<IntTag> overlapping() const {
    return hn::RebindMask(IntTag(), hn::Lt(squared_, reach_squared_));
  }

  /// Whether every lane's two sides differ by far more than float's rounding and underflow could explain.
  /// After an overflow they do not, since the doubt is then infinite.
  [[nodiscard]] HWY_INLINE bool is_certain() const {
    const Tag<float> tag;
    const Floats doubt =
        hn::Add(hn::Mul(hn::Add(squared_, reach_squared_), hn::Set(tag, 0x1p-19F)), hn::Set(tag, 0x1p-120F));
    return hn::AllTrue(tag, hn::Gt(hn::Abs(hn::Sub(squared_, reach_squared_)), doubt));
  }

private:
  static HWY_INLINE void transpose_quads(Floats (&rows)[4]) {
    const Tag<float> tag;
    for (int round = 0; round < 2; ++round) {
      const Floats mixed[4] = {
          hn::InterleaveLower(tag, rows[0], rows[2]), hn::InterleaveUpper(tag, rows[0], rows[2]),
          hn::InterleaveLower(tag, rows[1], rows[3]), hn::InterleaveUpper(tag, rows[1], rows[3])};
      for (std::size_t k = 0; k < 4; ++k) rows[k] = mixed[k];
    }
  }

  Floats squared_, reach_squared_;
};

/// A vector with any doubt in it goes to the exact test.
template <std::size_t D>
std::size_t keep_roughly_first(std::span<Pair> pairs, std::span<const Sphere<D>> first,
                               std::span<const Sphere<D>> second, OverlapRule rule) {
  const auto margins =
      static_cast<float>(std::min(2 * rule.margin, 1e30));  // its square overflows either way
  const Ints last_a = splat(static_cast<std::int32_t>(first.size() - 1)),
             last_b = splat(static_cast<std::int32_t>(second.size() - 1));
  std::size_t kept = 0;
  const auto settle = [&](std::span<Pair> some) {
    for (const Pair pair : some.first(keep_exactly(some, first.data(), second.data(), rule)))
      pairs[kept++] = pair;
  };

  std::size_t i = 0;
  for (; i + int_lanes <= pairs.size(); i += int_lanes) {
    Ints a, b;
    hn::LoadInterleaved2(IntTag(), reinterpret_cast<const std::int32_t*>(&pairs[i]), a, b);
    // A circle is three numbers, so the quad of a set's last one would run past the end.
    if (D == 3 || hn::AllFalse(IntTag(), hn::Or(hn::Eq(a, last_a), hn::Eq(b, last_b)))) {
      if (const RoughTest<D> test(&pairs[i], first.data(), second.data(), margins); test.is_certain()) {
        const Choice choice(test.overlapping());
        hn::StoreInterleaved2(choice.of(a), choice.of(b), IntTag(),
                              reinterpret_cast<std::int32_t*>(&pairs[kept]));
        kept += choice.count();
        continue;
      }
    }
    settle(pairs.subspan(i, int_lanes));
  }
  settle(pairs.subspan(i));
  return kept;
}

#endif

template <std::size_t D, class T>
std::size_t keep_spheres(std::span<Pair> pairs, std::span<const Sphere<D, T>> first,
                         std::span<const Sphere<D, T>> second, OverlapRule rule) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<T, float>) return keep_roughly_first(pairs, first, second, rule);
#endif
  return keep_exactly(pairs, first.data(), second.data(), rule);
}

ABUT_KERNEL_TABLE(keep_spheres)

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(keep_spheres_table);

template <std::size_t D, class T>
std::size_t keep_overlapping(std::span<Pair> pairs, std::span<const Sphere<D, T>> first,
                             std::span<const Sphere<D, T>> second, OverlapRule rule) {
  return ABUT_DISPATCH(keep_spheres, D, T)(pairs, first, second, rule);
}

#define ABUT_INSTANTIATE(D, T)                                                          \
  template std::size_t keep_overlapping(std::span<Pair>, std::span<const Sphere<D, T>>, \
                                        std::span<const Sphere<D, T>>, OverlapRule);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
