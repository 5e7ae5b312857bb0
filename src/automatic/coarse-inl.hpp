// What the kernels on coarse boxes share. Highway includes this once for each instruction set.
#if defined(ABUT_AUTOMATIC_COARSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_AUTOMATIC_COARSE_INL
#undef ABUT_AUTOMATIC_COARSE_INL
#else
#define ABUT_AUTOMATIC_COARSE_INL
#endif

#include <cstdint>

#include "automatic/coarse.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// Saturates at the ends of the narrower type.
HWY_INLINE void store_narrow(Ints values, std::int16_t* to) {
  const hn::Rebind<std::int16_t, IntTag> narrow;
  hn::StoreU(hn::DemoteTo(narrow, values), narrow, to);
}

/// For each lane: *min = signed_step(low(interval)) and *max = signed_step(high(interval)).
HWY_INLINE void store_sweep_bounds(Ints intervals, std::int16_t* min, std::int16_t* max) {
  store_narrow(hn::Sub(low_half(intervals), splat(steps / 2)), min);
  store_narrow(hn::Sub(high_half(intervals), splat(steps / 2)), max);
}

/// Likewise for a cross axis: each bound is (step - start) >> shift, or SweepList::earlier if that is
/// negative.
HWY_INLINE void store_cross_bounds(Ints intervals, std::int32_t start, int shift, std::int16_t* min,
                                   std::int16_t* max) {
  const Ints from = hn::ShiftRightSame(hn::Sub(low_half(intervals), splat(start)), shift);
  store_narrow(hn::Min(from, hn::ShiftLeft<15>(from)), min);
  store_narrow(hn::ShiftRightSame(hn::Sub(high_half(intervals), splat(start)), shift), max);
}

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
