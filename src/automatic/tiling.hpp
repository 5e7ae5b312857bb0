#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <abut/stats.hpp>

#include "automatic/plan.hpp"
#include "automatic/region.hpp"
#include "automatic/sweep_list.hpp"
#include "automatic/tile_bins.hpp"
#include "support/workers.hpp"

namespace abut::detail {

/// Fewer boxes than this are not worth another thread.
inline constexpr std::size_t boxes_per_worker = 4096;

/// Where a Tiling's tiles lie: all that PairFinder::cells needs to keep.
template <std::size_t D, class T>
struct Outline {
  Quantizer<D, T> quantizer;
  Grid grid;
  int depth;

  void add_cells(std::vector<Cell<D, T>>& cells) const;
};

/// A region cut into tiles.
template <std::size_t D, class T>
class Tiling {
public:
  void build(const Region<D, T>& region, const Plan<D, T>& plan, const Workers& workers);

  [[nodiscard]] const Plan<D, T>& plan() const { return plan_; }
  [[nodiscard]] int depth() const { return region_.depth; }
  [[nodiscard]] Outline<D, T> outline() const { return {plan_.quantizer, plan_.grid, region_.depth}; }
  [[nodiscard]] std::size_t tiles() const { return static_cast<std::size_t>(plan_.grid.tiles()); }
  /// One for each set.
  [[nodiscard]] std::span<const TileBins> bins() const { return {bins_.data(), region_.sets}; }

  /// The boxes in a tile, or 0 if there is no possible pair among them.
  [[nodiscard]] std::size_t load_of(std::size_t tile) const;
  [[nodiscard]] TileFrame frame_of(std::size_t tile) const;

  /// A tile as a region of its own, whose members live in `stores`.
  /// `runs` is scratch memory.
  Region<D, T> region_of(std::size_t tile, std::array<MemberStore, 2>& stores, std::vector<Run>& runs) const;

  [[nodiscard]] std::size_t bytes() const { return bins_[0].bytes() + bins_[1].bytes(); }

private:
  bool fill_bins(std::size_t set, const Workers& workers);

  Region<D, T> region_;
  Plan<D, T> plan_{};
  std::array<TileBins, 2> bins_;
};

}  // namespace abut::detail
