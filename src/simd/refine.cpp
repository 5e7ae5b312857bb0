#include "simd/refine.hpp"

#include <algorithm>
#include <array>

#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/refine.cpp"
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
std::size_t keep_spheres(std::span<Pair> pairs, const Sphere<D, T>* first, const Sphere<D, T>* second,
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

ABUT_KERNEL_TABLE(keep_spheres)

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(keep_spheres_table);

template <std::size_t D, class T>
std::size_t keep_overlapping(std::span<Pair> pairs, const Sphere<D, T>* first, const Sphere<D, T>* second,
                             OverlapRule rule) {
  return ABUT_DISPATCH(keep_spheres, D, T)(pairs, first, second, rule);
}

#define ABUT_INSTANTIATE(D, T)                                                                     \
  template std::size_t keep_overlapping(std::span<Pair>, const Sphere<D, T>*, const Sphere<D, T>*, \
                                        OverlapRule);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
