#include "automatic/tile_sweeper.hpp"

#include <algorithm>

#include "support/assert.hpp"
#include "support/prefetch.hpp"
#include "support/sort.hpp"

#define HWY_TARGET_INCLUDE "automatic/tile_sweeper.cpp"
#include "simd/kernel.hpp"

#include "automatic/coarse-inl.hpp"

ABUT_KERNELS_BEGIN

/// max(tick - bucket_origin, 0) >> bucket_shift
HWY_INLINE Ints bucket_of(Ints tick, const TileFrame& frame) {
  return hn::ShiftRightSame(hn::Max(hn::Sub(tick, splat(frame.bucket_origin())), splat(0)),
                            frame.bucket_shift);
}

/// Puts pointers to the boxes of `runs` in order in `sorted`, and fills in `list.bucket_start`.
///
/// Meanwhile it has the `next` tile fetched, and the shapes that the exact test will read. Fetches that are
/// spread out like this are under way during the work, where a burst of them would stall it.
void sort_by_bucket(Runs runs, Runs next, const ReadAhead shapes, const TileFrame frame,
                    const SweepList& list, const CoarseBox** sorted) {
  std::int32_t* const keys = list.window_begin;  // free until the list is unpacked
  const auto for_each_box = [&](std::size_t pass, auto visit) HWY_ATTR {
    const std::int32_t* key = keys;
    for (std::size_t r = 0; r < runs.size(); ++r) {
      const Run run = runs[r];
      const CoarseBox* const ahead = pass == 1 && r < next.size() ? next[r].data() : nullptr;
      std::size_t i = 0;
      for (; i + boxes_per_line <= run.size(); i += boxes_per_line) {
        if (ahead) prefetch(ahead + i);
        for (std::size_t k = pass; k < boxes_per_line && shapes.items; k += 2)  // half in each pass
          prefetch(shapes.items + static_cast<std::size_t>(run[i + k].id) * shapes.item_size);
        for (std::size_t k = 0; k < boxes_per_line; ++k) visit(key[i + k], run[i + k]);
      }
      for (; i < run.size(); ++i) visit(key[i], run[i]);
      key += run.size();
    }
  };

  std::size_t size = 0;
  for (const Run run : runs) {
    for (std::size_t i = 0; i < run.size(); i += int_lanes) {
      Ints interval, unused[3];  // every fourth number, from the sweep axis on
      hn::LoadInterleaved4(IntTag(), &run[i].along[frame.sweep_axis], interval, unused[0], unused[1],
                           unused[2]);
      store(bucket_of(low_half(interval), frame), keys + size + i);
    }
    size += run.size();
  }
  ABUT_ASSERT(size == list.size);

  const CountingSort sort(list.bucket_start, frame.buckets());
  for_each_box(0, [&](std::int32_t key, const CoarseBox& /*box*/) HWY_ATTR { sort.count(key); });
  sort.finish_counting();
  for_each_box(1, [&](std::int32_t key, const CoarseBox& box) HWY_ATTR { sorted[sort.place(key)] = &box; });
  std::fill_n(sorted + size, int_lanes, sorted[0]);
}

/// A box's window ends with the bucket of its max. It begins after the box itself; or, for two sets, with the
/// bucket of its min in the first set, and after that bucket in the second.
void find_windows(const TileFrame frame, Role role, const std::int32_t* bucket_start, SweepList& result) {
  const SweepList list = result;  // a copy, which the compiler knows that no store below can change
  const auto tick = [](const std::int16_t* at) HWY_ATTR {
    return hn::Add(hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<std::int16_t, IntTag>(), at)),
                   splat(ticks / 2));
  };
  const Ints first_own = splat(bucket_start[1]);  // two boxes of bucket 0 have met in an earlier tile
  for (std::size_t i = 0; i < list.size; i += int_lanes) {
    const Ints last_bucket = bucket_of(hn::Min(tick(list.max[0] + i), splat(frame.last)), frame);
    store(hn::GatherIndex(IntTag(), bucket_start + 1, last_bucket), list.window_end + i);
    const Ints begin = role == Role::alone
                           ? positions(i + 1)
                           : hn::GatherIndex(IntTag(), bucket_start + (role == Role::second_set),
                                             bucket_of(tick(list.min[0] + i), frame));
    store(hn::Max(begin, first_own), list.window_begin + i);
  }
  std::uint64_t tests = 0;
  for (std::size_t i = 0; i < list.size; ++i)
    tests += static_cast<std::uint32_t>(list.window_end[i] - list.window_begin[i]);
  result.tests = tests;
}

