#include "automatic/tile_bins.hpp"

#include <hwy/base.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "support/assert.hpp"

namespace abut::detail {
namespace {

/// Twice the copies of a box that any plan expects. Beyond that, its sample has missed some giants.
constexpr std::size_t max_tiles_per_box = 10;
constexpr std::size_t boxes_per_line = 64 / sizeof(CoarseBox), fetch_ahead = 2 * boxes_per_line;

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

Runs TileBins::runs(std::size_t tile, std::vector<Run>& storage) const {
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

std::size_t TileBins::bytes() const {
  std::size_t total = bytes_of(stretches_);
  for (const Stretch& stretch : stretches_)
    total += stretch.pool.bytes() + stretch.next_chunk.bytes() + stretch.scratch.bytes() +
             bytes_of(stretch.ends) + bytes_of(stretch.full_chunks);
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
    hwy::Prefetch(pool.data() + (chunks + 1) * chunk_size + i);
}

/// `all` and `tile_ends` are the data of `pool` and `ends`, which the caller can keep in registers.
HWY_INLINE void TileBins::Stretch::append(const CoarseBox& box, std::size_t tile, CoarseBox* all,
                                          std::size_t* tile_ends) {
  const std::size_t at = tile_ends[tile];
  tile_ends[tile] = at + 1;  // before the box: the next one may be waiting to read it
  all[at] = box;
  hwy::Prefetch(all + at + fetch_ahead);  // there are too many tiles for the processor to follow each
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
    first[d] = grid.band_of_step(d, low(box.along[d]));
    last[d] = grid.band_of_step(d, high(box.along[d]));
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

}  // namespace abut::detail
