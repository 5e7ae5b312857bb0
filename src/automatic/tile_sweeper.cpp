#include "automatic/tile_sweeper.hpp"

#include <algorithm>

namespace abut::detail {

std::uint64_t TileSweeper::load(std::span<const TileBins> bins, std::size_t tile, const TileFrame& frame,
                                const std::array<Lookup, 2>& lookups) {
  sets_ = bins.size();
  dimensions_ = frame.dimensions;
  for (std::size_t set = 0; set < sets_; ++set) {
    sides_[set].make_room(bins[set].size(tile), frame.buckets());
    sort_by_bucket(bins[set].runs(tile, runs_), frame, sides_[set].list, lookups[set],
                   sides_[set].sorted.data());
  }
  std::uint64_t tests = 0;
  for (std::size_t set = 0; set < sets_; ++set) {
    unpack(sides_[set].sorted.data(), frame, role(set), opposite(set).bucket_start, sides_[set].list);
    tests += sides_[set].list.tests;
  }
  return tests;
}

void TileSweeper::output_pairs(SettleTies settle_ties, PairOutput& output) const {
  for (std::size_t set = 0; set < sets_; ++set)
    sweep(dimensions_, role(set), sides_[set].list, opposite(set), settle_ties, output);
}

void TileSweeper::output_candidates(PairOutput& output) const {
  for (std::size_t set = 0; set < sets_; ++set) {
    const SweepList &rows = sides_[set].list, &columns = opposite(set);
    for (std::size_t i = 0; i < rows.size && !output.stopped(); ++i) {
      for (std::int32_t j = rows.window_begin[i]; j < rows.window_end[i]; ++j) {
        const auto met_earlier = [&](std::size_t axis) {
          return axis < dimensions_ && std::max(rows.min[axis][i], columns.min[axis][j]) < rows.start[axis];
        };
        if (met_earlier(1) || met_earlier(2)) continue;
        const auto row = static_cast<std::uint32_t>(rows.id[i]),
                   column = static_cast<std::uint32_t>(columns.id[j]);
        const bool row_first = sets_ == 1 ? row < column : set == 0;
        output.add(row_first ? Pair{row, column} : Pair{column, row});
      }
    }
  }
}

std::size_t TileSweeper::bytes() const {
  std::size_t total = bytes_of(runs_);
  for (const Side& side : sides_)
    total += side.sorted.bytes() + side.bucket_starts.bytes() + side.position_arrays.bytes() +
             side.step_arrays.bytes();
  return total;
}

void TileSweeper::Side::make_room(std::size_t size, std::size_t buckets) {
  list.size = size;
  list.bucket_start = bucket_starts.reserve(buckets + 2);
  sorted.reserve(size + SweepList::padding);

  // An odd number of cache lines each, so that the arrays do not compete for the same cache sets.
  const std::size_t length = ((list.size + SweepList::padding + 31) / 32 | 1) * 32;
  std::int16_t* const bounds = step_arrays.reserve(6 * length);
  for (std::size_t d = 0; d < 3; ++d) {
    list.min[d] = bounds + 2 * d * length;
    list.max[d] = list.min[d] + length;
  }
  list.id = position_arrays.reserve(3 * length);
  list.window_begin = list.id + length;
  list.window_end = list.window_begin + length;
}

}  // namespace abut::detail
