// Each function's comment in the header says what it does in scalar terms.
#include "search/image_kernels.hpp"

#include <bit>

#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "search/image_kernels.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
HWY_INLINE void load_corners(const T* numbers, hn::Vec<Tag<T>> (&axes)[D]) {
  if constexpr (D == 2) {
    hn::LoadInterleaved2(Tag<T>(), numbers, axes[0], axes[1]);
  } else {
    hn::LoadInterleaved3(Tag<T>(), numbers, axes[0], axes[1], axes[2]);
  }
}

/// A bit for each corner from `numbers` on: whether the box from it to the next corner is inside. Fused
/// operations are welcome, as the rim allows for any rounding.
template <bool upright, std::size_t D, class T>
HWY_INLINE std::uint32_t inside_bits(const T* numbers, const InnerCell<D, T>& inner) {
  const Tag<T> tag;
  hn::Vec<Tag<T>> mins[D], maxes[D];
  load_corners<D>(numbers, mins);
  load_corners<D>(numbers + D, maxes);
  auto doubt = hn::Zero(tag);
  for (std::size_t d = 0; d < D; ++d)
    doubt = hn::MulAdd(hn::Max(hn::Neg(mins[d]), maxes[d]), hn::Set(tag, inner.doubt[d]), doubt);

  auto inside = hn::FirstN(tag, hn::MaxLanes(tag));
  for (std::size_t k = 0; k < D; ++k) {
    auto place = hn::Set(tag, -inner.middle[k]), reach = doubt;
    for (std::size_t d = 0; d < D; ++d) {
      if (upright && d != k) continue;
      const auto half_dual = hn::Set(tag, inner.duals[k][d] / 2);
      place = hn::MulAdd(hn::Add(mins[d], maxes[d]), half_dual, place);
      reach = hn::MulAdd(hn::Sub(maxes[d], mins[d]), hn::Abs(half_dual), reach);
    }
    inside = hn::And(inside, hn::Lt(hn::Add(hn::Abs(place), reach), hn::Set(tag, inner.half_width)));
  }
  return mask_bits(tag, inside);
}

/// The boxes are read as one run of corners, and the lanes that hold a max are ignored.
template <bool upright, std::size_t D, class T>
std::size_t list_outer_in(std::span<const Box<D, T>> boxes, const InnerCell<D, T> inner,
                          std::uint32_t* outer) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag<T>()), batch = 32;  // boxes, whose corners fill a word
  constexpr std::uint64_t min_corners = 0x5555'5555'5555'5555;
  std::size_t count = 0;
  std::uint32_t first = 0;
  for (; first + batch < boxes.size(); first += batch) {
    prefetch_stream(&boxes[first], batch);
    const auto* const numbers = reinterpret_cast<const T*>(&boxes[first]);
    std::uint64_t inside = 0;
    for (std::size_t corner = 0; corner < 2 * batch; corner += lanes)
      inside |= std::uint64_t{inside_bits<upright>(numbers + corner * D, inner)} << corner;
    for (std::uint64_t bits = ~inside & min_corners; bits != 0; bits &= bits - 1)
      outer[count++] = first + static_cast<std::uint32_t>(std::countr_zero(bits)) / 2;
  }
  for (; first < boxes.size(); ++first) outer[count++] = first;
  return count;
}

template <std::size_t D, class T>
std::size_t list_outer(std::span<const Box<D, T>> boxes, const InnerCell<D, T>& inner, std::uint32_t* outer) {
  bool upright = true;
  for (std::size_t k = 0; k < D; ++k)
    for (std::size_t d = 0; d < D; ++d) upright &= d == k || inner.duals[k][d] == 0;
  return upright ? list_outer_in<true>(boxes, inner, outer) : list_outer_in<false>(boxes, inner, outer);
}

