// The tuned method: a sweep within bands, planned from a sample, that recurses where the boxes are uneven.
// docs/architecture.md walks through it.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "geometry/predicates.hpp"
#include "methods/automatic/plan.hpp"
#include "methods/automatic/region.hpp"
#include "methods/automatic/tile_bins.hpp"
#include "methods/automatic/tile_sweeper.hpp"
#include "methods/broad_phase.hpp"
#include "methods/wide_tree/wide_tree.hpp"
#include "support/ordered_jobs.hpp"

namespace abut::detail {
namespace {

constexpr std::size_t boxes_per_worker = 4096;

/// A region cut into tiles.
template <std::size_t D, class T>
struct Tiling {
  Region<D, T> region;
  Plan<D, T> plan{};
  std::array<TileBins, 2> bins;

  void build(const Region<D, T>& new_region, const Plan<D, T>& new_plan, const Workers& workers) {
    region = new_region;
    plan = new_plan;
    while (!fill(0, workers) || (region.sets == 2 && !fill(1, workers)))
      for (std::int32_t& bands : plan.grid.bands) bands = (bands + 1) / 2;
    const std::size_t entries = bins[0].entries() + (region.sets == 2 ? bins[1].entries() : 0);
    plan.copies = static_cast<double>(entries) / static_cast<double>(region.size());
  }

  [[nodiscard]] std::size_t tiles() const { return static_cast<std::size_t>(plan.grid.tiles()); }

private:
  bool fill(std::size_t set, const Workers& workers) {
    const Members<D, T>& members = region.members[set];
    const auto read = [&](std::size_t first, Block& block) {
      quantize(members.boxes.data() + first, plan.quantizer, block);
      if (!members.ids) return std::iota(block.id.begin(), block.id.begin() + block.size, static_cast<std::int32_t>(first));
      std::copy_n(members.ids + first, block.size, block.id.begin());
      for (std::size_t d = 0; d < D; ++d) {
        for (std::size_t i = 0; i < block.size; ++i) {
          const Interval interval = block.along[d][i];
          block.along[d][i] = (members.earlier[first + i] >> d & 1) ? (interval & ~0xFFFF) | earlier_step : interval;
        }
      }
    };
    return bins[set].fill(members.size(), plan.grid, plan.copies, workers.for_work(members.size(), boxes_per_worker), read);
  }
};

/// The memory behind a region's Members.
template <std::size_t D, class T>
class MemberStore {
public:
  /// Fetches the true boxes of a tile's coarse ones.
  Members<D, T> gather(const TileBins& bins, std::size_t tile, const TileFrame& frame, std::span<const Box<D, T>> input) {
    const std::size_t size = bins.size(tile);
    Box<D, T>* const boxes = boxes_.reserve(size);
    std::int32_t* const ids = ids_.reserve(size);
    std::uint8_t* const earlier = earlier_.reserve(size);
    std::size_t i = 0;
    bins.for_each_run(tile, [&, start = frame.start](std::span<const CoarseBox> run) {
      for (const CoarseBox& box : run) {
        unsigned axes = 0;
        for (std::size_t d = 0; d < D; ++d) axes |= unsigned{low(box.along[d]) < start[d]} << d;
        boxes[i] = input[static_cast<std::size_t>(box.id)];
        ids[i] = box.id;
        earlier[i++] = static_cast<std::uint8_t>(axes);
      }
    });
    return {{boxes, size}, ids, earlier};
  }

private:
  Buffer<Box<D, T>> boxes_;
  Buffer<std::int32_t> ids_;
  Buffer<std::uint8_t> earlier_;
};

/// What cells() needs to know of a Tiling.
template <std::size_t D, class T>
struct Outline {
  Quantizer<D, T> quantizer;
  Grid grid;
  int depth;

