// The test of a sort and sweep, many boxes at a time, as in Terdiman's box pruning. In scalar terms, for each
// row and each column in its window:
//
//   depth = the least, over the axes, of min(row.max, column.max) - max(row.min, column.min)
//   if depth > 0, output the pair; if depth == 0, output it if the true boxes meet
//
// On a cross axis the subtraction wraps round. If both mins are SweepList::earlier it thus gives a negative
// depth, and an earlier tile's pair is left out at no cost. On the sweep axis, the windows leave those out.
#include "automatic/sweep.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/assert.hpp"

#define HWY_TARGET_INCLUDE "automatic/sweep.cpp"
#include "simd/kernel.hpp"

#include "search/hit_list-inl.hpp"

ABUT_KERNELS_BEGIN

// These decide the order of the pairs, so they are the same for every vector width.
constexpr std::size_t stride = 32;  // the columns whose results share a word
constexpr std::size_t batch_rows = HitList::max_batch;
constexpr std::size_t diagonal_batch = 4;  // diagonals are tested this many at a time

using TickTag = hn::CappedTag<std::int16_t, stride>;
using Ticks = hn::Vec<TickTag>;
using BitsTag = hn::RebindToUnsigned<TickTag>;
constexpr std::size_t tick_lanes = hn::MaxLanes(TickTag());

/// The boxes in the lanes of some vectors: all different ones, or one in every lane.
template <std::size_t D>
struct Rows {
  Ticks min[D], max[D];

  template <class Fetch>
  HWY_INLINE Rows(const SweepList& list, std::size_t i, Fetch fetch) {
    for (std::size_t d = 0; d < D; ++d) {
      min[d] = fetch(list.min[d] + i);
      max[d] = fetch(list.max[d] + i);
    }
  }

  /// How deeply each lane overlaps its column, from `j` on: 0 is a tie, and less is a miss or an earlier
  /// tile's pair.
  [[nodiscard]] HWY_INLINE Ticks depth(const SweepList& columns, std::size_t j) const {
    const TickTag tag;
    Ticks min_length = hn::Zero(tag);
    for (std::size_t d = 0; d < D; ++d) {
      const Ticks from = hn::Max(min[d], hn::LoadU(tag, columns.min[d] + j));
      const Ticks to = hn::Min(max[d], hn::LoadU(tag, columns.max[d] + j));
      min_length = d == 0 ? hn::SaturatedSub(to, from) : hn::Min(min_length, hn::Sub(to, from));
    }
    return min_length;
  }
};

/// A bit for each column of a stride.
struct Result {
  std::uint32_t miss = 0, tie = 0;
};

template <std::size_t D>
HWY_INLINE Result test_stride(const Rows<D>& row, const SweepList& columns, std::size_t j) {
#if HWY_TARGET == HWY_AVX2
  // It gathers bits from bytes only, and Highway 1.0 cannot narrow two vectors at once.
  const __m256i packed = _mm256_packs_epi16(row.depth(columns, j).raw, row.depth(columns, j + 16).raw);
  const __m256i depths = _mm256_permute4x64_epi64(packed, 0xD8);
  return {
      static_cast<std::uint32_t>(_mm256_movemask_epi8(depths)),
      static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(depths, _mm256_setzero_si256())))};
#else
  const TickTag tag;
  Result result;
  for (std::size_t lane = 0; lane < stride; lane += tick_lanes) {
    const Ticks depths = row.depth(columns, j + lane);
    result.miss |= mask_bits(tag, hn::Lt(depths, hn::Zero(tag))) << lane;
    result.tie |= mask_bits(tag, hn::Eq(depths, hn::Zero(tag))) << lane;
  }
  return result;
#endif
}

/// The rows of a batch that have columns left to test.
struct Unfinished {
  using Numbers = std::array<std::int32_t, batch_rows + 16>;

  alignas(64) Numbers row, id, next_column, columns_left;
  std::size_t size = 0;
};

/// Tests each row against its next stride of columns, whether or not they are all in its window.
template <std::size_t D>
HWY_NOINLINE void test_strides(const SweepList rows, const SweepList columns, const Unfinished& unfinished,
                               std::int32_t* HWY_RESTRICT misses, std::int32_t* HWY_RESTRICT ties) {
  const std::size_t size = unfinished.size;
  for (std::size_t k = 0; k < size; ++k) {
    const Rows<D> row(rows, static_cast<std::size_t>(unfinished.row[k]),
                      [](const std::int16_t* at) HWY_ATTR { return hn::Set(TickTag(), *at); });
    const Result result = test_stride(row, columns, static_cast<std::size_t>(unfinished.next_column[k]));
    misses[k] = static_cast<std::int32_t>(result.miss);
    ties[k] = static_cast<std::int32_t>(result.tie);
  }
}

