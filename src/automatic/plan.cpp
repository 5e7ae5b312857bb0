// The choice of a tactic and a grid for a region, by a model of what each would cost. The model is fed by a
// sample, as a database plans a query. Each tactic is here because some layout is slow without it.
#include "automatic/plan.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "automatic/grid_join.hpp"
#include "automatic/sample.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

// Rough costs, in units of about a processor cycle. They steer the choice of a plan, and never its result.
constexpr double entry_cost = 26;        // to place, sort and unpack a box in one tile
constexpr double test_cost = 0.6;        // for each box in its window
constexpr double tile_cost = 300;        // to start on a tile
constexpr double cached_entries = 1500;  // each this many in a tile make an entry a cycle dearer
constexpr double tree_box_cost = 200;    // to put a box in a tree, and search for it
constexpr double tree_pair_cost = 60;    // for each pair found there
constexpr double all_pairs_cost = 0.45;  // for each pair that brute force tests
constexpr double index_cost = 15'000;    // to plan a join
constexpr double cell_cost = 2;          // to make one of its cells
constexpr double listing_cost = 16;      // to list a box of the smaller set in one cell
constexpr double look_up_cost = 7;       // to find the cell of a box of the larger set
constexpr double cell_visit_cost = 9;    // to start testing that box, if the cell is not empty
constexpr double cell_test_cost = 0.3;   // for each box in that cell
constexpr double cached_listings =
    30'000;  // each this many add a visit's cost again, as they outgrow the cache

/// A grid grows by one band and this part of those it has, so that a few dozen rounds reach any size.
constexpr std::int32_t growth_divisor = 5;

/// Up to this many possible pairs for each box, testing them all beats a sweep.
constexpr double all_pairs_partners = 150;
/// Up to this many, it beats a split, which plans again for every tile.
constexpr double all_pairs_partners_if_uneven = 400;
/// The boxes that a split aims to leave in a tile: few enough to test all their pairs.
constexpr double split_size = 256;
/// With fewer tiles the recursion would be deep, and with more their chunks would be mostly empty.
constexpr double min_split_tiles = 16, max_split_tiles = 1024;

// Copies of a box in tiles, on average.
constexpr double max_sweep_copies = 5;    // bounds the memory for each box
constexpr double max_split_copies = 1.5;  // lower, since they multiply at every level
constexpr double max_nested_copies = 16;  // over all levels; beyond it, the tree's memory is less
constexpr double few_copies = 1.25;       // the boxes are short beside the tiles

// The share of the possible pairs that a tactic leaves together.
constexpr double well_split = 0.25;        // below it, a grid beats one cut and a search by shape
constexpr double max_left_by_split = 0.7;  // above it, the levels would cost more than the tree
constexpr double max_left_by_zoom =
    0.95;  // outliers stretch the range once they are a sixteenth, and leave 0.88
constexpr double max_left_by_cut = 0.55;    // an even cut that crosses no box leaves a half
constexpr double max_left_by_shape = 0.02;  // each box is searched D times, so the sweeps must be short

/// These bound the stack, and the time lost where samples keep misleading.
constexpr int max_depth = 12, max_stalls = 2;

/// Below this many possible pairs, testing them all costs less than a sample does.
constexpr std::uint64_t min_pairs_to_sample = 45'000;
/// A larger set must be this many times the size of the other for a join to be worth considering.
constexpr std::size_t min_join_ratio = 3;
/// Beyond this, an index would not stay in cache, and its build would keep other threads waiting.
constexpr double max_listings = 1 << 18;
/// With longer windows than this on average, many cells would be crowded.
constexpr double max_join_window = CellIndex::crowded / 2.0;
/// Fewer of the sample's pairs than this may be chance, and stand for too little work to pay for sorting by
/// flatness.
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
    for (std::size_t d = 0; d < D; ++d) {
      overlap_[d] = sample.overlap_share(d);
      crowding_[d] = sample.crowding(d);
    }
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
    const double cache_misses = boxes_ * entries / (tiles * cached_entries);
    return entries * (entry_cost + cache_misses + window(grid) * test_cost) + tiles * tile_cost / boxes_;
  }

  [[nodiscard]] Grid grid_for_sweep() const {
    return refine(max_sweep_copies, Grid::max_tiles, [&](const Grid& grid) { return sweep_cost(grid); });
  }

  /// Separates as many pairs as it can while copying few boxes.
  [[nodiscard]] Grid grid_for_split() const {
    return refine(max_split_copies, std::clamp(boxes_ / split_size, min_split_tiles, max_split_tiles),
                  [&](const Grid& grid) {
                    double together = copies(grid);
                    for (std::size_t d = 0; d < dimensions_; ++d)
                      together *= overlap_[d] + (1 - overlap_[d]) / grid.bands[d];
                    return together;
                  });
  }

private:
  /// Adds bands to whichever axis gains most, until none gains.
  template <class Cost>
  [[nodiscard]] Grid refine(double max_copies, double max_tiles, Cost cost_of) const {
    Grid best;
    double min_cost = cost_of(best);
    for (bool gained = true; gained;) {
      gained = false;
      const Grid current = best;
      for (std::size_t d = 0; d < dimensions_; ++d) {
        Grid finer = current;
        finer.bands[d] += 1 + finer.bands[d] / growth_divisor;
        if (finer.tiles() > max_tiles || copies(finer) > max_copies) continue;
        const double cost = cost_of(finer);
        if (cost >= min_cost) continue;
        best = finer;
        min_cost = cost;
        gained = true;
      }
    }
    return best;
  }

  std::size_t dimensions_, sweep_axis_;
  double boxes_, partners_;
  std::array<double, 3> overlap_{1, 1, 1}, crowding_{1, 1, 1};
  MeanExtents extents_{};
};

