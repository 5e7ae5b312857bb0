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

/// For each lane: *min = signed_tick(low(interval)) and *max = signed_tick(high(interval)).
HWY_INLINE void store_sweep_bounds(Ints intervals, std::int16_t* min, std::int16_t* max) {
  store_narrow(hn::Sub(low_half(intervals), splat(ticks / 2)), min);
  store_narrow(hn::Sub(high_half(intervals), splat(ticks / 2)), max);
}

/// Likewise for a cross axis: each bound is (tick - start) >> shift, or SweepList::earlier if that is
/// negative.
HWY_INLINE void store_cross_bounds(Ints intervals, std::int32_t start, int shift, std::int16_t* min,
                                   std::int16_t* max) {
  const Ints from = hn::ShiftRightSame(hn::Sub(low_half(intervals), splat(start)), shift);
  store_narrow(hn::Min(from, hn::ShiftLeft<15>(from)), min);
  store_narrow(hn::ShiftRightSame(hn::Sub(high_half(intervals), splat(start)), shift), max);
}

/// The fields of one box in each lane.
struct Unpacked {
  Ints along[3], id;

  /// Lane k takes `*box_of(k)`.
  template <class BoxOf>
  HWY_INLINE explicit Unpacked(BoxOf box_of) {
#if HWY_TARGET == HWY_SCALAR
    for (std::size_t d = 0; d < 3; ++d) along[d] = splat(box_of(0)->along[d]);
    id = splat(box_of(0)->id);
#else
    Ints fields[4];
    for (std::size_t k = 0; k < 4; ++k)
      fields[k] = load_quads(IntTag(), 0, [&](std::size_t quad) HWY_ATTR {
        return reinterpret_cast<const std::int32_t*>(box_of(4 * quad + k));
      });
    transpose_quads(fields);
    for (std::size_t d = 0; d < 3; ++d) along[d] = fields[d];
    id = fields[3];
#endif
  }
};

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
