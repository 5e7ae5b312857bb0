// A small set's coarse boxes, listed by cell, in which each box of a large set looks up its window.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "automatic/coarse.hpp"
#include "automatic/sweep_list.hpp"
#include "support/buffer.hpp"

namespace abut::detail {

/// For each axis, the steps by which a box of the large set may run past the cell of its min corner.
using Reach = std::array<std::int32_t, 3>;

/// Boxes of the large set that have something to be tested with.
struct Probes {
  /// They are swept once they are this many: enough to spread the cost of starting, and still in fast cache.
  static constexpr std::size_t full_size = 768;
  static constexpr std::size_t capacity = full_size + Block::capacity + 32;

  alignas(64) std::array<std::array<Interval, capacity>, 3> along;
  alignas(64) std::array<std::int32_t, capacity> position, window;
  std::size_t size = 0;
};

/// The memory in which Probes are laid out for the sweep.
struct ProbeRows {
  alignas(64) std::array<std::array<std::int16_t, Probes::capacity>, 3> min, max;
  alignas(64) std::array<std::int32_t, Probes::capacity> window_begin, window_end;
};

/// A box is listed in every cell from which a box within the Reach could meet it. So a box of the large set
/// looks only in the cell of its min corner, and no pair is found twice.
class CellIndex {
public:
  /// The table of cells then fits in the second-level cache.
  static constexpr std::int32_t max_cells = 1 << 15, max_bands = 1 << 14;
  /// A cell with this many boxes is crowded: another plan will search it for less.
  static constexpr std::int32_t crowded = 255;

  /// `grid` has a power of two of bands on each axis. It is made coarser if it would list the boxes more than
  /// `max_entries` times, which is at least their number and below 2^23.
  void build(std::size_t dimensions, Run boxes, Grid grid, const Reach& reach, std::size_t max_entries);

  /// Adds to `probes` the boxes of `block` whose cells are not empty; the first is at `position` in its set.
  /// The positions of those that are beyond the reach, or in a crowded cell, go to `deferred` instead, which
  /// has 16 places to spare. Returns how many those are.
  std::size_t look_up(const Block& block, std::size_t position, Probes& probes, std::int32_t* deferred) const;

  /// The probes as a list to sweep against `columns()`.
  SweepList rows(Probes& probes, ProbeRows& memory) const;
  [[nodiscard]] const SweepList& columns() const { return columns_; }

  [[nodiscard]] std::size_t bytes() const { return windows_.bytes() + steps_.bytes() + ids_.bytes(); }

  /// What the kernel needs to find a box's window.
  struct Table {
    /// A window is a cell's first position in `columns()`, above this many bits for its count of boxes.
    static constexpr int count_bits = 8;

    std::size_t dimensions;
    std::array<int, 3> band_bits;  ///< log2 of the bands
    Reach reach;
    const std::int32_t* windows;  ///< for each cell
  };

private:
  struct Cells {
    std::array<std::int32_t, 3> first, last;  // bands
  };

  [[nodiscard]] Cells cells_of(const CoarseBox& box) const;
  [[nodiscard]] std::size_t entries_of(Run boxes) const;
  template <class Visitor>
  void for_each_cell(const CoarseBox& box, Visitor visit) const;
  void make_columns(std::size_t size);

  Table table_{};
  SweepList columns_{};
  Buffer<std::int32_t> windows_, ids_;
  Buffer<std::int16_t> steps_;
};

}  // namespace abut::detail
