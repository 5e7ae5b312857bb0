#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <abut/detail/function_ref.hpp>

#include "automatic/coarse.hpp"
#include "support/buffer.hpp"
#include "support/workers.hpp"

namespace abut::detail {

/// One set's coarse boxes, each copied into every tile that it covers.
///
/// A tile is a chain of small chunks, so the input is read once, with no pass to count first. Each worker
/// fills chains of its own from one stretch of the input; read in turn, they are the same for any number.
class TileBins {
public:
  /// `read(first, block)` fills the block with `block.size` boxes from that position on.
  using Reader = FunctionRef<void(std::size_t, Block&)>;

  /// False if that would make far more copies than there are boxes: the sample missed some giants.
  bool fill(std::size_t boxes, const Grid& grid, double expected_copies, const Workers& workers, Reader read);

  [[nodiscard]] std::size_t size(std::size_t tile) const;
  [[nodiscard]] std::size_t tiles() const { return stretches_[0].ends.size(); }
  [[nodiscard]] std::size_t entries() const;
  [[nodiscard]] std::size_t bytes() const;

  /// The spans that hold the tile's boxes, in order.
  Runs runs(std::size_t tile, std::vector<Run>& storage) const;

private:
  /// Boxes. Each tile wastes half a chunk, and shorter ones would be too short to read a vector at a time.
  static constexpr std::size_t chunk_size = 128;

  struct alignas(64) Stretch {
    void start(std::size_t tiles, std::size_t expected_entries);
    void add(const Placements& placements);
    void add_large(const CoarseBox& box, const Grid& grid);
    void reserve_chunks(std::size_t more);
    void append(const CoarseBox& box, std::size_t tile, CoarseBox* all, std::size_t* tile_ends);
    void new_chunk(std::size_t tile, std::size_t end);

    Buffer<Placements> scratch{1};  // too large for a small stack
    Buffer<CoarseBox> pool;         // tile t begins in chunk t
    Buffer<std::uint32_t> next_chunk;
    std::vector<std::size_t> ends;  // for each tile, its next free place in `pool`
    std::vector<std::size_t> full_chunks;
    std::size_t chunks = 0, entries = 0;
  };

  std::vector<Stretch> stretches_;
  std::size_t stretches_in_use_ = 0;
};

}  // namespace abut::detail
