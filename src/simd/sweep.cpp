#include "simd/sweep.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/sweep.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

// A lane holds two signed 16-bit numbers.
#if HWY_TARGET == HWY_SCALAR
template <class Operation>
Ints on_halves(Ints a, Ints b, Operation operation) {
  const auto half = [&](int shift) {
    const int result = operation(static_cast<std::int16_t>(a.raw >> shift), static_cast<std::int16_t>(b.raw >> shift));
    return (std::clamp(result, -0x8000, 0x7FFF) & 0xFFFF) << shift;
  };
  return splat(half(0) | half(16));
}
Ints subtract_halves(Ints a, Ints b) {
  return on_halves(a, b, [](int x, int y) { return x - y; });
}
Ints least_halves(Ints a, Ints b) {
  return on_halves(a, b, [](int x, int y) { return std::min(x, y); });
}
#else
using HalfTag = hn::Repartition<std::int16_t, IntTag>;
HWY_INLINE Ints subtract_halves(Ints a, Ints b) {
  return hn::BitCast(IntTag(), hn::SaturatedSub(hn::BitCast(HalfTag(), a), hn::BitCast(HalfTag(), b)));
}
HWY_INLINE Ints least_halves(Ints a, Ints b) {
  return hn::BitCast(IntTag(), hn::Min(hn::BitCast(HalfTag(), a), hn::BitCast(HalfTag(), b)));
}
#endif

constexpr std::int32_t to_front = 0x7FFF8000;  // (min, max) unsigned becomes (min, ~max) signed
constexpr std::int32_t meets_nothing = 0x7FFF7FFF;

HWY_INLINE Ints bucket_of(Ints step, const TileFrame& frame) {
  return hn::ShiftRightSame(hn::Max(hn::Sub(step, splat(frame.bucket_origin())), splat(0)), frame.bucket_shift);
}

HWY_INLINE void find_windows(Ints interval, std::size_t i, const TileFrame& frame, Role role,
                             const std::int32_t* bucket_start, const SweepList& list) {
  const IntTag tag;
  const Ints last_bucket = bucket_of(hn::Min(high_half(interval), splat(frame.last)), frame);
  const Ints end = hn::GatherIndex(tag, bucket_start + 1, last_bucket);
  Ints begin = hn::Iota(tag, static_cast<std::int32_t>(i + 1));
  if (role != Role::alone)
    begin = hn::GatherIndex(tag, bucket_start + (role == Role::second_set), bucket_of(low_half(interval), frame));
  begin = hn::Max(begin, splat(bucket_start[1]));  // two boxes of bucket 0 have met in an earlier tile
  store(begin, list.window_begin + i);
  store(end, list.window_end + i);
}

template <std::size_t D>
std::uint64_t unpack_in(const CoarseBox* sorted, const TileFrame frame, Role role,
                        const std::int32_t* bucket_start, const SweepList list) {
  const IntTag tag;
  for (std::size_t i = 0; i < list.size; i += int_lanes) {
    Ints along[3], id, earlier = splat(0), swept = splat(0);
    hn::LoadInterleaved4(tag, reinterpret_cast<const std::int32_t*>(sorted + i), along[0], along[1], along[2], id);
    for (std::size_t d = 0; d < D; ++d) {
      const Ints front = hn::Xor(along[d], splat(to_front));
      store(front, list.front[d] + i);
      store(hn::Not(hn::Or(high_half(front), hn::ShiftLeft<16>(front))), list.reach[d] + i);
      if (d == frame.sweep_axis) {
        swept = along[d];
      } else {
        const auto began_earlier = hn::Lt(low_half(along[d]), splat(frame.start[d]));
        earlier = hn::Or(hn::ShiftLeft<16>(earlier), hn::IfThenElseZero(began_earlier, splat(0x8000)));
      }
    }
    store(id, list.id + i);
    store(earlier, list.earlier + i);
    find_windows(swept, i, frame, role, bucket_start, list);
  }
  for (std::size_t i = 0; i < SweepList::padding; i += int_lanes) store(splat(meets_nothing), list.front[0] + list.size + i);

  std::uint64_t tests = 0;
  for (std::size_t i = 0; i < list.size; ++i) tests += static_cast<std::uint32_t>(list.window_end[i] - list.window_begin[i]);
  return tests;
}

std::uint64_t unpack_list(const CoarseBox* sorted, const TileFrame& frame, Role role,
                          const std::int32_t* bucket_start, const SweepList& list) {
  return (frame.dimensions == 2 ? unpack_in<2> : unpack_in<3>)(sorted, frame, role, bucket_start, list);
}

// These decide where batches end, and so the order of the pairs: they are the same for every vector width.
constexpr std::size_t stride = 16;  // columns tested between two looks at the window's end
constexpr std::size_t batch_size = 512;

