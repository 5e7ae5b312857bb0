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

/// For each lane: *min = signed_step(low(interval)) and *max = signed_step(high(interval)).
HWY_INLINE void store_bounds(Ints intervals, std::int16_t* min, std::int16_t* max) {
  const hn::Rebind<std::int16_t, IntTag> narrow;
  hn::StoreU(hn::DemoteTo(narrow, hn::Sub(low_half(intervals), splat(steps / 2))), narrow, min);
  hn::StoreU(hn::DemoteTo(narrow, hn::Sub(high_half(intervals), splat(steps / 2))), narrow, max);
}

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
