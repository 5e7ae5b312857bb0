#include "automatic/tile_sweeper.hpp"

namespace abut::detail {

std::uint64_t TileSweeper::load(std::span<const TileBins> bins, std::size_t tile, const TileFrame& frame,
                                const std::array<Lookup, 2>& lookups) {
  sets_ = bins.size();
  dimensions_ = frame.dimensions;
  for (std::size_t set = 0; set < sets_; ++set) {
    sides_[set].make_room(bins[set].size(tile), frame.buckets());
    const Runs next = tile + 1 < bins[set].tiles() ? bins[set].runs(tile + 1, next_runs_) : Runs();
    sort_by_bucket(bins[set].runs(tile, runs_), next, frame, sides_[set].list, lookups[set],
                   sides_[set].sorted.data());
  }
  std::uint64_t tests = 0;
  for (std::size_t set = 0; set < sets_; ++set) {
    unpack(sides_[set].sorted.data(), frame, role(set), opposite(set).bucket_start, sides_[set].list);
    tests += sides_[set].list.tests;
  }
  return tests;
}

void TileSweeper::output_pairs(Wanted wanted, SettleTies settle_ties, PairOutput& output) const {
  for (std::size_t set = 0; set < sets_; ++set)
    sweep(dimensions_, role(set), sides_[set].list, opposite(set), wanted, settle_ties, output);
}

std::size_t TileSweeper::bytes() const {
  std::size_t total = bytes_of(runs_) + bytes_of(next_runs_);
  for (const Side& side : sides_)
    total += side.sorted.bytes() + side.bucket_starts.bytes() + side.position_arrays.bytes() +
             side.step_arrays.bytes();
  return total;
}

void TileSweeper::Side::make_room(std::size_t size, std::size_t buckets) {
  list.size = size;
  list.bucket_start = bucket_starts.reserve(buckets + 1);
  sorted.reserve(size + SweepList::padding);

  const std::size_t length = SweepList::array_length(size);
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
