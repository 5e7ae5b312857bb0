// Sixteen columns stay in registers while the rows stream past, each leaving a 16-bit mask. A second step
// turns the masks into pairs. Neither step has a branch that depends on a hit.
#include "simd/all_pairs.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/all_pairs.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t group_size = 16;
constexpr std::size_t batch_rows = 256;
constexpr std::size_t rows_per_word = 4;

using RowMasks = std::array<std::uint16_t, batch_rows + rows_per_word>;

template <std::size_t D, class T>
struct ColumnGroup {
  alignas(64) T min[D][group_size], max[D][group_size];

  explicit ColumnGroup(std::span<const Box<D, T>> boxes) {
    for (std::size_t d = 0; d < D; ++d) {
      std::fill_n(min[d], group_size, std::numeric_limits<T>::quiet_NaN());  // meets nothing
      std::fill_n(max[d], group_size, T{});
    }
    for (std::size_t i = 0; i < boxes.size(); ++i)
      for (std::size_t d = 0; d < D; ++d) min[d][i] = boxes[i].min[d], max[d][i] = boxes[i].max[d];
  }

  [[nodiscard]] HWY_INLINE std::uint16_t meeting(const Box<D, T>& box) const {
    const Tag<T> tag;
    unsigned bits = 0;
    for (std::size_t lane = 0; lane < group_size; lane += hn::MaxLanes(tag)) {
      const auto on_axis = [&](std::size_t d) HWY_ATTR {
        return hn::And(hn::Le(hn::Load(tag, min[d] + lane), hn::Set(tag, box.max[d])),
                       hn::Le(hn::Set(tag, box.min[d]), hn::Load(tag, max[d] + lane)));
      };
      auto meets = hn::And(on_axis(0), on_axis(1));
      if constexpr (D == 3) meets = hn::And(meets, on_axis(2));
      bits |= mask_bits(tag, meets) << lane;
    }
    return static_cast<std::uint16_t>(bits);
  }
};

/// Takes one bit from every word that has any left, round after round.
void output_masks(RowMasks& masks, std::size_t rows, Pair corner, bool columns_first, PairOutput& output) {
  std::array<std::uint64_t, batch_rows / rows_per_word> words;
  std::array<std::uint32_t, batch_rows / rows_per_word> first_rows;
  std::size_t live = 0;
  std::fill_n(masks.begin() + rows, rows_per_word, 0);
  for (std::uint32_t row = 0; row < rows; row += rows_per_word) {
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < rows_per_word; ++i) word |= std::uint64_t{masks[row + i]} << (i * group_size);
    words[live] = word;
    first_rows[live] = corner.a + row;
    live += word != 0;
  }
  while (live > 0) {
    const std::size_t count = std::exchange(live, 0);
    Pair* const pairs = output.room(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t word = words[i], rest = word & (word - 1);
      const auto bit = static_cast<std::uint32_t>(std::countr_zero(word));
      const auto row = static_cast<std::uint32_t>(first_rows[i] + bit / group_size);
      const auto column = static_cast<std::uint32_t>(corner.b + bit % group_size);
      pairs[i] = columns_first ? Pair{column, row} : Pair{row, column};
      words[live] = rest;
      first_rows[live] = first_rows[i];
      live += rest != 0;
    }
    output.commit(count);
  }
}

template <std::size_t D, class T>
void test_columns(const PairTable<D, T>& table, std::size_t begin, std::size_t end, PairOutput& output) {
  RowMasks masks;
  for (std::size_t column = begin; column < end; column += group_size) {
    const std::size_t columns = std::min(group_size, end - column);
    const ColumnGroup<D, T> group(table.columns.subspan(column, columns));
    const std::size_t row_end = table.one_set ? column + columns : table.rows.size();
    for (std::size_t first = 0; first < row_end; first += batch_rows) {
      const std::size_t rows = std::min(batch_rows, row_end - first);
      for (std::size_t i = 0; i < rows; ++i) masks[i] = group.meeting(table.rows[first + i]);
      if (table.one_set)  // keep what is above the diagonal
        for (std::size_t row = std::max(first, column); row < first + rows; ++row)
          masks[row - first] &= static_cast<std::uint16_t>(0xFFFEU << (row - column));
      const Pair corner{static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(column)};
      output_masks(masks, rows, corner, table.columns_first, output);
    }
  }
}

ABUT_KERNEL_TABLE(test_columns)

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(test_columns_table);

template <std::size_t D, class T>
void test_all_pairs(const PairTable<D, T>& table, std::size_t begin, std::size_t end, PairOutput& output) {
  ABUT_DISPATCH(test_columns, D, T)(table, begin, end, output);
}

#define ABUT_INSTANTIATE(D, T) \
  template void test_all_pairs(const PairTable<D, T>&, std::size_t, std::size_t, PairOutput&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
