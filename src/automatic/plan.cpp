#include "automatic/plan.hpp"

#include <algorithm>
#include <array>
#include <optional>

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

constexpr double all_pairs_cost = 0.45;  // for each pair
constexpr double look_up_cost = 7;       // to find the cell of a box of the larger set
constexpr double probe_cost = 9;         // to test that box, if the cell is not empty
constexpr double listing_cost = 16;      // to list a box of the smaller set in one cell
constexpr double index_cost = 15'000;    // to plan an index
constexpr double cell_cost = 2;          // to make a cell
/// An index of this many entries makes a probe twice as dear, as it outgrows the caches.
constexpr double cached_listings = 30'000;

// Testing all pairs wins up to this many for each box, or up to the second where a sweep would need a split.
constexpr double all_pairs_partners = 150, few_partners_if_uneven = 400;
// The boxes that a split aims to leave in a tile, and fewer where they lie in many small clumps.
constexpr double split_size = 256, split_size_for_clumps = 100;

// Copies of a box in tiles, on average.
constexpr double most_sweep_copies = 5, most_split_copies = 1.5, most_nested_copies = 16, few_copies = 1.25;
// The share of the possible pairs that a tactic may leave together.
constexpr double most_left_by_split = 0.7, well_split = 0.25, most_left_by_cut = 0.55,
                 most_left_by_shape = 0.02, left_by_clumps = 0.1;
constexpr double max_left_by_zoom = 0.95;
constexpr int most_depth = 12, most_stalls = 2;

/// Below this many possible pairs, testing them all costs less than a sample does.
constexpr std::uint64_t min_pairs_to_sample = 45'000;
/// A larger set must be this many times the size of the other for a probe to be worth considering.
constexpr std::size_t min_probe_ratio = 3;
/// Beyond this, an index would not stay in cache, and its build would keep other threads waiting.
constexpr double max_listings = 1 << 18;
/// With longer windows than this on average, many cells would be crowded.
constexpr double max_probe_window = CellIndex::crowded / 2.0;
/// Fewer of the sample's pairs than this may be chance, and stand for too little work to pay for grouping.
constexpr int min_flat_pairs = 4;

/// The mean number of tiles that a box is in. It crosses extent * (bands - 1) edges on an axis; this is the
/// mean product, multiplied out.
double mean_copies(const MeanExtents& extents, const Grid& grid) {
  const double x = grid.bands[0] - 1, y = grid.bands[1] - 1, z = grid.bands[2] - 1;
  const auto in_plane = [&](const double* e) { return e[0] + e[1] * x + (e[2] + e[3] * x) * y; };
  return in_plane(extents.data()) + in_plane(extents.data() + 4) * z;
}

/// What a grid would cost, supposing that the boxes form no clumps.
class Model {
public:
  template <std::size_t D, class T>
  Model(const Region<D, T>& region, const Sample<D, T>& sample)
      : dimensions_(D), boxes_(static_cast<double>(region.size())), partners_(region.partners()) {
    for (std::size_t set = 0; set < region.sets; ++set) {
      const MeanExtents extents = sample.mean_extents(set);
      const double weight = static_cast<double>(region.members[set].size) / boxes_;
      for (std::size_t axes = 0; axes < extents.size(); ++axes) extents_[axes] += weight * extents[axes];
    }
    for (std::size_t d = 0; d < D; ++d)
      overlap_[d] = sample.overlap_share(d), crowding_[d] = sample.crowding(d);
    sweep_axis_ = static_cast<std::size_t>(std::ranges::min_element(overlap_) - overlap_.begin());
  }

  [[nodiscard]] std::size_t sweep_axis() const { return sweep_axis_; }

  [[nodiscard]] double copies(const Grid& grid) const { return mean_copies(extents_, grid); }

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
  MeanExtents extents_{};
};

