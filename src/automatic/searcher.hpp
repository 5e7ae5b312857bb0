#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "automatic/plan.hpp"
#include "automatic/prober.hpp"
#include "automatic/region.hpp"
#include "automatic/tile_sweeper.hpp"
#include "automatic/tiling.hpp"
#include "search/broad_phase.hpp"
#include "search/pair_output.hpp"
#include "tree/wide_tree.hpp"

namespace abut::detail {

/// One thread's share of `automatic`: it searches tiles, and the regions that they turn into. The searches
/// return how many tests they made.
template <std::size_t D, class T>
class alignas(64) Searcher {
public:
  /// `search` must outlive the calls that follow.
  void start(const Search<D, T>& search);

  std::uint64_t search_tiles(const Tiling<D, T>& tiling, std::size_t begin, std::size_t end,
                             PairOutput& output);

  /// For a region whose plan has no tiles.
  std::uint64_t search_whole(const Region<D, T>& region, const Plan<D, T>& plan, const Workers& workers,
                             PairOutput& output);

  /// The tilings made since `start`.
  [[nodiscard]] std::span<const Outline<D, T>> outlines() const { return outlines_; }

  [[nodiscard]] std::size_t bytes() const;

private:
  /// The memory for one depth of recursion.
  struct Level {
    std::array<MemberStore, 2> stores;
    Tiling<D, T> tiling;
    PairOutput by_group;  // for pairs that may need turning round before they are output
  };

  Level& level(int depth);
  std::uint64_t search_tile(const Tiling<D, T>& tiling, std::size_t tile, PairOutput& output);
  std::uint64_t search_region(const Region<D, T>& region, PairOutput& output);
  std::uint64_t search_by_position(const Region<D, T>& region, const Plan<D, T>& plan, const Workers& workers,
                                   PairOutput& output);
  std::uint64_t search_deferred(const Region<D, T>& region, PairOutput& output);
  std::uint64_t search_groups(const Region<D, T>& region, const Plan<D, T>& plan, PairOutput& output);
  const std::uint8_t* find_groups(const Region<D, T>& region, const Plan<D, T>& plan, std::size_t set);
  void output_swept(PairOutput& output);

  std::array<std::span<const Box<D, T>>, 2> input_;  // what the two sides of a Pair index
  std::array<Lookup, 2> lookups_;
  Wanted wanted_ = Wanted::meeting;
  std::size_t recent_ties_ = 0;  // in the last tile swept

  TileSweeper sweeper_;
  std::vector<Run> runs_;
  std::vector<std::unique_ptr<Level>> levels_;  // each stays put while deeper ones are added
  BroadPhasePtr<D, T> brute_force_ = make_brute_force<D, T>();
  std::array<Buffer<Box<D, T>>, 2> boxes_;  // a region's, for brute force or the trees
  std::array<WideTree<D, T>, 2> trees_;
  Prober<D, T> prober_;
  Buffer<std::uint8_t> group_of_;
  PairOutput by_position_;  // for pairs that need their ids before they are output
  std::vector<Outline<D, T>> outlines_;
};

}  // namespace abut::detail
