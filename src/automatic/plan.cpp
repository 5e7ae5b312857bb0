#include "automatic/plan.hpp"

#include <algorithm>
#include <array>

#include "automatic/sample.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

// Rough costs in processor cycles. They steer the choice of a plan, and never its result.
constexpr double entry_cost = 26;        // to place, sort and unpack a box in one tile
constexpr double test_cost = 0.6;        // for each box in its window
constexpr double tie_cost = 10;          // to settle a tie
constexpr double tile_cost = 300;        // to start on a tile
constexpr double cached_entries = 1500;  // each this many in a tile make an entry a cycle dearer
constexpr double cached_tiles = 200;     // and so do each this many tiles being filled at once
constexpr double tree_box_cost = 200, tree_pair_cost = 60;

// Testing all pairs wins up to this many for each box, or up to the second where a sweep would need a split.
constexpr double all_pairs_partners = 150, few_partners_if_uneven = 400;
// The boxes that a split aims to leave in a tile, and fewer where they lie in many small clumps.
constexpr double split_size = 256, split_size_for_clumps = 100;

// Copies of a box in tiles, on average.
constexpr double most_sweep_copies = 5, most_split_copies = 1.5, most_nested_copies = 16, few_copies = 1.25;
// The share of the possible pairs that a tactic may leave together.
constexpr double most_left_by_split = 0.7, well_split = 0.25, most_left_by_cut = 0.55,
                 most_left_by_shape = 0.02, left_by_clumps = 0.1;
constexpr int most_depth = 12, most_stalls = 2;

/// What a grid would cost, supposing that the boxes form no clumps.
class Model {
public:
  template <std::size_t D, class T>
  Model(const Region<D, T>& region, const Sample<D, T>& sample)
      : dimensions_(D), boxes_(static_cast<double>(region.size())), partners_(region.partners()) {
    std::ranges::copy(sample.mean_extents(), extents_.begin());
    for (std::size_t d = 0; d < D; ++d)
      overlap_[d] = sample.overlap_share(d), crowding_[d] = sample.crowding(d);
    sweep_axis_ = static_cast<std::size_t>(std::ranges::min_element(overlap_) - overlap_.begin());
  }

  [[nodiscard]] std::size_t sweep_axis() const { return sweep_axis_; }

  /// A box crosses extent * (bands - 1) edges on an axis; this is the mean product, multiplied out.
  [[nodiscard]] double copies(const Grid& grid) const {
    const double x = grid.bands[0] - 1, y = grid.bands[1] - 1, z = grid.bands[2] - 1;
    const auto in_plane = [&](const double* e) { return e[0] + e[1] * x + (e[2] + e[3] * x) * y; };
    return in_plane(extents_.data()) + in_plane(extents_.data() + 4) * z;
  }

  [[nodiscard]] double window(Grid grid) const {
    grid.bands[sweep_axis_] = 1;  // cutting along the sweep makes tiles smaller, but windows no shorter
    double in_same_tile = copies(grid) / grid.tiles();
    for (std::size_t d = 0; d < 3; ++d) in_same_tile *= grid.bands[d] > 1 ? crowding_[d] : 1;
    const double overlapping_anyway = overlap_[(sweep_axis_ + 1) % 3] * overlap_[(sweep_axis_ + 2) % 3];
    return partners_ * overlap_[sweep_axis_] * std::max(in_same_tile, overlapping_anyway);
  }

  /// For each box.
  [[nodiscard]] double sweep_cost(const Grid& grid) const {
    const double tiles = grid.tiles(), entries = copies(grid);
    const double cache_misses = boxes_ * entries / (tiles * cached_entries) + tiles / cached_tiles;
    return entries * (entry_cost + cache_misses + window(grid) * test_cost) + tiles * tile_cost / boxes_;
  }

  [[nodiscard]] Grid grid_for_sweep() const {
    return refine(most_sweep_copies, Grid::most_tiles, [&](const Grid& grid) { return sweep_cost(grid); });
  }

