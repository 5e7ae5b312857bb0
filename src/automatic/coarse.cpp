#include "automatic/coarse.hpp"

#include <algorithm>
#include <numeric>

#include "support/assert.hpp"
#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "automatic/coarse.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

constexpr std::size_t run_length = 16;  // boxes; their 32 bounds on an axis fill whole vectors of any width

/// For each lane: tick = int(clamp((bound - origin) * scale, first_tick, last_tick)).
template <class T>
HWY_INLINE void store_ticks(hn::Vec<Tag<T>> bounds, T origin, T scale, std::uint16_t* to) {
  const Tag<T> tag;
  const hn::Rebind<std::int32_t, Tag<T>> int_tag;
  const hn::Rebind<std::uint16_t, Tag<T>> tick_tag;
  const auto scaled = hn::Mul(hn::Sub(bounds, hn::Set(tag, origin)), hn::Set(tag, scale));
  const auto clamped = hn::Min(hn::Max(scaled, hn::Set(tag, first_tick)), hn::Set(tag, last_tick));
  if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(hn::DemoteTo(tick_tag, hn::ConvertTo(int_tag, clamped)), tick_tag, to);
  } else {
    hn::StoreU(hn::DemoteTo(tick_tag, hn::DemoteTo(int_tag, clamped)), tick_tag, to);
  }
}

/// Every Dth number of an array of boxes is min, max, min, max... of one axis: the layout of an Interval.
template <std::size_t D, class T>
HWY_INLINE void quantize_run(const Box<D, T>* boxes, const Quantizer<D, T>& quantizer, Block& block,
                             std::size_t position) {
  const Tag<T> tag;
  const auto* const numbers = reinterpret_cast<const T*>(boxes);
  for (std::size_t i = 0; i < 2 * run_length; i += hn::MaxLanes(tag)) {
    hn::Vec<Tag<T>> bounds[3];
    if constexpr (D == 2) {
      hn::LoadInterleaved2(tag, numbers + D * i, bounds[0], bounds[1]);
    } else {
      hn::LoadInterleaved3(tag, numbers + D * i, bounds[0], bounds[1], bounds[2]);
    }
    for (std::size_t d = 0; d < D; ++d)
      store_ticks(bounds[d], quantizer.origin[d], quantizer.scale[d],
                  reinterpret_cast<std::uint16_t*>(&block.along[d][position]) + i);
  }
}

template <std::size_t D, class T>
void quantize(const Box<D, T>* boxes, Quantizer<D, T> quantizer, Block& block) {
  const std::size_t size = block.size, whole = size / run_length * run_length;
  for (std::size_t i = 0; i < whole; i += run_length) {
    prefetch_stream(boxes + i, run_length);
    quantize_run(boxes + i, quantizer, block, i);
  }
  if (whole == size) return;
  std::array<Box<D, T>, run_length> padded{};
  std::copy(boxes + whole, boxes + size, padded.begin());
  quantize_run(padded.data(), quantizer, block, whole);
}

int count_min_above_max(std::span<const std::int16_t> mins, std::span<const std::int16_t> maxes) {
  const Tag<std::int16_t> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  int total = 0;
  for (std::size_t j = 0; j < maxes.size(); j += lanes) {
    const auto max = hn::LoadU(tag, &maxes[j]);
    auto counts = hn::Zero(tag);
    for (std::size_t i = 0; i < mins.size(); i += 4)
      for (std::size_t k = 0; k < 4; ++k)
        counts = hn::Sub(counts, hn::VecFromMask(tag, hn::Gt(hn::Set(tag, mins[i + k]), max)));
    std::array<std::int16_t, lanes> each;
    hn::StoreU(counts, tag, each.data());
    total = std::accumulate(each.begin(), each.end(), total);
  }
  return total;
}

/// What to add to a place for one more band edge to cross, and to move it one band on.
std::int32_t one_crossing(std::size_t axis) {
  return 1 << (Placements::position_bits + axis * Placements::crossing_bits);
}
std::int32_t one_band(const Grid& grid, std::size_t axis) {
  return grid.stride(axis) << Placements::tile_shift;
}

