// Coarse boxes: each bound is quantised to a *tick*, a number of 16 bits, whatever the scalar type.
//
// Quantising never reverses two numbers, so boxes that are apart when coarse are apart, and boxes that
// overlap by a tick or more when coarse do overlap. Only a tie needs the true coordinates.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/shapes.hpp>

namespace abut::detail {

inline constexpr int tick_bits = 16;
inline constexpr std::int32_t ticks = 1 << tick_bits;
/// The min of a box that began before the region being searched.
inline constexpr std::int32_t earlier_tick = 1;
/// Other bounds are clamped to these. The tick after the last is left for padding, which meets nothing.
inline constexpr std::int32_t first_tick = 2, last_tick = ticks - 2;

/// A box along one axis: its min in the low 16 bits and its max in the high 16.
using Interval = std::int32_t;

constexpr std::int32_t low(Interval interval) { return interval & 0xFFFF; }
constexpr std::int32_t high(Interval interval) { return interval >> 16 & 0xFFFF; }

/// A tick less half their range, since processors compare signed numbers best.
constexpr std::int16_t signed_tick(std::int32_t tick) { return static_cast<std::int16_t>(tick - ticks / 2); }

struct alignas(16) CoarseBox {
  std::array<Interval, 3> along;  // the third is unused in 2D
  std::int32_t id;
};

inline constexpr std::size_t boxes_per_line = 64 / sizeof(CoarseBox);  // of the cache

/// A list of coarse boxes, in pieces. Each may be read up to 16 boxes past its end.
using Run = std::span<const CoarseBox>;
using Runs = std::span<const Run>;

/// A coordinate's tick is (x - origin) * scale, clamped and rounded down. Both are finite; scale is positive.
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

/// How many of the pairs (i, j) have mins[i] > maxes[j]. Both sizes are multiples of 16, up to a Block's.
int count_apart(std::span<const std::int16_t> mins, std::span<const std::int16_t> maxes);

/// Cuts each axis into bands of equal width. A tile is one band of every axis.
struct Grid {
  /// Filling more tiles at once would miss the caches at every box.
  static constexpr std::int32_t max_tiles = 4096;

  std::array<std::int32_t, 3> bands{1, 1, 1};

  [[nodiscard]] std::int32_t tiles() const { return bands[0] * bands[1] * bands[2]; }
  [[nodiscard]] std::int32_t stride(std::size_t axis) const {
    return axis == 0 ? 1 : axis == 1 ? bands[0] : bands[0] * bands[1];
  }
  [[nodiscard]] std::int32_t band_of_tick(std::size_t axis, std::int32_t tick) const {
    return tick * bands[axis] / ticks;
  }
  [[nodiscard]] std::int32_t band_of_tile(std::size_t axis, std::int32_t tile) const {
    return tile / stride(axis) % bands[axis];
  }
  /// A box whose min is below this tick began in an earlier band, or before the region.
  [[nodiscard]] std::int32_t band_start(std::size_t axis, std::int32_t band) const {
    return band == 0 ? first_tick : (band * ticks + bands[axis] - 1) / bands[axis];
  }
};

/// For each axis, the ticks by which a box of the large set of a join may run past the cell of its min
/// corner.
using Reach = std::array<std::int32_t, 3>;

/// Which tiles the boxes of a block go to.
struct Placements {
  /// A box that crosses more band edges than this is `large`. The others cover at most 3 * 3 * 2 tiles.
  static constexpr std::int32_t max_crossings = 5;
  static constexpr std::size_t capacity = Block::capacity * 18 + 16;

  /// From its low bits up, a place holds a position in `boxes`, three counts of band edges, and a tile.
  static constexpr int position_bits = 8, crossing_bits = 3, tile_shift = position_bits + 3 * crossing_bits;

  alignas(64) std::array<CoarseBox, Block::capacity> boxes;
  alignas(64) std::array<std::int32_t, capacity> places;
  std::array<std::int32_t, Block::capacity + 16> large;  // positions in `boxes`; these have no places
  std::size_t place_count, large_count;
};

/// Lists a place for each box and each tile that it covers, except for the large boxes.
void place(const Block& block, const Grid& grid, Placements& placements);

}  // namespace abut::detail
