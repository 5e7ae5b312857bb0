#include "automatic/grid_join.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "geometry/predicates.hpp"
#include "support/assert.hpp"
#include "support/sort.hpp"

#define HWY_TARGET_INCLUDE "automatic/grid_join.cpp"
#include "simd/kernel.hpp"

#include "automatic/coarse-inl.hpp"

ABUT_KERNELS_BEGIN

/// For each box: window = windows[the cell of its min corner]. It is deferred if that cell is crowded, or if
/// on some axis max - reach is past the cell. Otherwise, unless the cell is empty, it is a lookup.
template <std::size_t D>
std::size_t look_up_in(const CellIndex::Table table, const Block& block, std::size_t position,
                       Lookups& lookups, std::int32_t* deferred) {
  const std::size_t size = block.size;
  std::size_t lookup_count = lookups.size, deferred_count = 0;
  for (std::size_t i = 0; i < size; i += int_lanes) {
    Ints cell = splat(0), overshoot = splat(0);
    for (std::size_t d = D; d-- > 0;) {
      const Ints interval = load(&block.along[d][i]), min = low_half(interval);
      const Ints band = hn::Shr(min, splat(tick_bits - table.band_bits[d]));
      cell = d == D - 1 ? band : hn::Or(hn::Shl(cell, splat(table.band_bits[d])), band);
      const Ints band_end = hn::Or(min, splat((ticks >> table.band_bits[d]) - 1));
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
    for (std::size_t d = 0; d < D; ++d)
      choice.write(load(&block.along[d][i]), &lookups.along[d][lookup_count]);
    choice.write(positions(position + i), &lookups.position[lookup_count]);
    choice.write(window, &lookups.window[lookup_count]);
    lookup_count += choice.count();
  }
  lookups.size = lookup_count;
  return deferred_count;
}

std::size_t look_up_block(const CellIndex::Table& table, const Block& block, std::size_t position,
                          Lookups& lookups, std::int32_t* deferred) {
  return (table.dimensions == 2 ? look_up_in<2> : look_up_in<3>)(table, block, position, lookups, deferred);
}

/// Splits each lookup's intervals into min and max, and its window into begin and end. Returns the total
/// length of the windows.
std::uint64_t unpack_lookups(std::size_t dimensions, const Lookups& lookups, LookupRows& rows) {
  const std::size_t size = lookups.size;
  for (std::size_t i = 0; i < size; i += int_lanes) {
    store_sweep_bounds(load(&lookups.along[0][i]), &rows.min[0][i], &rows.max[0][i]);
    for (std::size_t d = 1; d < dimensions; ++d)
      store_cross_bounds(load(&lookups.along[d][i]), 0, 1, &rows.min[d][i], &rows.max[d][i]);
  }

  Ints tests = splat(0);
  for (std::size_t i = 0; i < size; i += int_lanes) {
    const Ints window = hn::IfThenElseZero(lanes_below(i, size), load(&lookups.window[i]));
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
  store_.make_room(entries, columns_);
  columns_.pad();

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
      columns.min[0][at] = signed_tick(low(box.along[0]));
      columns.max[0][at] = signed_tick(high(box.along[0]));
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

std::size_t CellIndex::look_up(const Block& block, std::size_t position, Lookups& lookups,
                               std::int32_t* deferred) const {
  ABUT_ASSERT(lookups.size < Lookups::full_size);
  return ABUT_DISPATCH(look_up_block)(table_, block, position, lookups, deferred);
}

SweepList CellIndex::rows(Lookups& lookups, LookupRows& memory) const {
  SweepList rows{};
  rows.size = lookups.size;
  for (std::size_t d = 0; d < 3; ++d) {
    rows.min[d] = memory.min[d].data();
    rows.max[d] = memory.max[d].data();
  }
  rows.id = lookups.position.data();
  rows.window_begin = memory.window_begin.data();
  rows.window_end = memory.window_end.data();
  rows.tests = ABUT_DISPATCH(unpack_lookups)(table_.dimensions, lookups, memory);
  return rows;
}

CellIndex::Cells CellIndex::cells_of(const CoarseBox& box) const {
  Cells cells{};
  for (std::size_t d = 0; d < 3; ++d) {
    const int shift = tick_bits - table_.band_bits[d];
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

namespace {

/// A join costs a fraction of a sweep for each box, so a job, and a worker's share, needs more of them.
constexpr std::size_t lookups_per_job = 8192;
/// A job's stretch of the deferred list. Whole vectors are written to it.
constexpr std::size_t deferred_stretch = lookups_per_job + 16;
/// An index may list its boxes this many times as often as the sample promised, which may have missed giants.
constexpr double max_index_surprise = 4;

}  // namespace

template <std::size_t D, class T>
std::uint64_t GridJoin<D, T>::search(const Region<D, T>& region, const Plan<D, T>& plan, Wanted wanted,
                                     const Workers& workers, PairOutput& output) {
  ABUT_ASSERT(region.sets == 2 && plan.tactic == Tactic::join);
  const Workers busy = workers.for_work(region.members[1 - region.smaller_set()].size, lookups_per_job);
  if (scratch_.capacity() < busy.count()) scratch_ = Buffer<Scratch>(busy.count());
  index_small_set(region.members[region.smaller_set()], plan);

  const std::size_t size = region.members[1 - region.smaller_set()].size;
  const std::size_t jobs = (size + lookups_per_job - 1) / lookups_per_job;
  refill(results_, jobs);
  deferred_.reserve(size + jobs * (deferred_stretch - lookups_per_job));
  jobs_.run(busy, jobs, output, [&](std::size_t job, std::size_t worker, PairOutput& own) {
    results_[job] = look_up(region, plan, wanted, job, scratch_[worker], own);
  });

  std::uint64_t tests = 0;
  deferred_count_ = 0;
  for (std::size_t job = 0; job < jobs; ++job) {
    std::memmove(deferred_.data() + deferred_count_, deferred_.data() + job * deferred_stretch,
                 results_[job].deferred * sizeof(std::int32_t));
    deferred_count_ += results_[job].deferred;
    tests += results_[job].tests;
  }
  return tests;
}

template <std::size_t D, class T>
void GridJoin<D, T>::index_small_set(const Members<D, T>& members, const Plan<D, T>& plan) {
  CoarseBox* const coarse = coarse_.reserve(members.size);
  Block& block = scratch_[0].block;
  for (std::size_t first = 0; first < members.size; first += Block::capacity) {
    block.size = std::min(Block::capacity, members.size - first);
    members.read(first, plan.quantizer, block);
    for (std::size_t i = 0; i < block.size; ++i)
      coarse[first + i] = {{block.along[0][i], block.along[1][i], D == 3 ? block.along[2][i] : 0},
                           static_cast<std::int32_t>(first + i)};
  }
  const double max_entries = max_index_surprise * plan.copies * static_cast<double>(members.size);
  index_.build(D, {coarse, members.size}, plan.grid, plan.reach, static_cast<std::size_t>(max_entries));
}

template <std::size_t D, class T>
auto GridJoin<D, T>::look_up(const Region<D, T>& region, const Plan<D, T>& plan, Wanted wanted,
                             std::size_t job, Scratch& scratch, PairOutput& output) -> JobResult {
  const auto settle_ties = [first = region.members[0], second = region.members[1]](std::span<Pair> ties) {
    return keep_if(ties, [=](Pair pair) { return meet(first.box(pair.a), second.box(pair.b)); });
  };
  const Role role = region.smaller_set() == 0 ? Role::second_set : Role::first_set;
  const Members<D, T>& members = region.members[1 - region.smaller_set()];
  const std::size_t end = std::min(members.size, (job + 1) * lookups_per_job);
  std::int32_t* const deferred = deferred_.data() + job * deferred_stretch;

  JobResult result{0, 0};
  auto& [block, lookups, memory] = scratch;
  lookups.size = 0;
  for (std::size_t first = job * lookups_per_job; first < end && !output.stopped();
       first += Block::capacity) {
    block.size = std::min(Block::capacity, end - first);
    members.read(first, plan.quantizer, block);
    result.deferred += index_.look_up(block, first, lookups, deferred + result.deferred);
    if (lookups.size < (first + block.size == end ? 1 : Lookups::full_size)) continue;

    const SweepList rows = index_.rows(lookups, memory);
    sweep(D, role, rows, index_.columns(), wanted, settle_ties, output);
    result.tests += rows.tests;
    lookups.size = 0;
  }
  return result;
}

ABUT_INSTANTIATE_CLASS(GridJoin);

}  // namespace abut::detail
#endif