/// The best join of two sets, if it would cost less than `rival` for each box.
template <std::size_t D, class T>
std::optional<Plan<D, T>> plan_join(const Region<D, T>& region, const Sample<D, T>& sample, double rival) {
  const std::size_t small_set = region.smaller_set();
  const auto listed = static_cast<double>(region.members[small_set].size);
  const auto lookups = static_cast<double>(region.members[1 - small_set].size);
  const Reach reach = sample.reach(1 - small_set);
  const MeanExtents extents = sample.mean_extents(small_set, reach);

  const auto listings = [&](const Grid& grid) { return listed * mean_copies(extents, grid); };
  const auto cost = [&](const Grid& grid, double window) {
    const double tests = cell_visit_cost * window / (1 + window) * (1 + listings(grid) / cached_listings) +
                         window * cell_test_cost;
    return lookups * (look_up_cost + tests) + listings(grid) * listing_cost + grid.tiles() * cell_cost;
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
  if (window > max_join_window || cost(best, window) >= rival * (listed + lookups)) return std::nullopt;
  return Plan<D, T>{.tactic = Tactic::join,
                    .quantizer = sample.quantizer(),
                    .grid = best,
                    .copies = mean_copies(extents, best),
                    .window = window,
                    .reach = reach};
}

template <std::size_t D, class T>
bool may_join(const Region<D, T>& region) {
  const std::size_t listed = region.members[region.smaller_set()].size;
  return region.sets == 2 && !region.joined && region.size() - listed >= min_join_ratio * listed &&
         static_cast<double>(listed) <= max_listings &&
         region.partners() * all_pairs_cost > look_up_cost + index_cost / static_cast<double>(region.size());
}

template <std::size_t D, class T>
Plan<D, T> plan_tiles(Tactic tactic, const Sample<D, T>& sample, const Model& model, const Grid& grid) {
  return {tactic, sample.quantizer(), grid, model.sweep_axis(), model.copies(grid), model.window(grid)};
}

/// A way to make smaller regions of boxes that are too uneven to sweep, if there is one.
template <std::size_t D, class T>
std::optional<Plan<D, T>> plan_split(const Region<D, T>& region, const Sample<D, T>& sample,
                                     const Model& model) {
  const Grid grid = model.grid_for_split();
  const double left = sample.share_left_by(grid);
  const bool boxes_are_short = model.copies(grid) <= few_copies;

  // Long boxes, which a grid either copies or leaves together, call for something else: rods for a search by
  // shape, and stacks of planks for one cut.
  if (left > (boxes_are_short ? max_left_by_split : well_split)) {
    if (!region.parted_by_shape && sample.share_left_by_shape() <= max_left_by_shape)
      return Plan<D, T>{Tactic::by_shape, sample.quantizer()};
    if (const auto cut = sample.best_cut(); cut.share_left <= max_left_by_cut)
      return Plan<D, T>{Tactic::split, cut.quantizer, cut.grid};
  }
  // Short boxes that stay together are a dense site among outliers. Its tile will get finer ticks.
  if (left > (boxes_are_short ? max_left_by_zoom : max_left_by_split)) return std::nullopt;
  return plan_tiles(Tactic::split, sample, model, grid);
}

}  // namespace

template <std::size_t D, class T>
Plan<D, T> make_plan(const Region<D, T>& region) {
  ABUT_ASSERT(region.possible_pairs() > 0);
  const bool few_partners = region.partners() <= all_pairs_partners;
  if (region.possible_pairs() < min_pairs_to_sample ||
      (few_partners && !may_join(region) && !region.flat_axes))
    return {Tactic::all_pairs};

  const Sample<D, T> sample(region);
  // Points on one spot would take quadratic time.
  if (region.flat_axes && sample.flat_pairs(region.flat_axes) >= min_flat_pairs) return {Tactic::by_flatness};
  if (region.depth >= max_depth || region.stalls >= max_stalls || region.copies > max_nested_copies)
    return {few_partners ? Tactic::all_pairs : Tactic::tree};

  const Model model(region, sample);
  const Grid sweep_grid = model.grid_for_sweep();
  if (may_join(region)) {  // a thousand boxes against a million
    const double rival = few_partners ? region.partners() * all_pairs_cost : model.sweep_cost(sweep_grid);
    if (const auto join = plan_join(region, sample, rival)) return *join;
  }
  if (few_partners) return {Tactic::all_pairs};

  const Plan<D, T> sweep = plan_tiles(Tactic::sweep, sample, model, sweep_grid);
  // Cutting the sweep axis gives each part buckets of its own, so only the other cuts count here.
  const double buckets =
      static_cast<double>(region.size()) * sweep_grid.bands[sweep.sweep_axis] / sweep_grid.tiles();
  // Swarms are clumped, and thin plates that lie far apart are blurred.
  const bool uneven = sample.is_clumped(sweep.sweep_axis, buckets) || sample.is_blurred(sweep.sweep_axis);

  // A sweep that is dear only because there are many pairs is still the best way to list them.
  const double cost = model.sweep_cost(sweep_grid);
  const bool beats_tree = cost <= tree_box_cost ||
                          cost <= tree_box_cost + tree_pair_cost * sample.pair_share() * region.partners();
  if (beats_tree && !uneven) return sweep;

  if (region.partners() <= all_pairs_partners_if_uneven) return {Tactic::all_pairs};  // a small fractal

  if (const auto split = plan_split(region, sample, model)) return *split;
  return beats_tree ? sweep : Plan<D, T>{Tactic::tree};  // walls within walls
}

ABUT_INSTANTIATE_FUNCTION(make_plan);

}  // namespace abut::detail
