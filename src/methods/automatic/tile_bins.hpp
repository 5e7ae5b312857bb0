#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <abut/detail/function_ref.hpp>

#include "simd/coarse.hpp"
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
  [[nodiscard]] std::size_t entries() const;

  /// Calls `visit` with each span of the tile's boxes, in order.
  template <class Visitor>
  void for_each_run(std::size_t tile, Visitor visit) const {
    for (std::size_t i = 0; i < stretches_in_use_; ++i) {
      const Stretch& stretch = stretches_[i];
      const std::size_t end = stretch.ends[tile], last = end / chunk_size;
      for (std::size_t chunk = tile; chunk != last; chunk = stretch.next_chunk[chunk])
        visit(std::span(&stretch.pool[chunk * chunk_size], chunk_size));
      visit(std::span(&stretch.pool[last * chunk_size], end % chunk_size));
    }
  }

private:
  static constexpr std::size_t chunk_size = 128;

  struct alignas(64) Stretch {
    void start(std::size_t tiles, std::size_t expected_entries);
    void add(const Placements& placements);
    void add_large(const CoarseBox& box, const Grid& grid);
    void reserve_chunks(std::size_t more);
    std::size_t new_chunk(std::size_t tile);

    Buffer<CoarseBox> pool;  // tile t begins in chunk t
    Buffer<std::size_t> next_chunk;
    std::vector<std::size_t> ends;  // for each tile, its next free place in `pool`
    std::vector<std::size_t> full_chunks;
    std::size_t chunks = 0, entries = 0;
  };

  std::vector<Stretch> stretches_;
  std::size_t stretches_in_use_ = 0;
};

}  // namespace abut::detail