/// Pairs are read as they lie, two lanes each, and both lanes of a pair get its verdict.
std::size_t split_at(std::span<const Pair> pairs, Pair end, Pair* below, Pair* rest) {
  std::size_t count = 0, i = 0;
#if HWY_TARGET != HWY_SCALAR
  constexpr std::size_t step = int_lanes / 2;
  const Ints ends =
      hn::OddEven(splat(static_cast<std::int32_t>(end.b)), splat(static_cast<std::int32_t>(end.a)));
  for (; i + step <= pairs.size(); i += step) {
    const Ints indices = load(reinterpret_cast<const std::int32_t*>(&pairs[i])),
               excess = hn::Sub(indices, ends);
    const auto is_below = hn::Lt(hn::Max(excess, hn::Shuffle2301(excess)), splat(0));
    append_chosen(indices, hn::Not(is_below), reinterpret_cast<std::int32_t*>(rest + i - count));
    count += append_chosen(indices, is_below, reinterpret_cast<std::int32_t*>(below + count)) / 2;
  }
#endif
  for (; i < pairs.size(); ++i) {
    below[count] = pairs[i];
    rest[i - count] = pairs[i];
    count += pairs[i].a < end.a && pairs[i].b < end.b;
  }
  return count;
}

/// How a vector's worth of pairs is spread over the `fields` vectors that hold their ImagePairs.
template <std::size_t fields>
struct Spread {
  using Lanes = std::array<std::int32_t, int_lanes>;

  std::array<std::size_t, fields> first{};  ///< Where each vector's indices begin among those of the pairs.
  std::array<Lanes, fields> sources{};      ///< Counted from there.
  std::array<Lanes, fields> kept{};         ///< All ones for an index, and 0 for a shift.

  constexpr Spread() {
    for (std::size_t place = 0, indices = 0; place < fields * int_lanes; ++place) {
      const std::size_t vector = place / int_lanes, lane = place % int_lanes;
      if (lane == 0) first[vector] = indices;
      if (place % fields >= 2) continue;
      sources[vector][lane] = static_cast<std::int32_t>(indices++ - first[vector]);
      kept[vector][lane] = -1;
    }
  }
};

template <std::size_t D>
HWY_INLINE void spread_pairs(std::span<const Pair> pairs, ImagePair<D>* to) {
  constexpr std::size_t fields = 2 + D;
  static_assert(sizeof(ImagePair<D>) == fields * sizeof(std::int32_t));
  static constexpr Spread<fields> spread;
  std::size_t i = 0;
  for (; i + 2 * int_lanes <= pairs.size(); i += int_lanes) {  // the loads run into the next turn's pairs
    prefetch_stream(to + i, int_lanes);
    for (std::size_t v = 0; v < fields; ++v) {
      const Ints indices = load(reinterpret_cast<const std::int32_t*>(&pairs[i]) + spread.first[v]);
      const Ints placed =
          hn::TableLookupLanes(indices, hn::SetTableIndices(IntTag(), spread.sources[v].data()));
      store(hn::And(placed, load(spread.kept[v].data())),
            reinterpret_cast<std::int32_t*>(to + i) + v * int_lanes);
    }
  }
  for (; i < pairs.size(); ++i) to[i] = {pairs[i].a, pairs[i].b, {}};
}

void spread_in_2d(std::span<const Pair> pairs, ImagePair<2>* to) { spread_pairs(pairs, to); }
void spread_in_3d(std::span<const Pair> pairs, ImagePair<3>* to) { spread_pairs(pairs, to); }

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
std::size_t list_outer_boxes(std::span<const Box<D, T>> boxes, const InnerCell<D, T>& inner,
                             std::uint32_t* outer) {
  return ABUT_DISPATCH(list_outer, <D, T>)(boxes, inner, outer);
}

std::size_t split_pairs(std::span<const Pair> pairs, Pair end, Pair* below, Pair* rest) {
  return ABUT_DISPATCH(split_at)(pairs, end, below, rest);
}

void write_unshifted(std::span<const Pair> pairs, ImagePair<2>* to) {
  ABUT_DISPATCH(spread_in_2d)(pairs, to);
}

void write_unshifted(std::span<const Pair> pairs, ImagePair<3>* to) {
  ABUT_DISPATCH(spread_in_3d)(pairs, to);
}

ABUT_INSTANTIATE_FUNCTION(list_outer_boxes);

}  // namespace abut::detail
#endif