  void add_cells(std::vector<Cell<D, T>>& cells) const {
    for (std::int32_t tile = 0; tile < grid.tiles(); ++tile) {
      Cell<D, T> cell{{}, depth};
      for (std::size_t d = 0; d < D; ++d) {
        const auto edge = [&](std::int32_t band) {
          return quantizer.origin[d] + static_cast<T>(grid.band_start(d, band)) / quantizer.scale[d];
        };
        cell.box.min[d] = edge(grid.band_of_tile(d, tile));
        cell.box.max[d] = edge(grid.band_of_tile(d, tile) + 1);
      }
      cells.push_back(cell);
    }
  }
};

/// Searches tiles, and the regions that they turn into, on one thread. Every function returns its tests.
template <std::size_t D, class T>
class alignas(64) TileSearcher {
public:
  void start(const Search<D, T>& search) {
    search_ = &search;
    outlines_.clear();
  }

  std::uint64_t search_tile(const Tiling<D, T>& tiling, std::size_t tile, PairOutput& output) {
    const std::span bins(tiling.bins.data(), tiling.region.sets);
    const std::size_t first = bins.front().size(tile), size = first + (bins.size() == 2 ? bins[1].size(tile) : 0);
    if (size < 2 || (bins.size() == 2 && (first == 0 || first == size))) return 0;

    const Plan<D, T>& plan = tiling.plan;
    const TileFrame frame = frame_of_tile(plan.grid, tile, D, plan.sweep_axis, size);
    if (plan.tactic == Tactic::sweep) {
      const std::uint64_t tests = sweeper_.load(bins, tile, frame);
      // Beyond this, planning the tile afresh costs less than the tests that it may save.
      const double longest_window = 2 * plan.window + 64;
      if (static_cast<double>(tests) <= longest_window * static_cast<double>(size)) {
        sweep(output);
        return tests;
      }
    }
    return search_region(region_of_tile(tiling, tile, frame), output);
  }

  /// For Tactic::all_pairs and Tactic::tree, which hand the region to another method.
  std::uint64_t search_whole(const Region<D, T>& region, Tactic tactic, const Workers& workers, PairOutput& output) {
    const auto search_into = [&](PairOutput& to) {
      if (tactic == Tactic::tree) return search_tree(region, to);
      return all_pairs_->search({region.members[0].boxes, region.members[1].boxes, region.sets == 2, search_->candidates, 0, workers}, to).tests;
    };
    if (!region.members[0].ids) return search_into(output);

    const auto pass_on = [&](std::span<const Pair> pairs) { return output_own_pairs(region, pairs, output), true; };
    local_output_.start(PairOutput::Mode::stream, {}, pass_on);
    const std::uint64_t tests = search_into(local_output_);
    local_output_.flush();
    return tests;
  }

  [[nodiscard]] std::span<const Outline<D, T>> outlines() const { return outlines_; }

private:
  struct Level {
    std::array<MemberStore<D, T>, 2> stores;
    Tiling<D, T> tiling;
  };

  [[nodiscard]] std::span<const Box<D, T>> input(std::size_t set) const {
    return set == 1 && search_->two_sets ? search_->second : search_->first;
  }

  Level& level(int depth) {
    while (levels_.size() < static_cast<std::size_t>(depth)) levels_.push_back(std::make_unique<Level>());
    return *levels_[static_cast<std::size_t>(depth) - 1];
  }

  Region<D, T> region_of_tile(const Tiling<D, T>& tiling, std::size_t tile, const TileFrame& frame) {
    Region<D, T> region = tiling.region;
    ++region.depth;
    for (std::size_t set = 0; set < region.sets; ++set)
      region.members[set] = level(region.depth).stores[set].gather(tiling.bins[set], tile, frame, input(set));
    region.stalls += region.possible_pairs() > tiling.region.possible_pairs() / 4 * 3;
    region.copies *= tiling.plan.copies;
    return region;
  }

  std::uint64_t search_region(const Region<D, T>& region, PairOutput& output) {
    const Plan<D, T> plan = make_plan(region);
    if (plan.tactic == Tactic::all_pairs || plan.tactic == Tactic::tree) return search_whole(region, plan.tactic, {}, output);

    Tiling<D, T>& tiling = level(region.depth).tiling;
    tiling.build(region, plan, {});
    outlines_.push_back({plan.quantizer, tiling.plan.grid, region.depth});
    std::uint64_t tests = 0;
    for (std::size_t tile = 0; tile < tiling.tiles(); ++tile) tests += search_tile(tiling, tile, output);
    return tests;
  }

