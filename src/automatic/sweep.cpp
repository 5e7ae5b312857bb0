#include "automatic/sweep.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "automatic/sweep.cpp"
#include <hwy/foreach_target.h>

#include "search/hit_list-inl.hpp"
#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

// These decide the order of the pairs, so they are the same for every vector width.
constexpr std::size_t stride = 32;  // the columns whose verdicts share a word
constexpr std::size_t batch_rows = 256;

using StepTag = hn::CappedTag<std::int16_t, stride>;
using Steps = hn::Vec<StepTag>;
using BitsTag = hn::RebindToUnsigned<StepTag>;
constexpr std::size_t step_lanes = hn::MaxLanes(StepTag());

/// The boxes in the lanes of some vectors: all different ones, or one in every lane.
template <std::size_t D>
struct Rows {
  Steps min[D], max[D], start[D];

  template <class Fetch>
  HWY_INLINE Rows(const SweepList& list, std::size_t i, Fetch fetch) {
    for (std::size_t d = 0; d < D; ++d) {
      min[d] = fetch(list.min[d] + i);
      max[d] = fetch(list.max[d] + i);
      start[d] = hn::Set(StepTag(), list.start[d]);
    }
  }

  /// How deeply each lane overlaps its column, from `j` on: 0 is a tie, and less is a miss or an earlier
  /// tile's pair. Columns past a row's window need no mask, since they begin after it ends.
  [[nodiscard]] HWY_INLINE Steps depth(const SweepList& columns, std::size_t j) const {
    const StepTag tag;
    Steps least = hn::Zero(tag), into_tile = hn::Zero(tag);
    for (std::size_t d = 0; d < D; ++d) {
      const Steps from = hn::Max(min[d], hn::LoadU(tag, columns.min[d] + j));
      const Steps length = hn::SaturatedSub(hn::Min(max[d], hn::LoadU(tag, columns.max[d] + j)), from);
      least = d == 0 ? length : hn::Min(least, length);
      if (d > 0) into_tile = hn::Or(into_tile, hn::SaturatedSub(from, start[d]));
    }
    return hn::OrAnd(least, into_tile, hn::Set(tag, -0x8000));
  }
};

/// A bit for each column of a stride.
struct Verdict {
  std::uint32_t overlap = 0, tie = 0;
};

template <std::size_t D>
HWY_INLINE Verdict test_stride(const Rows<D>& row, const SweepList& columns, std::size_t j) {
#if HWY_TARGET == \
    HWY_AVX2  // it gathers bits from bytes only, and Highway 1.0 cannot narrow two vectors at once
  const hn::Repartition<std::int8_t, StepTag> tag;
  const __m256i bytes = _mm256_packs_epi16(row.depth(columns, j).raw, row.depth(columns, j + 16).raw);
  const hn::Vec<decltype(tag)> depths{_mm256_permute4x64_epi64(bytes, 0xD8)};
  return {mask_bits(tag, hn::Gt(depths, hn::Zero(tag))), mask_bits(tag, hn::Eq(depths, hn::Zero(tag)))};
#else
  const StepTag tag;
  Verdict verdict;
  for (std::size_t lane = 0; lane < stride; lane += step_lanes) {
    const Steps depths = row.depth(columns, j + lane);
    verdict.overlap |= mask_bits(tag, hn::Gt(depths, hn::Zero(tag))) << lane;
    verdict.tie |= mask_bits(tag, hn::Eq(depths, hn::Zero(tag))) << lane;
  }
  return verdict;
#endif
}

/// The verdicts of a batch's rows on up to 16 columns each.
struct HalfVerdicts {
  alignas(64) std::array<std::uint16_t, batch_rows> overlap, tie;
};

