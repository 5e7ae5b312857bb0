// A tile's boxes, sorted and laid out for the sweep.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "automatic/coarse.hpp"
#include "search/lookup.hpp"
#include "search/role.hpp"

namespace abut::detail {

/// Where a tile lies, and how its boxes are sorted: by the bucket of their min on the sweep axis.
/// Bucket 0 holds the boxes that began before the tile.
struct TileFrame {
  std::size_t dimensions, sweep_axis;
  std::array<std::int32_t, 3> start;  // the first step on each axis
  std::int32_t last;                  // the last step on the sweep axis
  int bucket_shift;
  std::array<int, 3> cross_shift;  // 1 where the tile is wider than 2^15 steps, else 0

  [[nodiscard]] std::int32_t bucket_origin() const { return start[sweep_axis] - (1 << bucket_shift); }
  [[nodiscard]] std::size_t buckets() const {
    return static_cast<std::size_t>((last - bucket_origin()) >> bucket_shift) + 1;
  }
};

/// One set's boxes in a tile, sorted, one array for each field.
struct SweepList {
  static constexpr std::size_t padding = 64;  // the items that each array has beyond `size`
  /// Two boxes that both have this min, on any cross axis, have met in an earlier tile.
  static constexpr std::int16_t earlier = -0x8000;

  /// With padding, and an odd number of cache lines, so that arrays in a row do not compete for cache sets.
  static std::size_t array_length(std::size_t size) { return ((size + padding + 31) / 32 | 1) * 32; }

  std::size_t size;
  std::int32_t* bucket_start;  // each bucket's first position, and then `size`

  /// The sweep axis is first, in signed steps. The others are the cross axes. They count from the tile's
  /// start, in 15 bits, and a box that began before that has `earlier` for its min.
  std::array<std::int16_t*, 3> min, max;
  std::int32_t* id;
  /// The positions, in the list that this one is swept against, that each box is to be tested with.
  std::int32_t *window_begin, *window_end;
  std::uint64_t tests;  ///< the total length of the windows
};

/// Puts pointers to the `list.size` boxes of `runs` in order in `sorted`, which is padded as the list is, and
/// fills in `list.bucket_start`, which has room for `frame.buckets() + 1` numbers. Meanwhile it has the
/// `next` tile's runs fetched, and the items of `lookup` that go with this one's boxes.
void sort_by_bucket(Runs runs, Runs next, const TileFrame& frame, const SweepList& list, Lookup lookup,
                    const CoarseBox** sorted);

/// Fills in the rest of `list`. Its windows are into the list that has `other_bucket_start`.
/// With two sets, a pair that begins in one bucket is in the first set's window.
void unpack(const CoarseBox* const* sorted, const TileFrame& frame, Role role,
            const std::int32_t* other_bucket_start, SweepList& list);

/// For a tile that is to be a region instead: writes Members::ids and Members::earlier, padded as a list is.
void list_members(Runs runs, const TileFrame& frame, std::int32_t* ids, std::uint8_t* earlier);

}  // namespace abut::detail
