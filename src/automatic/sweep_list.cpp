#include "automatic/sweep_list.hpp"

#include <algorithm>

#include "support/assert.hpp"
#include "support/prefetch.hpp"
#include "support/sort.hpp"

#define HWY_TARGET_INCLUDE "automatic/sweep_list.cpp"
#include "simd/kernel.hpp"

#include "automatic/coarse-inl.hpp"

ABUT_KERNELS_BEGIN

/// max(step - bucket_origin, 0) >> bucket_shift
HWY_INLINE Ints bucket_of(Ints step, const TileFrame& frame) {
  return hn::ShiftRightSame(hn::Max(hn::Sub(step, splat(frame.bucket_origin())), splat(0)),
                            frame.bucket_shift);
}

/// The fields of one box in each lane.
struct Unpacked {
  Ints along[3], id;

  /// Lane k takes `*box_of(k)`.
  template <class BoxOf>
  HWY_INLINE explicit Unpacked(BoxOf box_of) {
#if HWY_TARGET == HWY_SCALAR
    for (std::size_t d = 0; d < 3; ++d) along[d] = splat(box_of(0)->along[d]);
    id = splat(box_of(0)->id);
#else
    Ints fields[4];
    for (std::size_t k = 0; k < 4; ++k)
      fields[k] = load_quads(IntTag(), 0, [&](std::size_t quad) HWY_ATTR {
        return reinterpret_cast<const std::int32_t*>(box_of(4 * quad + k));
      });
    transpose_quads(fields);
    for (std::size_t d = 0; d < 3; ++d) along[d] = fields[d];
    id = fields[3];
#endif
  }
};

/// Calls `visit(i)` for each box of a run. At every fourth it fetches a line from `ahead`, unless that is
/// null, and the items of the first or second `half` of the four: each of the sort's passes takes one.
/// Fetches that are spread out like this are under way during the work, where a burst of them would stall it.
template <class Visitor>
HWY_INLINE void visit_and_fetch(Run run, const CoarseBox* ahead, Lookup lookup, std::size_t half,
                                Visitor visit) {
  std::size_t i = 0;
  for (; i + 4 <= run.size(); i += 4) {
    if (ahead) prefetch_for_later(ahead + i);
    for (std::size_t k = 2 * half; k < 2 * half + 2 && lookup.items; ++k)
      hwy::Prefetch(lookup.items + static_cast<std::size_t>(run[i + k].id) * lookup.item_size);
    for (std::size_t k = 0; k < 4; ++k) visit(i + k);
  }
  for (; i < run.size(); ++i) visit(i);
}

void sort_runs(Runs runs, Runs next, const TileFrame frame, const SweepList& list, Lookup lookup,
               const CoarseBox** sorted) {
  std::int32_t* const keys = list.window_begin;  // free until the list is unpacked
  const std::size_t size = list.size;
  const CountingSort sort(list.bucket_start, frame.buckets());

  std::int32_t* key = keys;
  for (const Run run : runs) {
    for (std::size_t i = 0; i < run.size(); i += int_lanes) {
      Ints interval, unused[3];  // every fourth number, from the sweep axis on
      hn::LoadInterleaved4(IntTag(), &run[i].along[frame.sweep_axis], interval, unused[0], unused[1],
                           unused[2]);
      store(bucket_of(low_half(interval), frame), key + i);
    }
    visit_and_fetch(run, nullptr, lookup, 0, [&](std::size_t i) HWY_ATTR { sort.count(key[i]); });
    key += run.size();
  }
  ABUT_ASSERT(key == keys + size);

  sort.finish_counting();

  key = keys;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const Run run = runs[r];
    visit_and_fetch(run, r < next.size() ? next[r].data() : nullptr, lookup, 1,
                    [&](std::size_t i) HWY_ATTR { sorted[sort.place(key[i])] = &run[i]; });
    key += run.size();
  }
  std::fill_n(sorted + size, int_lanes, sorted[0]);
}

