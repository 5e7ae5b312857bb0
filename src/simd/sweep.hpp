// The sweep of one tile: each box is tested against the run of boxes that begin within it on one axis.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/pair.hpp>

#include "simd/coarse.hpp"
#include "support/pair_output.hpp"

namespace abut::detail {

/// Where a tile lies, and how its boxes are sorted: by the bucket of their min on the sweep axis.
/// Bucket 0 holds the boxes that began before the tile.
struct TileFrame {
  std::size_t dimensions, sweep_axis;
  std::array<std::int32_t, 3> start;  // the first step on each axis
  std::int32_t last;                  // the last step on the sweep axis
  int bucket_shift;

  [[nodiscard]] std::int32_t bucket_origin() const { return start[sweep_axis] - (1 << bucket_shift); }
  [[nodiscard]] std::int32_t bucket(std::int32_t step) const {
    return std::max(step - bucket_origin(), 0) >> bucket_shift;
  }
};

/// One set's boxes in a tile, sorted, one array for each field.
struct SweepList {
  static constexpr std::size_t padding = 48;  // the items that each array has beyond `size`

  std::size_t size;
  const std::int32_t* bucket_start;  // each bucket's first position, and then `size`

  // Pairs of signed 16-bit numbers, made so that a.reach - b.front is (a.max - b.min, b.max - a.min).
  std::array<std::int32_t*, 3> front, reach;
  std::int32_t* id;
  /// For each axis but the sweep's, a sign bit that says "began before this tile". Two boxes that share
  /// one have met in an earlier tile.
  std::int32_t* earlier;
  /// The positions, in the list that this one is swept against, that each box is to be tested with.
  std::int32_t *window_begin, *window_end;
};

/// Who sweeps whom. With two sets, a pair that begins in one bucket is the first set's to find.
enum class Role { alone, first_set, second_set };

/// Fills the arrays of `list` from its sorted boxes, which are padded as they are. Returns the total length
/// of the windows, which are into the list that has `other_bucket_start`.
std::uint64_t unpack(const CoarseBox* sorted, const TileFrame& frame, Role role,
                     const std::int32_t* other_bucket_start, const SweepList& list);

/// Checks the pairs at the given ascending positions on their true coordinates, and drops those that are
/// apart. Returns how many pairs remain.
using SettleTies = FunctionRef<std::size_t(std::span<Pair>, std::span<const std::int32_t>)>;

void sweep(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns,
           SettleTies settle_ties, PairOutput& output);

}  // namespace abut::detail
