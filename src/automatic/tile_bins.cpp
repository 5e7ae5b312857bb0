#include "automatic/tile_bins.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <atomic>

namespace abut::detail {
namespace {

constexpr std::size_t most_copies = 10;

}  // namespace

bool TileBins::fill(std::size_t boxes, const Grid& grid, double expected_copies, const Workers& workers,
                    Reader read) {
  const auto tiles = static_cast<std::size_t>(grid.tiles());
  const std::size_t blocks = (boxes + Block::capacity - 1) / Block::capacity;
  const std::size_t most_entries = most_copies * boxes + chunk_size * tiles;
  if (stretches_.size() < workers.count()) stretches_.resize(workers.count());
  stretches_in_use_ = workers.count();

  std::atomic<std::size_t> large_entries = 0;  // shared, so that all the workers stop once there are too many
  workers.run(stretches_in_use_, [&](std::size_t worker) {
    const std::size_t begin = blocks * worker / stretches_in_use_ * Block::capacity;
    const std::size_t end = std::min(boxes, blocks * (worker + 1) / stretches_in_use_ * Block::capacity);
    Stretch& stretch = stretches_[worker];
    stretch.start(tiles, static_cast<std::size_t>(static_cast<double>(end - begin) * expected_copies));

    Block block{};
    Placements placements;
    for (std::size_t first = begin; first < end && large_entries <= most_entries; first += Block::capacity) {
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
  return large_entries <= most_entries;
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
    total += stretch.pool.bytes() + stretch.next_chunk.bytes() + bytes_of(stretch.ends) +
             bytes_of(stretch.full_chunks);
  return total;
}

void TileBins::Stretch::start(std::size_t tiles, std::size_t expected_entries) {
  chunks = entries = 0;
  reserve_chunks(2 * tiles + expected_entries / chunk_size + 8);
  chunks = tiles;
  refill(full_chunks, tiles);
  refill(ends, tiles);
  for (std::size_t tile = 0; tile < tiles; ++tile) ends[tile] = tile * chunk_size;
}

void TileBins::Stretch::reserve_chunks(std::size_t more) {
  pool.reserve((chunks + more) * chunk_size, chunks * chunk_size);
  next_chunk.reserve(chunks + more, chunks);
}

/// Follows the tile's last chunk, which has just filled, with an empty one. Returns the tile's new end.
std::size_t TileBins::Stretch::new_chunk(std::size_t tile) {
  next_chunk[ends[tile] / chunk_size] = chunks;
  ++full_chunks[tile];
  return chunks++ * chunk_size;
}

void TileBins::Stretch::add(const Placements& placements) {
  const std::size_t count = placements.place_count;
  reserve_chunks(std::min(count, ends.size() + count / chunk_size) + 1);
  CoarseBox* const all = pool.data();
  std::size_t* const tile_ends = ends.data();
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < count; ++i) {
    const auto place = static_cast<std::uint32_t>(placements.places[i]);
    const std::size_t tile = place >> Placements::tile_shift, end = tile_ends[tile];
    all[end] = placements.boxes[place % Block::capacity];
    hwy::Prefetch(all + end + 8);  // there are too many tiles for the processor to follow each
    tile_ends[tile] = HWY_LIKELY((end + 1) % chunk_size != 0) ? end + 1 : new_chunk(tile);
  }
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
  for (std::int32_t z = first[2]; z <= last[2]; ++z) {
    for (std::int32_t y = first[1]; y <= last[1]; ++y) {
      for (std::int32_t x = first[0]; x <= last[0]; ++x) {
        const std::int32_t tile = x + y * grid.stride(1) + z * grid.stride(2);
        const std::size_t end = ends[tile];
        pool[end] = box;
        ends[tile] = (end + 1) % chunk_size != 0 ? end + 1 : new_chunk(tile);
      }
    }
  }
  entries += count;
}

}  // namespace abut::detail