/// Places each box in the tile of its min corner, and notes how many band edges it crosses: on each axis,
/// first = band_of_tick(min) and crossed = band_of_tick(max) - first.
void place_corners(const Block& block, const Grid grid, Placements& out) {
  const std::size_t size = block.size;
  std::size_t placed = 0, large = 0;
  for (std::size_t i = 0; i < size; i += int_lanes) {
    Ints place = positions(i), crossings = splat(0);
    for (std::size_t d = 0; d < 3; ++d) {
      if (grid.bands[d] == 1) continue;
      const Ints interval = load(&block.along[d][i]), bands = splat(grid.bands[d]);
      const Ints first = high_half(hn::Mul(low_half(interval), bands));
      const Ints crossed = hn::Sub(high_half(hn::Mul(high_half(interval), bands)), first);
      place = hn::Add(
          place, hn::Add(hn::Mul(first, splat(one_band(grid, d))), hn::Mul(crossed, splat(one_crossing(d)))));
      crossings = hn::Add(crossings, crossed);
    }
    hn::StoreInterleaved4(load(&block.along[0][i]), load(&block.along[1][i]), load(&block.along[2][i]),
                          load(&block.id[i]), IntTag(), reinterpret_cast<std::int32_t*>(&out.boxes[i]));

    const auto real = lanes_below(i, size);
    const auto is_large = hn::And(real, hn::Gt(crossings, splat(Placements::max_crossings)));
    if (!hn::AllFalse(IntTag(), is_large)) large += append_chosen(positions(i), is_large, &out.large[large]);
    placed += append_chosen(place, hn::AndNot(is_large, real), &out.places[placed]);
  }
  out.place_count = placed;
  out.large_count = large;
}

/// Copies each place that has an edge left to cross into the next band, then does so with the copies.
/// A loop over each box's own bands would mispredict its length for up to one box in three.
void spread_along(std::size_t axis, const Grid& grid, Placements& out) {
  const Ints edges_left = splat(one_crossing(axis) * ((1 << Placements::crossing_bits) - 1));
  const Ints cross = splat(one_band(grid, axis) - one_crossing(axis));
  std::size_t count = out.place_count;
  for (std::size_t begin = 0, end = count; begin < end; begin = end, end = count) {
    for (std::size_t i = begin; i < end; i += int_lanes) {
      const Ints places = load(&out.places[i]);
      const auto goes_on = hn::And(lanes_below(i, end), hn::Gt(hn::And(places, edges_left), splat(0)));
      count += append_chosen(hn::Add(places, cross), goes_on, &out.places[count]);
    }
  }
  out.place_count = count;
}

void place_block(const Block& block, const Grid& grid, Placements& out) {
  place_corners(block, grid, out);
  for (std::size_t axis = 0; axis < 3; ++axis)
    if (grid.bands[axis] > 1) spread_along(axis, grid, out);
  ABUT_ASSERT(out.place_count + int_lanes <= Placements::capacity);
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
void quantize(const Box<D, T>* boxes, const Quantizer<D, T>& quantizer, Block& block) {
  ABUT_ASSERT(block.size <= Block::capacity);
  ABUT_DISPATCH(quantize, <D, T>)(boxes, quantizer, block);
}

int count_apart(std::span<const std::int16_t> mins, std::span<const std::int16_t> maxes) {
  ABUT_ASSERT(mins.size() % 16 == 0 && maxes.size() % 16 == 0 && mins.size() <= Block::capacity);
  return ABUT_DISPATCH(count_min_above_max)(mins, maxes);
}

void place(const Block& block, const Grid& grid, Placements& placements) {
  ABUT_ASSERT(grid.tiles() <= Grid::max_tiles);
  ABUT_DISPATCH(place_block)(block, grid, placements);
}

ABUT_INSTANTIATE_FUNCTION(quantize);

}  // namespace abut::detail
#endif