/// Pairs of ids that overlap when coarse. A column's id is inverted where the overlap is a tie.
struct Hits {
  alignas(64) std::array<std::int32_t, batch_size + 2 * stride> row, column;
};

HWY_NOINLINE void output_hits(const Hits& hits, std::size_t count, Role role, SettleTies settle_ties,
                              PairOutput& output) {
  const IntTag tag;
  Pair* const pairs = output.room(count + stride);
  std::array<std::int32_t, batch_size + 2 * stride> ties;
  std::size_t tie_count = 0;
  for (std::size_t i = 0; i < count; i += int_lanes) {
    const Ints row = load(&hits.row[i]), marked = load(&hits.column[i]);
    const Ints column = hn::Xor(marked, hn::BroadcastSignBit(marked));
    const Ints a = role == Role::alone ? hn::Min(row, column) : role == Role::first_set ? row : column;
    const Ints b = hn::Xor(a, hn::Xor(row, column));
    hn::StoreInterleaved2(a, b, tag, reinterpret_cast<std::int32_t*>(pairs + i));

    const Ints position = hn::Iota(tag, static_cast<std::int32_t>(i));
    const auto real = hn::Lt(position, splat(static_cast<std::int32_t>(count)));
    tie_count += append_chosen(position, hn::And(real, hn::Lt(marked, splat(0))), &ties[tie_count]);
  }
  output.commit(settle_ties({pairs, count}, {ties.data(), tie_count}));
}

/// One box, in every lane.
template <std::size_t D>
struct Row {
  Ints reach[D], earlier, id;

  HWY_INLINE Row(const SweepList& rows, std::size_t i) : earlier(splat(rows.earlier[i])), id(splat(rows.id[i])) {
    for (std::size_t d = 0; d < D; ++d) reach[d] = splat(rows.reach[d][i]);
  }

  /// The least overlap with each column on any side, in the high half: negative for a miss, 0 for a tie.
  [[nodiscard]] HWY_INLINE Ints overlap(const SweepList& columns, std::size_t j) const {
    Ints least = subtract_halves(reach[0], load(columns.front[0] + j));
    for (std::size_t d = 1; d < D; ++d)
      least = least_halves(least, subtract_halves(reach[d], load(columns.front[d] + j)));
    least = hn::OrAnd(least, earlier, load(columns.earlier + j));
    return least_halves(least, hn::ShiftLeft<16>(least));
  }

  /// Lanes past the window need no mask: those boxes begin after this one ends, and so they miss.
  HWY_INLINE std::size_t test(const SweepList& columns, std::size_t j, Hits& hits, std::size_t count) const {
    const Ints least = overlap(columns, j);
    const Ints tie = hn::VecFromMask(IntTag(), hn::Lt(least, splat(1 << 16)));
    store(id, &hits.row[count]);
    return append_chosen(hn::Xor(load(columns.id + j), tie), hn::Gt(least, splat(-1)), &hits.column[count]);
  }
};

template <std::size_t D>
void sweep_in(Role role, const SweepList rows, const SweepList columns, SettleTies settle_ties, PairOutput& output) {
  Hits hits;
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size; ++i) {
    const Row<D> row(rows, i);
    auto j = static_cast<std::size_t>(rows.window_begin[i]);
    const auto end = static_cast<std::size_t>(rows.window_end[i]);
    do {  // even for an empty window: most fit one stride, and then the branch is always predicted
      for (std::size_t lane = 0; lane < stride; lane += int_lanes) count += row.test(columns, j + lane, hits, count);
      if (HWY_UNLIKELY(count >= batch_size)) {
        output_hits(hits, count, role, settle_ties, output);
        count = 0;
      }
      j += stride;
    } while (j < end);
  }
  if (count > 0) output_hits(hits, count, role, settle_ties, output);
}

void sweep_lists(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns,
                 SettleTies settle_ties, PairOutput& output) {
  (dimensions == 2 ? sweep_in<2> : sweep_in<3>)(role, rows, columns, settle_ties, output);
}

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(unpack_list);
HWY_EXPORT(sweep_lists);

std::uint64_t unpack(const CoarseBox* sorted, const TileFrame& frame, Role role,
                     const std::int32_t* other_bucket_start, const SweepList& list) {
  return HWY_DYNAMIC_DISPATCH(unpack_list)(sorted, frame, role, other_bucket_start, list);
}

void sweep(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns,
           SettleTies settle_ties, PairOutput& output) {
  HWY_DYNAMIC_DISPATCH(sweep_lists)(dimensions, role, rows, columns, settle_ties, output);
}

}  // namespace abut::detail
#endif
