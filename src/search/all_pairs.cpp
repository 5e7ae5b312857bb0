// In scalar terms: for each column, for each row, output the pair if meet(row, column).
//
// Sixteen columns stay in registers while the rows stream past, and each lane collects its column's verdicts
// as bits. There is no branch that depends on a hit.
#include "search/all_pairs.hpp"

#include <algorithm>
#include <array>

#include "support/assert.hpp"

#define HWY_TARGET_INCLUDE "search/all_pairs.cpp"
#include "simd/kernel.hpp"

#include "search/hit_list-inl.hpp"

ABUT_KERNELS_BEGIN

// These decide the order of the pairs, so they are the same for every vector width.
constexpr std::size_t group_size = 16;  // columns; they fill the widest vector
constexpr std::size_t word_rows = 32;   // the rows whose verdicts share a word

using Words = std::array<std::int32_t, group_size>;

/// Two boxes meet where no `max - min` between them is negative, and subtracting is quicker than comparing.
/// Valid boxes never give infinity less itself. The zeros here are all positive, so no difference is -0.
template <std::size_t D, class T>
class ColumnGroup {
public:
  explicit ColumnGroup(std::span<const Box<D, T>> boxes) {
    std::array<Box<D, T>, group_size> padded;
    if (boxes.size() < group_size) {
      padded.fill(boxes[0]);
      std::ranges::copy(boxes, padded.begin());
      boxes = padded;
    }
    const Box<D, T>* HWY_RESTRICT const group = boxes.data();
    for (std::size_t i = 0; i < group_size; ++i) {
      for (std::size_t d = 0; d < D; ++d) {
        // Not by adding 0, which may flush a denormal here that is not flushed in a row.
        minus_min_[d][i] = group[i].min[d] == 0 ? 0 : -group[i].min[d];
        max_[d][i] = group[i].max[d] == 0 ? 0 : group[i].max[d];
      }
    }
  }

  /// For each column, a bit for each of up to 32 rows that it meets.
  HWY_INLINE void test(std::span<const Box<D, T>> rows, Words& words) const {
    hn::Vec<BitsTag> misses[vectors];
    for (auto& bits : misses) bits = hn::Set(BitsTag(), ~Bits{0});
    for (std::size_t i = rows.size(); i > 0; --i)
      for (std::size_t v = 0; v < vectors; ++v)
        misses[v] =
            hn::Or(hn::Add(misses[v], misses[v]), hn::ShiftRight<sizeof(T) * 8 - 1>(signs(rows[i - 1], v)));

    alignas(64) std::array<Bits, group_size> wide;
    for (std::size_t v = 0; v < vectors; ++v) hn::Store(hn::Not(misses[v]), BitsTag(), &wide[v * lanes]);
    for (std::size_t i = 0; i < group_size; ++i) words[i] = static_cast<std::int32_t>(wide[i]);
  }

private:
  using Bits = hwy::MakeUnsigned<T>;
  using BitsTag = Tag<Bits>;
  static constexpr std::size_t lanes = hn::MaxLanes(Tag<T>()), vectors = group_size / lanes;

  /// The top bit is set in the lanes that miss `box`.
  [[nodiscard]] HWY_INLINE hn::Vec<BitsTag> signs(const Box<D, T>& box, std::size_t v) const {
    const Tag<T> tag;
    auto any = hn::Zero(BitsTag());
    for (std::size_t d = 0; d < D; ++d) {
      const auto below = hn::Add(hn::Load(tag, &minus_min_[d][v * lanes]), hn::Set(tag, box.max[d]));
      const auto above = hn::Sub(hn::Load(tag, &max_[d][v * lanes]), hn::Set(tag, box.min[d]));
      any = hn::Or(any, hn::Or(hn::BitCast(BitsTag(), below), hn::BitCast(BitsTag(), above)));
    }
    return any;
  }

  alignas(64) T minus_min_[D][group_size], max_[D][group_size];
};

/// The bits of the rows from `first_row` that come after each lane's column, which is under 32 further on.
HWY_INLINE Ints after_diagonal(Ints columns, std::size_t first_row) {
  const Tag<std::uint32_t> tag;
  const auto count = hn::BitCast(tag, hn::Sub(columns, splat(static_cast<std::int32_t>(first_row))));
  return hn::BitCast(IntTag(), hn::Shl(hn::Set(tag, ~1U), count));
}

template <std::size_t D, class T>
void test_columns(const PairTable<D, T>& table, std::size_t begin, std::size_t end, PairOutput& output) {
  ABUT_ASSERT(begin % group_size == 0 && end <= table.columns.size());
  HitList hits(table.columns_first ? Role::first_set : Role::second_set, nullptr, {}, output);
  for (std::size_t column = begin; column < end; column += group_size) {
    const std::size_t column_end = std::min(column + group_size, end);
    const ColumnGroup<D, T> group(table.columns.subspan(column, column_end - column));
    const std::size_t row_end = table.rows.size();
    for (std::size_t row = table.one_set ? column : 0; row < row_end; row += word_rows) {
      alignas(64) Words words;
      group.test(table.rows.subspan(row, std::min(word_rows, row_end - row)), words);
      for (std::size_t i = column; i < column_end; i += int_lanes) {
        Ints bits = load(&words[i - column]);
        if (table.one_set && row == column) bits = hn::And(bits, after_diagonal(positions(i), row));
        hits.add(bits, positions(i), splat(static_cast<std::int32_t>(row)), lanes_below(i, column_end));
      }
      hits.write_if_full();
      if (output.stopped()) return;
    }
  }
  hits.write();
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
void test_all_pairs(const PairTable<D, T>& table, std::size_t begin, std::size_t end, PairOutput& output) {
  ABUT_DISPATCH(test_columns, <D, T>)(table, begin, end, output);
}

ABUT_INSTANTIATE_FUNCTION(test_all_pairs);

}  // namespace abut::detail
#endif
