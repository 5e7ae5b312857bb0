#include "tree/morton.hpp"

#include <limits>

#define HWY_TARGET_INCLUDE "tree/morton.cpp"
#include "simd/kernel.hpp"
// foreach_target.h must come first.

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
PointRange<D, T> centres_and_sizes(const PointColumns<D, T>& points) {
  const Tag<T> tag;
  const auto largest = hn::Set(tag, std::numeric_limits<T>::max()), lowest = hn::Neg(largest);
  const auto eighth = hn::Set(tag, T{0.125});
  PointRange<D, T> range;
  for (std::size_t d = 0; d < D; ++d) {
    T *const first = points.columns[d], *const second = points.columns[D + d];
    auto min_centre = largest, max_centre = lowest, min_size = largest, max_size = lowest;
    for (std::size_t i = 0, count = points.size; i < count; i += hn::Lanes(tag)) {
      const auto low = hn::Mul(hn::Max(hn::Load(tag, first + i), lowest), eighth);
      const auto high = hn::Mul(hn::Min(hn::Load(tag, second + i), largest), eighth);
      const auto centre = hn::Add(low, high), half = hn::Sub(high, low), size = hn::Add(half, half);
      hn::Store(centre, tag, first + i);
      hn::Store(size, tag, second + i);
      min_centre = hn::Min(min_centre, centre);
      max_centre = hn::Max(max_centre, centre);
      min_size = hn::Min(min_size, size);
      max_size = hn::Max(max_size, size);
    }
    range.low[d] = hn::GetLane(hn::MinOfLanes(tag, min_centre));
    range.high[d] = hn::GetLane(hn::MaxOfLanes(tag, max_centre));
    range.low[D + d] = hn::GetLane(hn::MinOfLanes(tag, min_size));
    range.high[D + d] = hn::GetLane(hn::MaxOfLanes(tag, max_size));
  }
  return range;
}

/// Comparing and subtracting needs no division, so it parts any two values, however close or far.
template <std::size_t D, class T>
void morton_codes(const PointColumns<D, T>& points, const std::array<Halvings<T>, 2 * D>& halvings) {
  const Tag<T> tag;
  for (std::size_t i = 0; i < points.size; i += hn::Lanes(tag)) {
    auto code = hn::Zero(tag);
    for (std::size_t c = 0; c < 2 * D; ++c) {
      if (halvings[c].count == 0) continue;
      auto rest = hn::Sub(hn::Load(tag, points.columns[c] + i), hn::Set(tag, halvings[c].low));
      auto half = hn::Set(tag, halvings[c].spread);
      for (std::size_t step = 0; step < halvings[c].count; ++step) {
        half = hn::Mul(half, hn::Set(tag, T{0.5}));
        const auto upper = hn::Gt(rest, half);
        rest = hn::IfThenElse(upper, hn::Sub(rest, half), rest);
        code = hn::Add(code, hn::IfThenElseZero(upper, hn::Set(tag, halvings[c].bits[step])));
      }
    }
    hn::Store(code, tag, points.columns[0] + i);
  }
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
PointRange<D, T> to_centres_and_sizes(const PointColumns<D, T>& points) {
  return ABUT_DISPATCH(centres_and_sizes, <D, T>)(points);
}

template <std::size_t D, class T>
void to_morton_codes(const PointColumns<D, T>& points, const std::array<Halvings<T>, 2 * D>& halvings) {
  ABUT_DISPATCH(morton_codes, <D, T>)(points, halvings);
}

#define ABUT_INSTANTIATE(D, T)                                               \
  template PointRange<D, T> to_centres_and_sizes(const PointColumns<D, T>&); \
  template void to_morton_codes(const PointColumns<D, T>&,                   \
                                const std::array<Halvings<T>, std::size_t{2} * D>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
#endif
