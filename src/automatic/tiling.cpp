#include "automatic/tiling.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "support/assert.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// A tile that keeps more of its region's possible pairs than this has shed no more than the outliers that a
/// sample ignores.
constexpr double stalled_share = 15.0 / 16;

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

}  // namespace

template <std::size_t D, class T>
void Tiling<D, T>::build(const Region<D, T>& region, const Plan<D, T>& plan, const Workers& workers) {
  ABUT_ASSERT(plan.has_tiles());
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
  TileFrame frame{D, plan_.sweep_axis, {}, 0, 0, {}};
  for (std::size_t d = 0; d < D; ++d) {
    const std::int32_t band = grid.band_of_tile(d, static_cast<std::int32_t>(tile));
    frame.start[d] = grid.band_start(d, band);
    frame.cross_shift[d] = grid.bands[d] == 1 ? 1 : 0;
    if (d == frame.sweep_axis) frame.last = grid.band_start(d, band + 1) - 1;
  }
  ABUT_ASSERT(load_of(tile) > 0 && frame.last >= frame.start[frame.sweep_axis]);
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
  for (std::size_t set = 0; set < region.sets; ++set) {
    const std::size_t size = bins_[set].size(tile);
    stores[set].reserve(size + SweepList::padding);
    list_members(bins_[set].runs(tile, runs), frame, stores[set].ids.data(), stores[set].earlier.data());
    region.members[set] = stores[set].members(region_.members[set].input, 0, size);
  }
  ++region.depth;
  region.stalls += static_cast<double>(region.possible_pairs()) >
                   stalled_share * static_cast<double>(region_.possible_pairs());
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
