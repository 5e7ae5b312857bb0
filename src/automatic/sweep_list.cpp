#include "automatic/sweep_list.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "automatic/sweep_list.cpp"
#include <hwy/foreach_target.h>

#include "automatic/coarse-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

HWY_INLINE Ints bucket_of(Ints step, const TileFrame& frame) {
  return hn::ShiftRightSame(hn::Max(hn::Sub(step, splat(frame.bucket_origin())), splat(0)),
                            frame.bucket_shift);
}

struct Unpacked {
  Ints along[3], id;

  HWY_INLINE explicit Unpacked(const CoarseBox* boxes) {
    hn::LoadInterleaved4(IntTag(), reinterpret_cast<const std::int32_t*>(boxes), along[0], along[1], along[2],
                         id);
  }
  /// Chosen by branches, which are always predicted, since an index would force the vectors into memory.
  [[nodiscard]] HWY_INLINE Ints on(std::size_t axis) const {
    return axis == 0 ? along[0] : axis == 1 ? along[1] : along[2];
  }
};

/// Each of the sort's two passes fetches half, since only so many cache misses can be under way at once.
HWY_INLINE void fetch_early(Lookup lookup, const CoarseBox& box) {
  if (lookup.items) hwy::Prefetch(lookup.items + static_cast<std::size_t>(box.id) * lookup.item_size);
}

/// A counting sort. Bucket k is counted at start[k + 2] and filled from start[k + 1], which leaves
/// start[k] at its start.
void sort_runs(Runs runs, const TileFrame frame, const SweepList& list, Lookup lookup, CoarseBox* sorted) {
  std::int32_t* const start = list.bucket_start;
  std::int32_t* const keys = list.window_begin;  // free until the list is unpacked
  const std::size_t buckets = frame.buckets(), size = list.size;
  std::fill_n(start, buckets + 2, 0);

  std::int32_t* key = keys;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const Run run = runs[r];
    prefetch_ahead(runs, r);
    for (std::size_t i = 0; i < run.size(); i += int_lanes)
      store(bucket_of(low_half(Unpacked(&run[i]).on(frame.sweep_axis)), frame), key + i);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (i % 2 == 0) fetch_early(lookup, run[i]);
      ++start[key[i] + std::ptrdiff_t{2}];
    }
    key += run.size();
  }

  std::int32_t total = 0;
  HWY_UNROLL(8)
  for (std::size_t k = 0; k <= buckets; ++k) start[k] = total += start[k];

  key = keys;
  for (const Run run : runs) {
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < run.size(); ++i) {
      if (i % 2 == 1) fetch_early(lookup, run[i]);
      sorted[start[key[i] + std::ptrdiff_t{1}]++] = run[i];
    }
    key += run.size();
  }
  std::fill_n(sorted + size, int_lanes, CoarseBox{});
}

HWY_INLINE void find_windows(Ints interval, std::size_t i, const TileFrame& frame, Role role,
                             const std::int32_t* bucket_start, const SweepList& list) {
  const IntTag tag;
  const Ints last_bucket = bucket_of(hn::Min(high_half(interval), splat(frame.last)), frame);
  const Ints end = hn::GatherIndex(tag, bucket_start + 1, last_bucket);
  Ints begin = positions(i + 1);
  if (role != Role::alone)
    begin =
        hn::GatherIndex(tag, bucket_start + (role == Role::second_set), bucket_of(low_half(interval), frame));
  begin = hn::Max(begin, splat(bucket_start[1]));  // two boxes of bucket 0 have met in an earlier tile
  store(begin, list.window_begin + i);
  store(end, list.window_end + i);
}

template <std::size_t D>
void unpack_in(const CoarseBox* sorted, const TileFrame frame, Role role, const std::int32_t* bucket_start,
               SweepList& result) {
  const SweepList list = result;  // a copy, which the compiler knows that no store below can change
  for (std::size_t i = 0; i < list.size; i += int_lanes) {
    const Unpacked boxes(sorted + i);
    store(boxes.id, list.id + i);
    for (std::size_t k = 0; k < D; ++k) {
      const std::size_t axis = (frame.sweep_axis + k) % D;
      const Ints interval = boxes.on(axis);
      store_bounds(interval, list.min[k] + i, list.max[k] + i);
      if (k == 0) find_windows(interval, i, frame, role, bucket_start, list);
    }
  }
  std::fill_n(list.min[0] + list.size, SweepList::padding, signed_step(steps - 1));  // after every max

  std::uint64_t tests = 0;
  for (std::size_t i = 0; i < list.size; ++i)
    tests += static_cast<std::uint32_t>(list.window_end[i] - list.window_begin[i]);
  result.tests = tests;
  for (std::size_t k = 0; k < D; ++k) result.start[k] = signed_step(frame.start[(frame.sweep_axis + k) % D]);
}

void unpack_list(const CoarseBox* sorted, const TileFrame& frame, Role role, const std::int32_t* bucket_start,
                 SweepList& list) {
  (frame.dimensions == 2 ? unpack_in<2> : unpack_in<3>)(sorted, frame, role, bucket_start, list);
}

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(sort_runs);
HWY_EXPORT(unpack_list);

void sort_by_bucket(Runs runs, const TileFrame& frame, const SweepList& list, Lookup lookup,
                    CoarseBox* sorted) {
  HWY_DYNAMIC_DISPATCH(sort_runs)(runs, frame, list, lookup, sorted);
}

void unpack(const CoarseBox* sorted, const TileFrame& frame, Role role,
            const std::int32_t* other_bucket_start, SweepList& list) {
  HWY_DYNAMIC_DISPATCH(unpack_list)(sorted, frame, role, other_bucket_start, list);
}

}  // namespace abut::detail
#endif