  /// Separates as many pairs as it can while copying few boxes.
  [[nodiscard]] Grid grid_for_split(double size) const {
    return refine(most_split_copies, std::clamp(boxes_ / size, 16.0, 1024.0), [&](const Grid& grid) {
      double together = copies(grid);
      for (std::size_t d = 0; d < dimensions_; ++d)
        together *= overlap_[d] + (1 - overlap_[d]) / grid.bands[d];
      return together;
    });
  }

private:
  /// Adds bands to whichever axis gains most, until none gains.
  template <class Cost>
  [[nodiscard]] Grid refine(double most_copies, double most_tiles, Cost cost_of) const {
    Grid best;
    double least = cost_of(best);
    for (bool gained = true; gained;) {
      gained = false;
      const Grid current = best;
      for (std::size_t d = 0; d < dimensions_; ++d) {
        Grid finer = current;
        finer.bands[d] += 1 + finer.bands[d] / 5;
        if (finer.tiles() > most_tiles || copies(finer) > most_copies) continue;
        if (const double cost = cost_of(finer); cost < least * 0.998)
          best = finer, least = cost, gained = true;
      }
    }
    return best;
  }

  std::size_t dimensions_, sweep_axis_;
  double boxes_, partners_;
  std::array<double, 3> overlap_{1, 1, 1}, crowding_{1, 1, 1};
  std::array<double, 8> extents_{};
};

}  // namespace

template <std::size_t D, class T>
Plan<D, T> make_plan(const Region<D, T>& region) {
  if (region.partners() <= all_pairs_partners) return {Tactic::all_pairs};
  if (region.depth >= most_depth || region.stalls >= most_stalls || region.copies > most_nested_copies)
    return {Tactic::tree};

  const Sample<D, T> sample(region);
  const Model model(region, sample);
  const auto plan = [&](Tactic tactic, const Grid& grid) {
    return Plan<D, T>{
        tactic, sample.quantizer(), grid, model.sweep_axis(), model.copies(grid), model.window(grid)};
  };

  const Grid sweep_grid = model.grid_for_sweep();
  const Plan<D, T> sweep = plan(Tactic::sweep, sweep_grid);
  // Cutting the sweep axis gives each part buckets of its own, so only the other cuts count here.
  const double buckets =
      static_cast<double>(region.size()) * sweep_grid.bands[sweep.sweep_axis] / sweep_grid.tiles();
  const bool uneven = sample.is_clumped(sweep.sweep_axis, buckets) || sample.is_blurred(sweep.sweep_axis);

  // A sweep that is dear only because there are many pairs is still the best way to list them.
  const double cost = model.sweep_cost(sweep_grid) + (uneven ? sweep.copies * sweep.window * tie_cost : 0);
  const bool beats_tree = cost <= tree_box_cost ||
                          cost <= tree_box_cost + tree_pair_cost * sample.pair_share() * region.partners();
  if (beats_tree && !uneven) return sweep;

  if (region.partners() <= few_partners_if_uneven) return {Tactic::all_pairs};

  const Grid split_grid = model.grid_for_split(split_size);
  const double left_by_grid = sample.share_left_by(split_grid);
  // A grid that copies little is worth having even if one tile keeps much, since that tile gets finer
  // steps. It is long boxes that call for something else.
  const bool has_long_boxes = model.copies(split_grid) > few_copies || left_by_grid > most_left_by_split;
  if (has_long_boxes && left_by_grid > well_split) {
    if (!region.grouped && sample.share_left_by_shape() <= most_left_by_shape)
      return {Tactic::by_shape, sample.quantizer()};
    if (const auto cut = sample.best_cut(); cut.share_left <= most_left_by_cut)
      return {Tactic::split, cut.quantizer, cut.grid};
  }
  if (left_by_grid <= left_by_clumps) {
    // If a finer grid parts few more pairs, it cuts few clumps, and leaves fewer of them sharing a tile.
    const Grid finer = model.grid_for_split(split_size_for_clumps);
    if (sample.share_left_by(finer) > 0.8 * left_by_grid) return plan(Tactic::split, finer);
  }
  if (left_by_grid <= most_left_by_split) return plan(Tactic::split, split_grid);
  return beats_tree ? sweep : Plan<D, T>{Tactic::tree};
}

#define ABUT_INSTANTIATE(D, T) template Plan<D, T> make_plan(const Region<D, T>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
