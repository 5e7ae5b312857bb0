#include "simd/coarse.hpp"

#include <algorithm>

#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/coarse.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t run_length = 16;  // boxes; their 32 bounds on an axis fill whole vectors of any width

template <class T>
HWY_INLINE void store_steps(hn::Vec<Tag<T>> bounds, T origin, T scale, std::uint16_t* to) {
  const Tag<T> tag;
  const hn::Rebind<std::int32_t, Tag<T>> int_tag;
  const hn::Rebind<std::uint16_t, Tag<T>> step_tag;
  const auto scaled = hn::Mul(hn::Sub(bounds, hn::Set(tag, origin)), hn::Set(tag, scale));
  const auto clamped = hn::Min(hn::Max(scaled, hn::Set(tag, first_step)), hn::Set(tag, last_step));
  if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(hn::DemoteTo(step_tag, hn::ConvertTo(int_tag, clamped)), step_tag, to);
  } else {
    hn::StoreU(hn::DemoteTo(step_tag, hn::DemoteTo(int_tag, clamped)), step_tag, to);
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
      store_steps(bounds[d], quantizer.origin[d], quantizer.scale[d],
                  reinterpret_cast<std::uint16_t*>(&block.along[d][position]) + i);
  }
}

template <std::size_t D, class T>
void quantize(const Box<D, T>* boxes, Quantizer<D, T> quantizer, Block& block) {
  const std::size_t size = block.size, whole = size / run_length * run_length;
  for (std::size_t i = 0; i < whole; i += run_length) quantize_run(boxes + i, quantizer, block, i);
  if (whole == size) return;
  std::array<Box<D, T>, run_length> padded{};
  std::copy(boxes + whole, boxes + size, padded.begin());
  quantize_run(padded.data(), quantizer, block, whole);
}

ABUT_KERNEL_TABLE(quantize)

constexpr int crossing_bits = 10;  // a box's counts of band edges on the three axes share one word

/// Places each box in the tile of its min corner, and notes how many band edges it crosses.
void place_corners(const Block& block, const Grid grid, Placements& out) {
  const IntTag tag;
  const std::size_t size = block.size;
  std::size_t placed = 0, large = 0;
  for (std::size_t i = 0; i < size; i += int_lanes) {
    const Ints position = hn::Iota(tag, static_cast<std::int32_t>(i));
    Ints place = position, crossings = splat(0), total = splat(0);
    for (std::size_t d = 0; d < 3; ++d) {
      if (grid.bands[d] == 1) continue;
      const Ints interval = load(&block.along[d][i]);
      const Ints first = high_half(hn::Mul(low_half(interval), splat(grid.bands[d])));
      const Ints crossed = hn::Sub(high_half(hn::Mul(high_half(interval), splat(grid.bands[d]))), first);
      place = hn::Add(place, hn::Mul(first, splat(grid.stride(d) * std::int32_t{Block::capacity})));
      crossings = hn::Or(crossings, hn::ShiftLeftSame(crossed, static_cast<int>(d) * crossing_bits));
      total = hn::Add(total, crossed);
    }
    hn::StoreInterleaved4(load(&block.along[0][i]), load(&block.along[1][i]), load(&block.along[2][i]),
                          load(&block.id[i]), tag, reinterpret_cast<std::int32_t*>(&out.boxes[i]));

    const auto real = hn::Lt(position, splat(static_cast<std::int32_t>(size)));
    const auto is_large = hn::And(real, hn::Gt(total, splat(Placements::most_crossings)));
    const auto is_small = hn::AndNot(is_large, real);
    large += append_chosen(position, is_large, &out.large[large]);
    append_chosen(crossings, is_small, &out.crossings[placed]);
    placed += append_chosen(place, is_small, &out.places[placed]);
  }
  out.place_count = placed;
  out.large_count = large;
}

/// Copies each placement that has an edge left to cross into the next band, then does so with the copies.
/// A loop over each box's own bands would mispredict its length for one box in three.
void spread_along(std::size_t axis, const Grid& grid, Placements& out) {
  const IntTag tag;
  const std::int32_t one_edge = 1 << (axis * crossing_bits);
  const Ints edges = splat(one_edge * Grid::most_bands);
  const Ints next_band = splat(grid.stride(axis) * std::int32_t{Block::capacity});
  std::size_t count = out.place_count;
  for (std::size_t begin = 0, end = count; begin < end; begin = end, end = count) {
    for (std::size_t i = begin; i < end; i += int_lanes) {
      const Ints crossings = load(&out.crossings[i]), places = load(&out.places[i]);
      const auto real = hn::Lt(hn::Iota(tag, 0), splat(static_cast<std::int32_t>(end - i)));
      const auto goes_on = hn::And(real, hn::Gt(hn::And(crossings, edges), splat(0)));
      append_chosen(hn::Sub(crossings, splat(one_edge)), goes_on, &out.crossings[count]);
      count += append_chosen(hn::Add(places, next_band), goes_on, &out.places[count]);
    }
  }
  out.place_count = count;
}

void place_block(const Block& block, const Grid& grid, Placements& out) {
  place_corners(block, grid, out);
  for (std::size_t axis = 0; axis < 3; ++axis)
    if (grid.bands[axis] > 1) spread_along(axis, grid, out);
}

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(quantize_table);
HWY_EXPORT(place_block);

template <std::size_t D, class T>
void quantize(const Box<D, T>* boxes, const Quantizer<D, T>& quantizer, Block& block) {
  ABUT_DISPATCH(quantize, D, T)(boxes, quantizer, block);
}

void place(const Block& block, const Grid& grid, Placements& placements) {
  HWY_DYNAMIC_DISPATCH(place_block)(block, grid, placements);
}

#define ABUT_INSTANTIATE(D, T) template void quantize(const Box<D, T>*, const Quantizer<D, T>&, Block&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
