#include "automatic/tiling.hpp"

#include <hwy/base.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// Moves the mins of the boxes that began before the region to the step that says so.
template <std::size_t D>
void mark_earlier(const std::uint8_t* earlier, Block& block) {
  const std::size_t size = block.size;
  unsigned any = 0;
  for (std::size_t i = 0; i < size; ++i) any |= earlier[i];
  for (std::size_t d = 0; d < D; ++d) {
    if ((any >> d & 1) == 0) continue;
    for (std::size_t i = 0; i < size; ++i) {
      const Interval interval = block.along[d][i];
      block.along[d][i] = (earlier[i] >> d & 1) != 0 ? (interval & ~0xFFFF) | earlier_step : interval;
    }
  }
}

template <std::size_t D, class T>
Members<D, T> gather(Runs runs, std::size_t size, std::array<std::int32_t, 3> start, const Box<D, T>* input,
                     MemberStore& store) {
  store.reserve(size);
  std::int32_t* const ids = store.ids.data();
  std::uint8_t* const earlier = store.earlier.data();

  std::size_t i = 0;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    prefetch_ahead(runs, r);
    for (const CoarseBox& box : runs[r]) {
      unsigned axes = 0;
      for (std::size_t d = 0; d < D; ++d) axes |= unsigned{low(box.along[d]) < start[d]} << d;
      ids[i] = box.id;
      earlier[i++] = static_cast<std::uint8_t>(axes);
    }
  }
  return store.members(input, 0, size);
}

}  // namespace

template <std::size_t D, class T>
void Tiling<D, T>::build(const Region<D, T>& region, const Plan<D, T>& plan, const Workers& workers) {
  region_ = region;
  plan_ = plan;
  while (!fill_bins(0, workers) || (region.sets == 2 && !fill_bins(1, workers)))
    for (std::int32_t& bands : plan_.grid.bands) bands = (bands + 1) / 2;

  std::size_t entries = 0;
  for (const TileBins& set : bins()) entries += set.entries();
  plan_.copies = static_cast<double>(entries) / static_cast<double>(region.size());
}

template <std::size_t D, class T>
bool Tiling<D, T>::fill_bins(std::size_t set, const Workers& workers) {
  const Members<D, T>& members = region_.members[set];
  const auto read = [&](std::size_t first, Block& block) {
    members.read(first, plan_.quantizer, block);
    if (members.ids) {
      std::copy_n(members.ids + first, block.size, block.id.begin());
      mark_earlier<D>(members.earlier + first, block);
    } else {
      std::iota(block.id.begin(), block.id.begin() + block.size, static_cast<std::int32_t>(first));
    }
  };
  return bins_[set].fill(members.size, plan_.grid, plan_.copies,
                         workers.for_work(members.size, boxes_per_worker), read);
}

template <std::size_t D, class T>
std::size_t Tiling<D, T>::load_of(std::size_t tile) const {
  const std::size_t first = bins_[0].size(tile);
  if (region_.sets == 1) return first > 1 ? first : 0;
  const std::size_t second = bins_[1].size(tile);
  return first > 0 && second > 0 ? first + second : 0;
}

template <std::size_t D, class T>
TileFrame Tiling<D, T>::frame_of(std::size_t tile) const {
  const Grid& grid = plan_.grid;
  TileFrame frame{D, plan_.sweep_axis, {}, 0, 0};
  for (std::size_t d = 0; d < D; ++d) {
    const std::int32_t band = grid.band_of_tile(d, static_cast<std::int32_t>(tile));
    frame.start[d] = grid.band_start(d, band);
    if (d == frame.sweep_axis) frame.last = grid.band_start(d, band + 1) - 1;
  }
  // One or two boxes a bucket. An exact order would shorten each window by less than one test.
  const auto width = static_cast<std::size_t>(frame.last - frame.start[frame.sweep_axis]);
  frame.bucket_shift = static_cast<int>(std::bit_width(width / load_of(tile)));
  return frame;
}

template <std::size_t D, class T>
Region<D, T> Tiling<D, T>::region_of(std::size_t tile, std::array<MemberStore, 2>& stores,
                                     std::vector<Run>& runs) const {
  Region<D, T> region = region_;
  const TileFrame frame = frame_of(tile);
  for (std::size_t set = 0; set < region.sets; ++set)
    region.members[set] = gather(bins_[set].runs(tile, runs), bins_[set].size(tile), frame.start,
                                 region_.members[set].input, stores[set]);
  ++region.depth;
  region.stalls += region.possible_pairs() > region_.possible_pairs() / 16 * 15;
  region.copies *= plan_.copies;
  return region;
}

template <std::size_t D, class T>
void Outline<D, T>::add_cells(std::vector<Cell<D, T>>& cells) const {
  for (std::int32_t tile = 0; tile < grid.tiles(); ++tile) {
    Cell<D, T> cell{{}, depth};
    for (std::size_t d = 0; d < D; ++d) {
      const auto edge = [&](std::int32_t band) {
        // The input's outer bands take whatever lies beyond the sampled range.
        constexpr T endless = std::numeric_limits<T>::infinity();
        if (depth == 0 && (band == 0 || band == grid.bands[d])) return band == 0 ? -endless : endless;
        return quantizer.origin[d] + static_cast<T>(grid.band_start(d, band)) / quantizer.scale[d];
      };
      cell.box.min[d] = edge(grid.band_of_tile(d, tile));
      cell.box.max[d] = edge(grid.band_of_tile(d, tile) + 1);
    }
    cells.push_back(cell);
  }
}

#define ABUT_INSTANTIATE(D, T) \
  template class Tiling<D, T>; \
  template struct Outline<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