/// The results of a batch's rows on up to 16 columns each.
struct HalfResults {
  alignas(64) std::array<std::uint16_t, batch_rows> overlap, tie;
};

/// Tests every row i against the `count` columns from i + offset. Each lane has a row of its own and all
/// move along together, so the results pile up in the lanes and there is no work at all for a single row.
/// Columns past a row's window need no mask, since they begin after it ends.
template <std::size_t D>
HWY_NOINLINE void test_diagonals(const SweepList list, std::size_t first, std::size_t last,
                                 std::size_t offset, std::size_t count, HalfResults& results) {
  const BitsTag tag;
  const auto shift_in = [&](auto bits,
                            hn::Mask<TickTag> bit) HWY_ATTR {  // the average of bits and 0 or 0xFFFF
    return hn::AverageRound(bits, hn::BitCast(tag, hn::VecFromMask(TickTag(), bit)));
  };
  for (std::size_t i = first; i < last; i += tick_lanes) {
    const Rows<D> rows(list, i, [](const std::int16_t* at) HWY_ATTR { return hn::LoadU(TickTag(), at); });
    auto overlap = hn::Zero(tag), tie = hn::Zero(tag);
    for (std::size_t batch = 0; batch < count; batch += diagonal_batch) {
      for (std::size_t k = 0; k < diagonal_batch; ++k) {
        const Ticks depth = rows.depth(list, i + offset + batch + k);
        overlap = shift_in(overlap, hn::Gt(depth, hn::Zero(TickTag())));
        tie = shift_in(tie, hn::Eq(depth, hn::Zero(TickTag())));
      }
    }
    const int unused = static_cast<int>(16 - count);
    hn::Store(hn::ShiftRightSame(overlap, unused), tag, &results.overlap[i - first]);
    hn::Store(hn::ShiftRightSame(tie, unused), tag, &results.tie[i - first]);
  }
}

/// A word with its `count` lowest bits set, where `count` is at least 1.
HWY_INLINE Ints lowest_bits(Ints count) {
  const Tag<std::uint32_t> tag;
  const Ints unused = hn::Sub(splat(stride), hn::Min(hn::Max(count, splat(1)), splat(stride)));
  return hn::BitCast(IntTag(), hn::Shr(hn::Set(tag, ~0U), hn::BitCast(tag, unused)));
}

template <std::size_t D>
class Sweep {
public:
  Sweep(Role role, const SweepList& rows, const SweepList& columns, SettleTies settle_ties,
        PairOutput& output)
      : rows_(rows),
        columns_(columns),
        output_(output),
        overlaps_(role, columns.id, {}, output),
        ties_(role, columns.id, settle_ties, output) {}

  /// The first `diagonals` columns of each window are tested along diagonals, and the rest row by row.
  void run(std::size_t begin, std::size_t end, std::size_t diagonals) {
    for (std::size_t first = begin; first < end && !output_.stopped(); first += batch_rows) {
      const std::size_t last = std::min(end, first + batch_rows);
      if (diagonals > 0) test_near(first, last, diagonals);
      test_far(first, last, diagonals);
    }
  }

  void finish() {
    overlaps_.write();
    ties_.write();
  }

private:
  void write_if_full() {
    overlaps_.write_if_full();
    ties_.write_if_full();
  }

  void test_near(std::size_t first, std::size_t last, std::size_t diagonals) {
    std::array<HalfResults, 2> halves;
    ABUT_ASSERT(diagonals <= stride && diagonals % diagonal_batch == 0);
    for (std::size_t k = 0; k < diagonals; k += 16)
      test_diagonals<D>(rows_, first, last, k + 1, std::min<std::size_t>(16, diagonals - k), halves[k / 16]);

    const auto join = [&](const std::uint16_t* near, const std::uint16_t* next) HWY_ATTR {
      const hn::Rebind<std::uint16_t, IntTag> tag;
      const Ints word = hn::PromoteTo(IntTag(), hn::Load(tag, near));
      return diagonals > 16 ? hn::Or(word, hn::ShiftLeft<16>(hn::PromoteTo(IntTag(), hn::Load(tag, next))))
                            : word;
    };
    for (std::size_t i = first; i < last; i += int_lanes) {
      const std::size_t k = i - first;
      const Ints ids = load(rows_.id + i);
      const auto real = lanes_below(i, last);
      overlaps_.add(join(&halves[0].overlap[k], &halves[1].overlap[k]), ids, positions(i + 1), real);
      ties_.add(join(&halves[0].tie[k], &halves[1].tie[k]), ids, positions(i + 1), real);
    }
    write_if_full();
  }