  std::uint64_t search_tree(const Region<D, T>& region, PairOutput& output) {
    for (std::size_t set = 0; set < region.sets; ++set) trees_[set].build(region.members[set].boxes);
    return region.sets == 1 ? trees_[0].self_pairs(output, search_->candidates) : trees_[0].pairs_with(trees_[1], output, search_->candidates);
  }

  void sweep(PairOutput& output) const {
    if (search_->candidates) return sweeper_.output_candidates(output);
    const auto settle_ties = [first = input(0), second = input(1)](std::span<Pair> ties) {
      std::size_t kept = 0;
      for (const Pair pair : ties) {
        ties[kept] = pair;
        kept += meet(first[pair.a], second[pair.b]);
      }
      return kept;
    };
    sweeper_.output_pairs(settle_ties, output);
  }

  /// Turns positions in the region into ids, and drops the pairs that belong to another region.
  static void output_own_pairs(const Region<D, T>& region, std::span<const Pair> pairs, PairOutput& output) {
    const Members<D, T>&first = region.members[0], &second = region.members[region.sets - 1];
    Pair* const own = output.room(pairs.size());
    std::size_t count = 0;
    for (const Pair pair : pairs) {
      const auto a = static_cast<std::uint32_t>(first.ids[pair.a]), b = static_cast<std::uint32_t>(second.ids[pair.b]);
      own[count] = region.sets == 2 ? Pair{a, b} : Pair{std::min(a, b), std::max(a, b)};
      count += (first.earlier[pair.a] & second.earlier[pair.b]) == 0;
    }
    output.commit(count);
  }

  const Search<D, T>* search_ = nullptr;
  TileSweeper sweeper_;
  std::vector<std::unique_ptr<Level>> levels_;  // from depth 1; each stays put while deeper ones are added
  BroadPhasePtr<D, T> all_pairs_ = make_broad_phase<D, T>(Method::brute_force);
  std::array<WideTree<D, T>, 2> trees_;
  PairOutput local_output_;
  std::vector<Outline<D, T>> outlines_;
};

template <std::size_t D, class T>
class Automatic final : public BroadPhase<D, T> {
public:
  Stats search(const Search<D, T>& search, PairOutput& output) override {
    const Region<D, T> everything{{{{search.first}, {search.second}}}, search.two_sets ? 2U : 1U};
    const Workers workers = search.workers.for_work(everything.size(), boxes_per_worker);
    if (searchers_.size() < workers.count()) searchers_.resize(workers.count());
    for (TileSearcher<D, T>& searcher : searchers_) searcher.start(search);

    const Plan<D, T> plan = make_plan(everything);
    tiled_ = plan.tactic == Tactic::sweep || plan.tactic == Tactic::split;
    if (!tiled_) return {.tests = searchers_[0].search_whole(everything, plan.tactic, workers, output)};

    tiling_.build(everything, plan, workers);
    tests_.assign(tiling_.tiles(), 0);
    jobs_.run(workers, tiling_.tiles(), output, [&](std::size_t tile, std::size_t worker, PairOutput& own) {
      tests_[tile] = searchers_[worker].search_tile(tiling_, tile, own);
    });
    return {.tests = std::reduce(tests_.begin(), tests_.end())};
  }

  [[nodiscard]] std::vector<Cell<D, T>> cells() const override {
    std::vector<Cell<D, T>> cells;
    if (tiled_) Outline<D, T>{tiling_.plan.quantizer, tiling_.plan.grid, 0}.add_cells(cells);
    for (const TileSearcher<D, T>& searcher : searchers_)
      for (const Outline<D, T>& outline : searcher.outlines()) outline.add_cells(cells);
    return cells;
  }

private:
  bool tiled_ = false;
  Tiling<D, T> tiling_;
  std::vector<TileSearcher<D, T>> searchers_;  // one for each worker
  std::vector<std::uint64_t> tests_;           // for each tile
  OrderedJobs jobs_;
};

}  // namespace

ABUT_DEFINE_METHOD(make_automatic, Automatic)

}  // namespace abut::detail
