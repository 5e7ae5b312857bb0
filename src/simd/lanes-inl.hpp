// Small operations that the kernels share. Highway includes this once for each instruction set.
#if defined(ABUT_SIMD_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_SIMD_LANES_INL
#undef ABUT_SIMD_LANES_INL
#else
#define ABUT_SIMD_LANES_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// No vector has more lanes than this, so arrays padded by as many items can be read and written whole.
template <class T>
using Tag = hn::CappedTag<T, 16>;

using IntTag = Tag<std::int32_t>;
using Ints = hn::Vec<IntTag>;
inline constexpr std::size_t int_lanes = hn::MaxLanes(IntTag());

HWY_INLINE Ints splat(std::int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Ints load(const std::int32_t* from) { return hn::LoadU(IntTag(), from); }
HWY_INLINE void store(Ints values, std::int32_t* to) { hn::StoreU(values, IntTag(), to); }

HWY_INLINE Ints low_half(Ints values) { return hn::And(values, splat(0xFFFF)); }
HWY_INLINE Ints high_half(Ints values) {
  return hn::BitCast(IntTag(), hn::ShiftRight<16>(hn::BitCast(Tag<std::uint32_t>(), values)));
}

/// One bit for each lane.
template <class D>
HWY_INLINE unsigned mask_bits(D tag, hn::Mask<D> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(tag, mask, bytes.data());
  return bytes[0] | unsigned{bytes[1]} << 8;
}

/// Writes the chosen lanes side by side, then junk up to a whole vector. Returns how many were chosen.
///
/// This is Highway's CompressStore, which on AVX-512 uses an instruction that AMD runs in microcode, and
/// elsewhere uses a table that GCC copies to the stack at every call.
HWY_INLINE std::size_t append_chosen(Ints values, hn::Mask<IntTag> chosen, std::int32_t* to) {
#if HWY_TARGET <= HWY_AVX3 || HWY_TARGET == HWY_SCALAR
  store(hn::Compress(values, chosen), to);
  return hn::CountTrue(IntTag(), chosen);
#else
  alignas(64) static constexpr auto shuffles = [] {
    std::array<std::array<std::int32_t, int_lanes>, 1U << int_lanes> table{};
    for (std::size_t bits = 0; bits < table.size(); ++bits)
      for (std::size_t lane = 0, next = 0; lane < int_lanes; ++lane)
        if (bits >> lane & 1) table[bits][next++] = static_cast<std::int32_t>(lane);
    return table;
  }();
  const unsigned bits = mask_bits(IntTag(), chosen);
  store(hn::TableLookupLanes(values, hn::SetTableIndices(IntTag(), shuffles[bits].data())), to);
  return hwy::PopCount(bits);
#endif
}

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
