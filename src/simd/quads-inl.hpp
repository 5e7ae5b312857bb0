// Vectors as groups of four lanes, each of which holds the numbers of one shape. Highway includes this once
// for each instruction set.
#if defined(ABUT_SIMD_QUADS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_SIMD_QUADS_INL
#undef ABUT_SIMD_QUADS_INL
#else
#define ABUT_SIMD_QUADS_INL
#endif

#include <array>
#include <cstddef>

#include <abut/shapes.hpp>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// The quads in a vector, which may be none. Highway's one-lane fallback lacks Combine, InterleaveUpper and
/// Shuffle1032 altogether, so they are left unqualified, to be looked up only if they are used.
template <class T>
constexpr std::size_t quads = hn::MaxLanes(Tag<T>()) / 4;

/// Four numbers from each of `at(first)`, `at(first + 1)`...
template <class AnyTag, class At>
HWY_INLINE hn::Vec<AnyTag> load_quads(AnyTag tag, std::size_t first, At at) {
  if constexpr (hn::MaxLanes(AnyTag()) <= 4) {
    return hn::LoadU(tag, at(first));
  } else {
    const hn::Half<AnyTag> half;
    return Combine(tag, load_quads(half, first + hn::MaxLanes(half) / 4, at), load_quads(half, first, at));
  }
}

/// For 32-bit lanes. Lane j of a quad of `rows[k]` trades places with lane k of that quad of `rows[j]`.
template <class Vector>
HWY_INLINE void transpose_quads(Vector (&rows)[4]) {
  const hn::DFromV<Vector> tag;
  for (int round = 0; round < 2; ++round) {
    const Vector mixed[4] = {InterleaveLower(tag, rows[0], rows[2]), InterleaveUpper(tag, rows[0], rows[2]),
                             InterleaveLower(tag, rows[1], rows[3]), InterleaveUpper(tag, rows[1], rows[3])};
    for (std::size_t k = 0; k < 4; ++k) rows[k] = mixed[k];
  }
}

/// A box in each lane.
template <std::size_t D, class T>
struct BoxLanes {
  static constexpr std::size_t lanes = hn::MaxLanes(Tag<T>());

  hn::Vec<Tag<T>> min[D], max[D];

  /// Lane i gets the box `at(i)`.
  template <class At>
  HWY_INLINE explicit BoxLanes(At at) {
    const Tag<T> tag;
    if constexpr (sizeof(T) == 4 && quads<T> > 0) {
      hn::Vec<Tag<T>> front[4], back[4];  // a box's first four numbers, and its last four
      for (std::size_t k = 0; k < 4; ++k) {
        const auto numbers = [&](std::size_t quad) { return reinterpret_cast<const T*>(at(4 * quad + k)); };
        front[k] = load_quads(tag, 0, numbers);
        back[k] = load_quads(tag, 0, [&](std::size_t quad) { return numbers(quad) + 2 * D - 4; });
      }
      transpose_quads(front);
      transpose_quads(back);
      for (std::size_t d = 0; d < D; ++d) {
        min[d] = front[d];
        max[d] = back[4 - D + d];
      }
    } else {
      alignas(64) std::array<std::array<T, lanes>, 2 * D> columns;
      for (std::size_t i = 0; i < lanes; ++i) {
        for (std::size_t d = 0; d < D; ++d) {
          columns[d][i] = at(i)->min[d];
          columns[D + d][i] = at(i)->max[d];
        }
      }
      for (std::size_t d = 0; d < D; ++d) {
        min[d] = hn::Load(tag, columns[d].data());
        max[d] = hn::Load(tag, columns[D + d].data());
      }
    }
  }
};

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