  /// Every unfinished row takes one stride, round after round, so no branch depends on a window's length.
  void test_far(std::size_t first, std::size_t last, std::size_t diagonals) {
    Unfinished rest;
    std::size_t size = 0;
    const auto keep = [&](Ints row, Ints id, Ints next_column, Ints columns_left, auto real) HWY_ATTR {
      const Choice choice(hn::And(real, hn::Gt(columns_left, splat(0))));
      choice.write(row, &rest.row[size]);
      choice.write(id, &rest.id[size]);
      choice.write(next_column, &rest.next_column[size]);
      choice.write(columns_left, &rest.columns_left[size]);
      size += choice.count();
    };
    for (std::size_t i = first; i < last; i += int_lanes) {
      const Ints next_column =
          hn::Add(load(rows_.window_begin + i), splat(static_cast<std::int32_t>(diagonals)));
      keep(positions(i), load(rows_.id + i), next_column, hn::Sub(load(rows_.window_end + i), next_column),
           lanes_below(i, last));
    }

    while (size > 0 && !output_.stopped()) {
      rest.size = std::exchange(size, 0);
      alignas(64) Unfinished::Numbers misses, ties;
      test_strides<D>(rows_, columns_, rest, misses.data(), ties.data());
      for (std::size_t k = 0; k < rest.size; k += int_lanes) {
        const Ints id = load(&rest.id[k]), column = load(&rest.next_column[k]);
        const Ints left = load(&rest.columns_left[k]), in_window = lowest_bits(left), tie = load(&ties[k]);
        const auto real = lanes_below(k, rest.size);
        overlaps_.add(hn::AndNot(hn::Or(load(&misses[k]), tie), in_window), id, column, real);
        ties_.add(hn::And(tie, in_window), id, column, real);
        keep(load(&rest.row[k]), id, hn::Add(column, splat(stride)), hn::Sub(left, splat(stride)), real);
      }
      write_if_full();
    }
  }

  const SweepList &rows_, &columns_;
  const PairOutput& output_;
  HitList overlaps_, ties_;
};

/// How many diagonals to test. One costs about a
/// fiftieth of a stride for each row, so they should finish all but a few rows in a hundred. Windows vary
/// more about their mean in 3D.
template <std::size_t D>
std::size_t diagonals_for(const SweepList& rows) {
  const auto mean_window = static_cast<std::size_t>(rows.tests / rows.size);
  constexpr std::size_t spare = 6;
  return std::min(stride, (mean_window * (D + 1) / 2 + spare) / diagonal_batch * diagonal_batch);
}

template <std::size_t D>
void sweep_in(Role role, const SweepList& rows, const SweepList& columns, SettleTies settle_ties,
              PairOutput& output) {
  // Diagonals need each window to begin just after its row: not so for two sets, or in bucket 0.
  const std::size_t regular =
      role == Role::alone ? static_cast<std::size_t>(rows.bucket_start[1]) : rows.size;
  Sweep<D> sweep(role, rows, columns, settle_ties, output);
  sweep.run(0, regular, 0);
  sweep.run(regular, rows.size, diagonals_for<D>(rows));
  sweep.finish();
}

void sweep_lists(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns,
                 SettleTies settle_ties, PairOutput& output) {
  (dimensions == 2 ? sweep_in<2> : sweep_in<3>)(role, rows, columns, settle_ties, output);
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

namespace {

void output_windows(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns,
                    PairOutput& output) {
  for (std::size_t i = 0; i < rows.size && !output.stopped(); ++i) {
    for (std::int32_t j = rows.window_begin[i]; j < rows.window_end[i]; ++j) {
      const auto met_earlier = [&](std::size_t axis) {
        return axis < dimensions && std::max(rows.min[axis][i], columns.min[axis][j]) == SweepList::earlier;
      };
      if (met_earlier(1) || met_earlier(2)) continue;
      const auto row = static_cast<std::uint32_t>(rows.id[i]);
      const auto column = static_cast<std::uint32_t>(columns.id[j]);
      const bool row_first = role == Role::alone ? row < column : role == Role::first_set;
      output.add(row_first ? Pair{row, column} : Pair{column, row});
    }
  }
}

}  // namespace

void sweep(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns, Wanted wanted,
           SettleTies settle_ties, PairOutput& output) {
  ABUT_ASSERT(rows.size > 0 && (role == Role::alone) == (&rows == &columns));
  if (wanted == Wanted::candidates) return output_windows(dimensions, role, rows, columns, output);
  ABUT_DISPATCH(sweep_lists)
  (dimensions, role, rows, columns, wanted == Wanted::meeting ? settle_ties : SettleTies(), output);
}

}  // namespace abut::detail
#endif