/// A box's window ends with the bucket of its max. It begins after the box itself; or, for two sets, with the
/// bucket of its min in the first set, and after that bucket in the second.
void find_windows(const TileFrame frame, Role role, const std::int32_t* bucket_start, SweepList& result) {
  const SweepList list = result;  // a copy, which the compiler knows that no store below can change
  const auto step = [](const std::int16_t* at) HWY_ATTR {
    return hn::Add(hn::PromoteTo(IntTag(), hn::LoadU(hn::Rebind<std::int16_t, IntTag>(), at)),
                   splat(steps / 2));
  };
  const Ints first_own = splat(bucket_start[1]);  // two boxes of bucket 0 have met in an earlier tile
  for (std::size_t i = 0; i < list.size; i += int_lanes) {
    const Ints last_bucket = bucket_of(hn::Min(step(list.max[0] + i), splat(frame.last)), frame);
    store(hn::GatherIndex(IntTag(), bucket_start + 1, last_bucket), list.window_end + i);
    const Ints begin = role == Role::alone
                           ? positions(i + 1)
                           : hn::GatherIndex(IntTag(), bucket_start + (role == Role::second_set),
                                             bucket_of(step(list.min[0] + i), frame));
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

void unpack_list(const CoarseBox* const* sorted, const TileFrame& frame, Role role,
                 const std::int32_t* bucket_start, SweepList& list) {
  constexpr std::array in_2d = {unpack_in<2, 0>, unpack_in<2, 1>};
  constexpr std::array in_3d = {unpack_in<3, 0>, unpack_in<3, 1>, unpack_in<3, 2>};
  (frame.dimensions == 2 ? in_2d[frame.sweep_axis] : in_3d[frame.sweep_axis])(sorted, frame, list);
  find_windows(frame, role, bucket_start, list);
  std::fill_n(list.min[0] + list.size, SweepList::padding, signed_step(steps - 1));  // after every max
}

/// For each box: its id, and a bit for each axis on which its min is before the tile's start.
void list_runs(Runs runs, const TileFrame frame, std::int32_t* ids, std::uint8_t* earlier) {
  const hn::Rebind<std::uint8_t, IntTag> byte_tag;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const Run run = runs[r];
    const CoarseBox* const ahead = runs[std::min(r + 2, runs.size() - 1)].data();
    for (std::size_t i = 0; i < run.size(); i += int_lanes) {
      for (std::size_t k = 0; k < int_lanes; k += 4) hwy::Prefetch(ahead + i + k);
      const Unpacked boxes([&](std::size_t k) HWY_ATTR { return run.data() + i + k; });
      Ints axes = splat(0);
      for (std::size_t d = 0; d < 3; ++d)  // in 2D, the third starts at 0
        axes = hn::Or(
            axes, hn::IfThenElseZero(hn::Lt(low_half(boxes.along[d]), splat(frame.start[d])), splat(1 << d)));
      store(boxes.id, ids + i);
      hn::StoreU(hn::DemoteTo(byte_tag, axes), byte_tag, earlier + i);
    }
    ids += run.size();
    earlier += run.size();
  }
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

void sort_by_bucket(Runs runs, Runs next, const TileFrame& frame, const SweepList& list, Lookup lookup,
                    const CoarseBox** sorted) {
  ABUT_DISPATCH(sort_runs)(runs, next, frame, list, lookup, sorted);
}

void unpack(const CoarseBox* const* sorted, const TileFrame& frame, Role role,
            const std::int32_t* other_bucket_start, SweepList& list) {
  ABUT_DISPATCH(unpack_list)(sorted, frame, role, other_bucket_start, list);
}

void list_members(Runs runs, const TileFrame& frame, std::int32_t* ids, std::uint8_t* earlier) {
  ABUT_DISPATCH(list_runs)(runs, frame, ids, earlier);
}

}  // namespace abut::detail
#endif