/// Tests every row i against the `count` columns from i + offset. Each lane has a row of its own and all
/// step along together, so the verdicts pile up in the lanes and there is no work at all for a single row.
template <std::size_t D>
void test_diagonals(const SweepList& list, std::size_t first, std::size_t last, std::size_t offset,
                    std::size_t count, HalfVerdicts& verdicts) {
  const BitsTag tag;
  const auto shift_in_sign = [&](auto bits, Steps from) HWY_ATTR {  // the average of bits and 0 or 0xFFFF
    return hn::AverageRound(bits, hn::BitCast(tag, hn::BroadcastSignBit(from)));
  };
  for (std::size_t i = first; i < last; i += step_lanes) {
    const Rows<D> rows(list, i, [](const std::int16_t* at) HWY_ATTR { return hn::LoadU(StepTag(), at); });
    auto miss = hn::Zero(tag), miss_or_tie = hn::Zero(tag);
    HWY_UNROLL(4)
    for (std::size_t k = 0; k < count; ++k) {
      const Steps depth = rows.depth(list, i + offset + k);
      miss = shift_in_sign(miss, depth);
      miss_or_tie = shift_in_sign(miss_or_tie, hn::SaturatedSub(depth, hn::Set(StepTag(), 1)));
    }
    const int unused = static_cast<int>(16 - count);
    hn::Store(hn::ShiftRightSame(hn::Not(miss_or_tie), unused), tag, &verdicts.overlap[i - first]);
    hn::Store(hn::ShiftRightSame(hn::Xor(miss, miss_or_tie), unused), tag, &verdicts.tie[i - first]);
  }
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

  /// The first `reach` columns of each window are tested along diagonals, and the rest row by row.
  void run(std::size_t begin, std::size_t end, std::size_t reach) {
    for (std::size_t first = begin; first < end && !output_.stopped(); first += batch_rows) {
      const std::size_t last = std::min(end, first + batch_rows);
      if (reach > 0) test_near(first, last, reach);
      test_far(first, last, reach);
      overlaps_.write_if_full();
      ties_.write_if_full();
    }
  }

  void finish() {
    overlaps_.write();
    ties_.write();
  }

private:
  void test_near(std::size_t first, std::size_t last, std::size_t reach) {
    std::array<HalfVerdicts, 2> halves;
    for (std::size_t k = 0; k < reach; k += 16)
      test_diagonals<D>(rows_, first, last, k + 1, std::min<std::size_t>(16, reach - k), halves[k / 16]);

    const auto join = [&](const std::uint16_t* near, const std::uint16_t* next) HWY_ATTR {
      const hn::Rebind<std::uint16_t, IntTag> tag;
      const Ints word = hn::PromoteTo(IntTag(), hn::Load(tag, near));
      return reach > 16 ? hn::Or(word, hn::ShiftLeft<16>(hn::PromoteTo(IntTag(), hn::Load(tag, next))))
                        : word;
    };
    for (std::size_t i = first; i < last; i += int_lanes) {
      const std::size_t k = i - first;
      const Ints ids = load(rows_.id + i);
      const auto real = lanes_below(i, last);
      overlaps_.add(join(&halves[0].overlap[k], &halves[1].overlap[k]), ids, positions(i + 1), real);
      ties_.add(join(&halves[0].tie[k], &halves[1].tie[k]), ids, positions(i + 1), real);
    }
  }

  void test_far(std::size_t first, std::size_t last, std::size_t reach) {
    std::array<std::int32_t, batch_rows + 16> unfinished;
    std::size_t count = 0;
    for (std::size_t i = first; i < last; i += int_lanes) {
      const Ints length = hn::Sub(load(rows_.window_end + i), load(rows_.window_begin + i));
      const auto longer = hn::Gt(length, splat(static_cast<std::int32_t>(reach)));
      count += append_chosen(positions(i), hn::And(longer, lanes_below(i, last)), &unfinished[count]);
    }

    const SweepList columns = columns_;  // a copy, which can stay in registers
    for (const std::int32_t i : std::span(unfinished.data(), count)) {
      if (output_.stopped()) return;
      const Rows<D> row(rows_, static_cast<std::size_t>(i),
                        [](const std::int16_t* at) HWY_ATTR { return hn::Set(StepTag(), *at); });
      const std::int32_t id = rows_.id[i];
      const auto end = static_cast<std::size_t>(rows_.window_end[i]);
      for (std::size_t j = static_cast<std::size_t>(rows_.window_begin[i]) + reach; j < end; j += stride) {
        const Verdict verdict = test_stride(row, columns, j);
        overlaps_.add(verdict.overlap, id, j);
        if (HWY_UNLIKELY(verdict.tie != 0)) ties_.add(verdict.tie, id, j);
      }
    }
  }

  const SweepList &rows_, &columns_;
  const PairOutput& output_;
  HitList overlaps_, ties_;
};

template <std::size_t D>
void sweep_in(Role role, const SweepList& rows, const SweepList& columns, SettleTies settle_ties,
              PairOutput& output) {
  // Diagonals need each window to begin just after its row: not so for two sets, or in bucket 0.
  const std::size_t regular =
      role == Role::alone ? static_cast<std::size_t>(rows.bucket_start[1]) : rows.size;
  const std::size_t mean_window = static_cast<std::size_t>(rows.tests / rows.size);
  Sweep<D> sweep(role, rows, columns, settle_ties, output);
  sweep.run(0, regular, 0);
  sweep.run(regular, rows.size, std::min(stride, (mean_window * (D + 1) / 2 + 6) / 4 * 4));
  sweep.finish();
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

HWY_EXPORT(sweep_lists);

void sweep(std::size_t dimensions, Role role, const SweepList& rows, const SweepList& columns,
           SettleTies settle_ties, PairOutput& output) {
  HWY_DYNAMIC_DISPATCH(sweep_lists)(dimensions, role, rows, columns, settle_ties, output);
}

}  // namespace abut::detail
#endif
