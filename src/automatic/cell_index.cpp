#include "automatic/cell_index.hpp"

#include <algorithm>
#include <bit>

#include "support/assert.hpp"
#include "support/sort.hpp"

#define HWY_TARGET_INCLUDE "automatic/cell_index.cpp"
#include "simd/kernel.hpp"

#include "automatic/coarse-inl.hpp"

ABUT_KERNELS_BEGIN

/// For each box: window = windows[the cell of its min corner]. It is deferred if that cell is crowded, or if
/// on some axis max - reach is past the cell. Otherwise, unless the cell is empty, it is a probe.
template <std::size_t D>
std::size_t look_up_in(const CellIndex::Table table, const Block& block, std::size_t position, Probes& probes,
                       std::int32_t* deferred) {
  const std::size_t size = block.size;
  std::size_t probe_count = probes.size, deferred_count = 0;
  for (std::size_t i = 0; i < size; i += int_lanes) {
    Ints cell = splat(0), overshoot = splat(0);
    for (std::size_t d = D; d-- > 0;) {
      const Ints interval = load(&block.along[d][i]), min = low_half(interval);
      const Ints band = hn::Shr(min, splat(step_bits - table.band_bits[d]));
      cell = d == D - 1 ? band : hn::Or(hn::Shl(cell, splat(table.band_bits[d])), band);
      const Ints band_end = hn::Or(min, splat((steps >> table.band_bits[d]) - 1));
      overshoot = hn::Max(overshoot, hn::Sub(high_half(interval), hn::Add(band_end, splat(table.reach[d]))));
    }
    const Ints window = hn::GatherIndex(IntTag(), table.windows, cell);
    const Ints count = hn::And(window, splat(CellIndex::crowded));

    const auto real = lanes_below(i, size);
    const auto is_deferred =
        hn::And(real, hn::Or(hn::Gt(overshoot, splat(0)), hn::Eq(count, splat(CellIndex::crowded))));
    if (!hn::AllFalse(IntTag(), is_deferred))
      deferred_count += append_chosen(positions(position + i), is_deferred, deferred + deferred_count);

    const Choice choice(hn::AndNot(is_deferred, hn::And(real, hn::Gt(count, splat(0)))));
    for (std::size_t d = 0; d < D; ++d) choice.write(load(&block.along[d][i]), &probes.along[d][probe_count]);
    choice.write(positions(position + i), &probes.position[probe_count]);
    choice.write(window, &probes.window[probe_count]);
    probe_count += choice.count();
  }
  probes.size = probe_count;
  return deferred_count;
}

std::size_t look_up_block(const CellIndex::Table& table, const Block& block, std::size_t position,
                          Probes& probes, std::int32_t* deferred) {
  return (table.dimensions == 2 ? look_up_in<2> : look_up_in<3>)(table, block, position, probes, deferred);
}