/// The best probe of two sets, if it would cost less than `rival` for each box.
template <std::size_t D, class T>
std::optional<Plan<D, T>> plan_probe(const Region<D, T>& region, const Sample<D, T>& sample, double rival) {
  const std::size_t small_set = region.smaller_set();
  const auto listed = static_cast<double>(region.members[small_set].size);
  const auto probes = static_cast<double>(region.members[1 - small_set].size);
  const Reach reach = sample.reach(1 - small_set);
  const MeanExtents extents = sample.mean_extents(small_set, reach);

  const auto listings = [&](const Grid& grid) { return listed * mean_copies(extents, grid); };
  const auto cost = [&](const Grid& grid, double window) {
    const double tests =
        probe_cost * window / (1 + window) * (1 + listings(grid) / cached_listings) + window * test_cost / 2;
    return probes * (look_up_cost + tests) + listings(grid) * listing_cost + grid.tiles() * cell_cost;
  };
  const auto even_window = [&](const Grid& grid) { return listings(grid) / grid.tiles(); };

  // Doubles the bands of whichever axis shortens the windows most, and keeps the best grid on the way.
  Grid best;
  for (Grid grid; grid.tiles() < CellIndex::max_cells;) {
    const Grid current = grid;
    for (std::size_t d = 0; d < D; ++d) {
      Grid finer = current;
      finer.bands[d] *= 2;
      if (finer.bands[d] <= CellIndex::max_bands && even_window(finer) < even_window(grid)) grid = finer;
    }
    if (grid.tiles() == current.tiles() || listings(grid) > max_listings) break;
    if (cost(grid, even_window(grid)) < cost(best, even_window(best))) best = grid;
  }

  const double window =
      std::max(even_window(best), sample.share_left_by_index(small_set, best, reach) * listed);
  if (window > max_probe_window || cost(best, window) >= rival * (listed + probes)) return std::nullopt;
  return Plan<D, T>{.tactic = Tactic::probe,
                    .quantizer = sample.quantizer(),
                    .grid = best,
                    .copies = mean_copies(extents, best),
                    .window = window,
                    .reach = reach};
}

template <std::size_t D, class T>
bool may_probe(const Region<D, T>& region) {
  const std::size_t listed = region.members[region.smaller_set()].size;
  return region.sets == 2 && !region.probed && region.size() - listed >= min_probe_ratio * listed &&
         static_cast<double>(listed) <= max_listings &&
         region.partners() * all_pairs_cost > look_up_cost + index_cost / static_cast<double>(region.size());
}

}  // namespace

template <std::size_t D, class T>
Plan<D, T> make_plan(const Region<D, T>& region) {
  const bool few_partners = region.partners() <= all_pairs_partners;
  if (region.possible_pairs() < min_pairs_to_sample ||
      (few_partners && !may_probe(region) && !region.flat_axes))
    return {Tactic::all_pairs};

  const Sample<D, T> sample(region);
  if (region.flat_axes && sample.flat_pairs(region.flat_axes) >= min_flat_pairs) return {Tactic::by_flatness};
  if (region.depth >= most_depth || region.stalls >= most_stalls || region.copies > most_nested_copies)
    return {few_partners ? Tactic::all_pairs : Tactic::tree};

  const Model model(region, sample);
  const auto plan = [&](Tactic tactic, const Grid& grid) {
    return Plan<D, T>{
        tactic, sample.quantizer(), grid, model.sweep_axis(), model.copies(grid), model.window(grid)};
  };

  const Grid sweep_grid = model.grid_for_sweep();
  if (may_probe(region)) {
    const double rival = few_partners ? region.partners() * all_pairs_cost : model.sweep_cost(sweep_grid);
    if (const auto probe = plan_probe(region, sample, rival)) return *probe;
  }
  if (few_partners) return {Tactic::all_pairs};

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
  // Boxes that are small beside the tiles, and yet stay together, are a dense site among outliers.
  const bool zooms_in = model.copies(split_grid) <= few_copies && left_by_grid <= max_left_by_zoom;
  if (left_by_grid <= most_left_by_split || zooms_in) return plan(Tactic::split, split_grid);
  return beats_tree ? sweep : Plan<D, T>{Tactic::tree};
}

#define ABUT_INSTANTIATE(D, T) template Plan<D, T> make_plan(const Region<D, T>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
