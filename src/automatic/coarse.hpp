// Coarse boxes: 16 bits a bound, whatever the scalar type.
//
// Quantising never reverses two numbers, so boxes that are apart when coarse are apart, and boxes that
// overlap by a step or more when coarse do overlap. Only a tie needs the true coordinates.
#pragma once

#include <hwy/cache_control.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/shapes.hpp>

namespace abut::detail {

/// Bounds fall in [first_step, last_step]. The step beyond each end is left for values that meet nothing.
inline constexpr int step_bits = 16;
inline constexpr std::int32_t steps = 1 << step_bits, first_step = 2, last_step = steps - 2;
/// The min of a box that began before the region being searched.
inline constexpr std::int32_t earlier_step = 1;

/// A box along one axis: its min in the low 16 bits and its max in the high 16.
using Interval = std::int32_t;

constexpr std::int32_t low(Interval interval) { return interval & 0xFFFF; }
constexpr std::int32_t high(Interval interval) { return interval >> 16 & 0xFFFF; }

/// A step less half their range, since processors compare signed numbers best.
constexpr std::int16_t signed_step(std::int32_t step) { return static_cast<std::int16_t>(step - steps / 2); }

struct alignas(16) CoarseBox {
  std::array<Interval, 3> along;  // the third is unused in 2D
  std::int32_t id;
};

/// A list of coarse boxes, in pieces. Each may be read up to a whole vector past its end.
using Run = std::span<const CoarseBox>;
using Runs = std::span<const Run>;

/// Call before reading run `i`: the runs are too short for the processor to see where the reading is going.
inline void prefetch_ahead(Runs runs, std::size_t i) {
  for (std::size_t next = i == 0 ? 0 : i + 1; next <= i + 1 && next < runs.size(); ++next)
    for (std::size_t k = 0; k < runs[next].size(); k += 64 / sizeof(CoarseBox)) hwy::Prefetch(&runs[next][k]);
}

/// A coordinate's step is (x - origin) * scale, clamped and rounded down. Both are finite; scale is positive.
template <std::size_t D, class T>
struct Quantizer {
  std::array<T, D> origin, scale;
};

/// Coarse boxes, few enough to stay in the fastest cache between one pass and the next.
struct Block {
  static constexpr std::size_t capacity = 256;

  alignas(64) std::array<std::array<Interval, capacity>, 3> along;
  alignas(64) std::array<std::int32_t, capacity> id;
  std::size_t size;
};

/// Fills the intervals of `block` from `block.size` boxes.
template <std::size_t D, class T>
void quantize(const Box<D, T>* boxes, const Quantizer<D, T>& quantizer, Block& block);

/// Cuts each axis into bands of equal width. A tile is one band of every axis.
struct Grid {
  static constexpr std::int32_t most_tiles = 4096;

  std::array<std::int32_t, 3> bands{1, 1, 1};

  [[nodiscard]] std::int32_t tiles() const { return bands[0] * bands[1] * bands[2]; }
  [[nodiscard]] std::int32_t stride(std::size_t axis) const {
    return axis == 0 ? 1 : axis == 1 ? bands[0] : bands[0] * bands[1];
  }
  [[nodiscard]] std::int32_t band_of_step(std::size_t axis, std::int32_t step) const {
    return step * bands[axis] / steps;
  }
  [[nodiscard]] std::int32_t band_of_tile(std::size_t axis, std::int32_t tile) const {
    return tile / stride(axis) % bands[axis];
  }
  /// A box whose min is below this step began in an earlier band, or before the region.
  [[nodiscard]] std::int32_t band_start(std::size_t axis, std::int32_t band) const {
    return band == 0 ? first_step : (band * steps + bands[axis] - 1) / bands[axis];
  }
};

/// Which tiles the boxes of a block go to.
struct Placements {
  /// A box that crosses more band edges than this is `large`. The others cover at most 3 * 3 * 2 tiles.
  static constexpr std::int32_t most_crossings = 5;
  static constexpr std::size_t capacity = Block::capacity * 18 + 16;

  /// From its low bits up, a place holds a position in `boxes`, three counts of band edges, and a tile.
  static constexpr int position_bits = 8, crossing_bits = 3, tile_shift = position_bits + 3 * crossing_bits;

  alignas(64) std::array<CoarseBox, Block::capacity> boxes;
  alignas(64) std::array<std::int32_t, capacity> places;
  std::array<std::int32_t, Block::capacity + 16> large;  // positions in `boxes`; these have no places
  std::size_t place_count, large_count;
};

void place(const Block& block, const Grid& grid, Placements& placements);

}  // namespace abut::detail