/// Splits each probe's intervals into min and max, and its window into begin and end. Returns the total
/// length of the windows.
std::uint64_t unpack_probes(std::size_t dimensions, const Probes& probes, ProbeRows& rows) {
  const std::size_t size = probes.size;
  for (std::size_t i = 0; i < size; i += int_lanes) {
    store_sweep_bounds(load(&probes.along[0][i]), &rows.min[0][i], &rows.max[0][i]);
    for (std::size_t d = 1; d < dimensions; ++d)
      store_cross_bounds(load(&probes.along[d][i]), 0, 1, &rows.min[d][i], &rows.max[d][i]);
  }

  Ints tests = splat(0);
  for (std::size_t i = 0; i < size; i += int_lanes) {
    const Ints window = hn::IfThenElseZero(lanes_below(i, size), load(&probes.window[i]));
    const Ints begin = hn::ShiftRight<CellIndex::Table::count_bits>(window);
    const Ints count = hn::And(window, splat(CellIndex::crowded));
    store(begin, &rows.window_begin[i]);
    store(hn::Add(begin, count), &rows.window_end[i]);
    tests = hn::Add(tests, count);
  }
  return static_cast<std::uint64_t>(hn::GetLane(hn::SumOfLanes(IntTag(), tests)));
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

static_assert(CellIndex::crowded == (1 << CellIndex::Table::count_bits) - 1);

void CellIndex::build(std::size_t dimensions, Run boxes, Grid grid, const Reach& reach,
                      std::size_t max_entries) {
  ABUT_ASSERT(grid.tiles() <= max_cells && std::has_single_bit(static_cast<std::uint32_t>(grid.tiles())));
  ABUT_ASSERT(boxes.size() <= max_entries && max_entries < 1U << (31 - Table::count_bits));
  table_ = {dimensions, {}, reach, nullptr};
  for (std::size_t d = 0; d < 3; ++d)
    table_.band_bits[d] = std::countr_zero(static_cast<std::uint32_t>(grid.bands[d]));
  std::size_t entries = entries_of(boxes);
  for (; entries > max_entries; entries = entries_of(boxes)) --*std::ranges::max_element(table_.band_bits);
  make_columns(entries);

  const std::size_t cells = std::size_t{1}
                            << (table_.band_bits[0] + table_.band_bits[1] + table_.band_bits[2]);
  std::int32_t* const windows = windows_.reserve(cells + 1);
  const CountingSort sort(windows, cells);
  for (const CoarseBox& box : boxes) for_each_cell(box, [&](std::int32_t cell) { sort.count(cell); });
  sort.finish_counting();
  for (std::size_t i = boxes.size(); i-- > 0;) {
    const CoarseBox& box = boxes[i];
    for_each_cell(box, [&, columns = columns_](std::int32_t cell) {
      const std::int32_t at = sort.place(cell);
      columns.id[at] = box.id;
      columns.min[0][at] = signed_step(low(box.along[0]));
      columns.max[0][at] = signed_step(high(box.along[0]));
      for (std::size_t d = 1; d < 3; ++d) {
        columns.min[d][at] = static_cast<std::int16_t>(low(box.along[d]) / 2);
        columns.max[d][at] = static_cast<std::int16_t>(high(box.along[d]) / 2);
      }
    });
  }
  for (std::size_t cell = 0; cell < cells; ++cell)
    windows[cell] = windows[cell] << Table::count_bits | std::min(windows[cell + 1] - windows[cell], crowded);
  table_.windows = windows;
}

std::size_t CellIndex::look_up(const Block& block, std::size_t position, Probes& probes,
                               std::int32_t* deferred) const {
  ABUT_ASSERT(probes.size < Probes::full_size);
  return ABUT_DISPATCH(look_up_block)(table_, block, position, probes, deferred);
}

SweepList CellIndex::rows(Probes& probes, ProbeRows& memory) const {
  SweepList rows{};
  rows.size = probes.size;
  for (std::size_t d = 0; d < 3; ++d) {
    rows.min[d] = memory.min[d].data();
    rows.max[d] = memory.max[d].data();
  }
  rows.id = probes.position.data();
  rows.window_begin = memory.window_begin.data();
  rows.window_end = memory.window_end.data();
  rows.tests = ABUT_DISPATCH(unpack_probes)(table_.dimensions, probes, memory);
  return rows;
}

CellIndex::Cells CellIndex::cells_of(const CoarseBox& box) const {
  Cells cells{};
  for (std::size_t d = 0; d < 3; ++d) {
    const int shift = step_bits - table_.band_bits[d];
    cells.first[d] = std::max(low(box.along[d]) - table_.reach[d], 0) >> shift;
    cells.last[d] = high(box.along[d]) >> shift;
  }
  return cells;
}

std::size_t CellIndex::entries_of(Run boxes) const {
  std::size_t entries = 0;
  for (const CoarseBox& box : boxes) {
    const auto [first, last] = cells_of(box);
    entries += static_cast<std::size_t>((last[0] - first[0] + 1) * (last[1] - first[1] + 1) *
                                        (last[2] - first[2] + 1));
  }
  return entries;
}

template <class Visitor>
void CellIndex::for_each_cell(const CoarseBox& box, Visitor visit) const {
  const auto [first, last] = cells_of(box);
  const std::array<int, 3> bits = table_.band_bits;
  for (std::int32_t z = first[2]; z <= last[2]; ++z)
    for (std::int32_t y = first[1]; y <= last[1]; ++y)
      for (std::int32_t x = first[0]; x <= last[0]; ++x) visit((z << bits[1] | y) << bits[0] | x);
}

void CellIndex::make_columns(std::size_t size) {
  const std::size_t length = SweepList::array_length(size);
  std::int16_t* const bounds = steps_.reserve(6 * length);
  columns_.size = size;
  for (std::size_t d = 0; d < 3; ++d) {
    columns_.min[d] = bounds + 2 * d * length;
    columns_.max[d] = columns_.min[d] + length;
  }
  columns_.id = ids_.reserve(length);
}

}  // namespace abut::detail
#endif
