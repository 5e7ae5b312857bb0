#include "methods/automatic/tile_sweeper.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace abut::detail {

TileFrame frame_of_tile(const Grid& grid, std::size_t tile, std::size_t dimensions, std::size_t sweep_axis,
                        std::size_t boxes) {
  TileFrame frame{dimensions, sweep_axis, {}, 0, 0};
  for (std::size_t d = 0; d < dimensions; ++d) {
    const std::int32_t band = grid.band_of_tile(d, static_cast<std::int32_t>(tile));
    frame.start[d] = grid.band_start(d, band);
    if (d == sweep_axis) frame.last = grid.band_start(d, band + 1) - 1;
  }
  // One or two boxes a bucket. An exact order would shorten each window by less than one test.
  const auto width = static_cast<std::size_t>(frame.last - frame.start[sweep_axis]);
  frame.bucket_shift = static_cast<int>(std::bit_width(width / boxes));
  return frame;
}

std::uint64_t TileSweeper::load(std::span<const TileBins> bins, std::size_t tile, const TileFrame& frame) {
  sets_ = bins.size();
  dimensions_ = frame.dimensions;
  for (std::size_t set = 0; set < sets_; ++set) {
    sides_[set].sort(bins[set], tile, frame);
    sides_[set].lay_out_list();
  }
  std::uint64_t tests = 0;
  for (std::size_t set = 0; set < sets_; ++set)
    tests += unpack(sides_[set].sorted.data(), frame, role(set), opposite(set).bucket_start, sides_[set].list);
  return tests;
}

void TileSweeper::output_pairs(SettleTies settle_ties, PairOutput& output) const {
  for (std::size_t set = 0; set < sets_; ++set)
    sweep(dimensions_, role(set), sides_[set].list, opposite(set), settle_ties, output);
}

void TileSweeper::output_candidates(PairOutput& output) const {
  for (std::size_t set = 0; set < sets_; ++set) {
    const SweepList &rows = sides_[set].list, &columns = opposite(set);
    for (std::size_t i = 0; i < rows.size; ++i) {
      for (std::int32_t j = rows.window_begin[i]; j < rows.window_end[i]; ++j) {
        if ((rows.earlier[i] & columns.earlier[j]) != 0) continue;
        const auto row = static_cast<std::uint32_t>(rows.id[i]), column = static_cast<std::uint32_t>(columns.id[j]);
        const bool row_first = sets_ == 1 ? row < column : set == 0;
        output.add(row_first ? Pair{row, column} : Pair{column, row});
      }
    }
  }
}

/// A counting sort by bucket.
void TileSweeper::Side::sort(const TileBins& bins, std::size_t tile, const TileFrame& tile_frame) {
  const TileFrame frame = tile_frame;  // a copy, which the compiler knows that no store below can change
  const auto bucket = [&](const CoarseBox& box) { return frame.bucket(low(box.along[frame.sweep_axis])); };
  const auto bucket_count = static_cast<std::size_t>(frame.bucket(frame.last)) + 1;
  list.size = bins.size(tile);
  CoarseBox* const boxes = sorted.reserve(list.size + SweepList::padding);
  std::int32_t* const start = buckets.reserve(bucket_count + 2);
  list.bucket_start = start;

  // Bucket k is counted at start[k + 2], and filled from start[k + 1], which leaves start[k] at its start.
  std::fill_n(start, bucket_count + 2, 0);
  bins.for_each_run(tile, [&](std::span<const CoarseBox> run) {
    for (const CoarseBox& box : run) ++start[bucket(box) + 2];
  });
  std::partial_sum(start, start + bucket_count + 1, start);
  bins.for_each_run(tile, [&](std::span<const CoarseBox> run) {
    for (const CoarseBox& box : run) boxes[start[bucket(box) + 1]++] = box;
  });
  std::fill_n(boxes + list.size, SweepList::padding, CoarseBox{});
}

void TileSweeper::Side::lay_out_list() {
  const std::array arrays = {&list.front[0], &list.reach[0], &list.front[1], &list.reach[1],     &list.front[2],
                             &list.reach[2], &list.id,       &list.earlier,  &list.window_begin, &list.window_end};
  // An odd number of cache lines each, so that the arrays do not compete for the same cache sets.
  const std::size_t length = ((list.size + SweepList::padding + 15) / 16 | 1) * 16;
  std::int32_t* next = fields.reserve(arrays.size() * length);
  for (std::int32_t** const array : arrays) *array = std::exchange(next, next + length);
}

}  // namespace abut::detail