/// Writes each field of the sorted boxes to an array of its own.
template <std::size_t D, std::size_t sweep_axis>
void unpack_in(const CoarseBox* const* sorted, const TileFrame frame, const SweepList list) {
  for (std::size_t i = 0; i < list.size; i += int_lanes) {
    const Unpacked boxes([&](std::size_t k) HWY_ATTR { return sorted[i + k]; });
    store(boxes.id, list.id + i);
    store_sweep_bounds(boxes.along[sweep_axis], list.min[0] + i, list.max[0] + i);
    for (std::size_t k = 1; k < D; ++k) {
      const std::size_t axis = (sweep_axis + k) % D;
      store_cross_bounds(boxes.along[axis], frame.start[axis], frame.cross_shift[axis], list.min[k] + i,
                         list.max[k] + i);
    }
  }
}

/// Fills in the rest of `list`. Its windows are into the list that has `bucket_start`.
void unpack_list(const CoarseBox* const* sorted, const TileFrame& frame, Role role,
                 const std::int32_t* bucket_start, SweepList& list) {
  constexpr std::array in_2d = {unpack_in<2, 0>, unpack_in<2, 1>};
  constexpr std::array in_3d = {unpack_in<3, 0>, unpack_in<3, 1>, unpack_in<3, 2>};
  (frame.dimensions == 2 ? in_2d[frame.sweep_axis] : in_3d[frame.sweep_axis])(sorted, frame, list);
  find_windows(frame, role, bucket_start, list);
  list.pad();  // last, since the padding lies beyond the tile and so in no bucket
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

std::uint64_t TileSweeper::load(std::span<const TileBins> bins, std::size_t tile, const TileFrame& frame,
                                const std::array<ReadAhead, 2>& read_ahead) {
  sets_ = bins.size();
  dimensions_ = frame.dimensions;
  for (std::size_t set = 0; set < sets_; ++set) {
    auto& [sorted, bucket_starts, windows, store, list] = sides_[set];
    store.make_room(bins[set].size(tile), list);
    const std::size_t length = SweepList::array_length(list.size);
    list.bucket_start = bucket_starts.reserve(frame.buckets() + 1);
    list.window_begin = windows.reserve(2 * length);
    list.window_end = list.window_begin + length;
    const Runs next = tile + 1 < bins[set].tiles() ? bins[set].runs(tile + 1, next_runs_) : Runs();
    ABUT_DISPATCH(sort_by_bucket)(bins[set].runs(tile, runs_), next, read_ahead[set], frame, list,
                                  sorted.reserve(length));
  }
  std::uint64_t tests = 0;
  for (std::size_t set = 0; set < sets_; ++set) {
    Side& side = sides_[set];
    ABUT_DISPATCH(unpack_list)(side.sorted.data(), frame, role(set), opposite(set).bucket_start, side.list);
    tests += side.list.tests;
  }
  return tests;
}

void TileSweeper::output_pairs(Wanted wanted, SettleTies settle_ties, PairOutput& output) const {
  for (std::size_t set = 0; set < sets_; ++set)
    sweep(dimensions_, role(set), sides_[set].list, opposite(set), wanted, settle_ties, output);
}

}  // namespace abut::detail
#endif
