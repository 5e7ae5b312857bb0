#include "automatic/tiling.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <limits>
#include <numeric>

#include "support/assert.hpp"
#include "support/memory.hpp"
#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "automatic/tiling.cpp"
#include "simd/kernel.hpp"

#include "automatic/coarse-inl.hpp"

ABUT_KERNELS_BEGIN

/// For each box: its id, and a bit for each axis on which its min is before the tile's start.
void list_members(Runs runs, const TileFrame frame, std::int32_t* ids, std::uint8_t* earlier) {
  const hn::Rebind<std::uint8_t, IntTag> byte_tag;
  for (std::size_t r = 0; r < runs.size(); ++r) {
    const Run run = runs[r];
    const CoarseBox* const ahead = runs[std::min(r + 2, runs.size() - 1)].data();
    for (std::size_t i = 0; i < run.size(); i += int_lanes) {
      for (std::size_t k = 0; k < int_lanes; k += 4) prefetch(ahead + i + k);
      const Unpacked boxes([&](std::size_t k) HWY_ATTR { return run.data() + i + k; });
      Ints axes = splat(0);
      for (std::size_t d = 0; d < 3; ++d)  // in 2D, the third starts at 0
        axes = hn::Or(
            axes, hn::IfThenElseZero(hn::Lt(low_half(boxes.along[d]), splat(frame.start[d])), splat(1 << d)));
      store(boxes.id, ids + i);
      hn::StoreU(hn::DemoteTo(byte_tag, axes), byte_tag, earlier + i);
    }
    ids += run.size();
    earlier += run.size();
  }
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {
namespace {

/// Twice the copies of a box that any plan expects. Beyond that, its sample has missed some giants.
constexpr std::size_t max_tiles_per_box = 10;
constexpr std::size_t fetch_ahead = 2 * boxes_per_line;
/// A tile that keeps more of its region's possible pairs than this has shed no more than the outliers that a
/// sample ignores.
constexpr double stalled_share = 15.0 / 16;

/// Moves the mins of the boxes that began before the region to the tick that says so.
template <std::size_t D>
void mark_earlier(const std::uint8_t* earlier, Block& block) {
  const std::size_t size = block.size;
  unsigned any = 0;
  for (std::size_t i = 0; i < size; ++i) any |= earlier[i];
  for (std::size_t d = 0; d < D; ++d) {
    if ((any >> d & 1) == 0) continue;
    for (std::size_t i = 0; i < size; ++i) {
      const Interval interval = block.along[d][i];
      block.along[d][i] = (earlier[i] >> d & 1) != 0 ? (interval & ~0xFFFF) | earlier_tick : interval;
    }
  }
}

}  // namespace

bool TileBins::fill(std::size_t boxes, const Grid& grid, double expected_copies, const Workers& workers,
                    Reader read) {
  const auto tiles = static_cast<std::size_t>(grid.tiles());
  const std::size_t blocks = (boxes + Block::capacity - 1) / Block::capacity;
  const std::size_t max_entries = max_tiles_per_box * boxes + chunk_size * tiles;
  if (stretches_.size() < workers.count()) stretches_.resize(workers.count());
  stretches_in_use_ = workers.count();

  std::atomic<std::size_t> large_entries = 0;  // shared, so that all the workers stop once there are too many
  workers.run(stretches_in_use_, [&](std::size_t worker) {
    const std::size_t begin = blocks * worker / stretches_in_use_ * Block::capacity;
    const std::size_t end = std::min(boxes, blocks * (worker + 1) / stretches_in_use_ * Block::capacity);
    Stretch& stretch = stretches_[worker];
    stretch.start(tiles, static_cast<std::size_t>(static_cast<double>(end - begin) * expected_copies));

    Block block{};
    Placements& placements = stretch.scratch[0];
    for (std::size_t first = begin; first < end && large_entries <= max_entries; first += Block::capacity) {
      block.size = std::min(Block::capacity, end - first);
      read(first, block);
      place(block, grid, placements);
      stretch.add(placements);
      if (placements.large_count == 0) continue;
      const std::size_t before = stretch.entries;
      for (std::size_t i = 0; i < placements.large_count; ++i)
        stretch.add_large(placements.boxes[placements.large[i]], grid);
      large_entries += stretch.entries - before;
    }
  });
  return large_entries <= max_entries;
}

std::size_t TileBins::size(std::size_t tile) const {
  std::size_t total = 0;
  for (std::size_t i = 0; i < stretches_in_use_; ++i)
    total += stretches_[i].full_chunks[tile] * chunk_size + stretches_[i].ends[tile] % chunk_size;
  return total;
}

Runs TileBins::runs(std::size_t tile, ScopedVector<Run>& storage) const {
  storage.clear();
  reserve_with_headroom(storage, size(tile) / chunk_size + stretches_in_use_);
  for (const Stretch& stretch : std::span(stretches_).first(stretches_in_use_)) {
    const std::size_t end = stretch.ends[tile], last = end / chunk_size;
    for (std::size_t chunk = tile; chunk != last; chunk = stretch.next_chunk[chunk])
      storage.emplace_back(&stretch.pool[chunk * chunk_size], chunk_size);
    storage.emplace_back(&stretch.pool[last * chunk_size], end % chunk_size);
  }
  return storage;
}

std::size_t TileBins::entries() const {
  std::size_t total = 0;
  for (std::size_t i = 0; i < stretches_in_use_; ++i) total += stretches_[i].entries;
  return total;
}

void TileBins::Stretch::start(std::size_t tiles, std::size_t expected_entries) {
  chunks = entries = 0;
  reserve_chunks(2 * tiles + expected_entries / chunk_size);
  chunks = tiles;
  refill(full_chunks, tiles);
  refill(ends, tiles);
  for (std::size_t tile = 0; tile < tiles; ++tile) ends[tile] = tile * chunk_size;
}

void TileBins::Stretch::reserve_chunks(std::size_t more) {
  constexpr std::size_t spare = 2;  // for readers that go past a run's end, and the fetch in new_chunk
  pool.reserve((chunks + more + spare) * chunk_size, chunks * chunk_size);
  next_chunk.reserve(chunks + more, chunks);
}

/// Follows the chunk that has just filled, and ends at `end`, with an empty one.
void TileBins::Stretch::new_chunk(std::size_t tile, std::size_t end) {
  next_chunk[end / chunk_size - 1] = static_cast<std::uint32_t>(chunks);
  ++full_chunks[tile];
  ends[tile] = chunks++ * chunk_size;
  // No tile's end comes before a chunk's first boxes, so they are fetched now for one that is soon to be
  // taken.
  for (std::size_t i = 0; i < fetch_ahead; i += boxes_per_line)
    prefetch(pool.data() + (chunks + 1) * chunk_size + i);
}

/// `all` and `tile_ends` are the data of `pool` and `ends`, which the caller can keep in registers.
HWY_INLINE void TileBins::Stretch::append(const CoarseBox& box, std::size_t tile, CoarseBox* all,
                                          std::size_t* tile_ends) {
  const std::size_t at = tile_ends[tile];
  tile_ends[tile] = at + 1;  // before the box: the next one may be waiting to read it
  all[at] = box;
  prefetch(all + at + fetch_ahead);  // there are too many tiles for the processor to follow each
  if (HWY_UNLIKELY((at + 1) % chunk_size == 0)) new_chunk(tile, at + 1);
}

void TileBins::Stretch::add(const Placements& placements) {
  const std::size_t count = placements.place_count;
  reserve_chunks(std::min(count, ends.size() + count / chunk_size));
  CoarseBox* const all = pool.data();
  std::size_t* const tile_ends = ends.data();
  const auto add_place = [&](std::size_t i) {
    const auto place = static_cast<std::uint32_t>(placements.places[i]);
    ABUT_ASSERT(place >> Placements::tile_shift < ends.size());
    append(placements.boxes[place % Block::capacity], place >> Placements::tile_shift, all, tile_ends);
  };
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4)  // GCC does not unroll this loop by itself
    for (std::size_t k = 0; k < 4; ++k) add_place(i + k);
  for (; i < count; ++i) add_place(i);
  entries += count;
}

void TileBins::Stretch::add_large(const CoarseBox& box, const Grid& grid) {
  std::array<std::int32_t, 3> first{}, last{};
  std::size_t count = 1;
  for (std::size_t d = 0; d < 3; ++d) {
    first[d] = grid.band_of_tick(d, low(box.along[d]));
    last[d] = grid.band_of_tick(d, high(box.along[d]));
    count *= static_cast<std::size_t>(last[d] - first[d] + 1);
  }
  reserve_chunks(count);
  for (std::int32_t z = first[2]; z <= last[2]; ++z)
    for (std::int32_t y = first[1]; y <= last[1]; ++y)
      for (std::int32_t x = first[0]; x <= last[0]; ++x) {
        const std::int32_t tile = x + y * grid.stride(1) + z * grid.stride(2);
        append(box, static_cast<std::size_t>(tile), pool.data(), ends.data());
      }
  entries += count;
}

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
                                     ScopedVector<Run>& runs) const {
  Region<D, T> region = region_;
  const TileFrame frame = frame_of(tile);
  for (std::size_t set = 0; set < region.sets; ++set) {
    const std::size_t size = bins_[set].size(tile);
    stores[set].reserve(size + 16);  // whole vectors are written
    ABUT_DISPATCH(list_members)(bins_[set].runs(tile, runs), frame, stores[set].ids.data(),
                                stores[set].earlier.data());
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
        constexpr T infinity = std::numeric_limits<T>::infinity();
        if (depth == 0 && (band == 0 || band == grid.bands[d])) return band == 0 ? -infinity : infinity;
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
#endif
