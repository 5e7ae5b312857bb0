// The tuned method: a sweep within bands, planned from a sample, that recurses where the boxes are uneven.
// docs/architecture.md walks through it.
#include <algorithm>
#include <numeric>
#include <vector>

#include "automatic/plan.hpp"
#include "automatic/region.hpp"
#include "automatic/searcher.hpp"
#include "automatic/tiling.hpp"
#include "search/broad_phase.hpp"
#include "search/ordered_jobs.hpp"

namespace abut::detail {
namespace {

// A job is a few tiles in a row, since each has the next one fetched; but the workers must finish together.
// The pairs are in the order of the tiles, however those are shared out.
constexpr std::size_t max_tiles_per_job = 4, min_jobs_per_worker = 16;

template <std::size_t D, class T>
class Automatic final : public BroadPhase<D, T> {
public:
  Stats search(const Search<D, T>& search, PairOutput& output) override {
    const Region<D, T> everything{
        {{{search.first.data(), search.first.size()}, {search.second.data(), search.second.size()}}},
        search.two_sets ? 2U : 1U,
        search.flat_axes};
    const Workers workers = search.workers.for_work(everything.size(), boxes_per_worker);
    if (searchers_.size() < workers.count()) searchers_.resize(workers.count());
    for (Searcher<D, T>& searcher : searchers_) searcher.start(search);

    const Plan<D, T> plan = make_plan(everything);
    tiled_ = plan.has_tiles();
    if (!tiled_) return {.tests = searchers_[0].search_whole(everything, plan, workers, output)};

    tiling_.build(everything, plan, workers);
    const std::size_t tiles = tiling_.tiles();
    const std::size_t jobs =
        std::min(tiles, std::max(tiles / max_tiles_per_job, workers.count() * min_jobs_per_worker));
    refill(tests_, jobs);
    jobs_.run(workers, jobs, output, [&](std::size_t job, std::size_t worker, PairOutput& own) {
      tests_[job] =
          searchers_[worker].search_tiles(tiling_, tiles * job / jobs, tiles * (job + 1) / jobs, own);
    });
    return {.tests = std::reduce(tests_.begin(), tests_.end())};
  }

  [[nodiscard]] std::vector<Cell<D, T>> cells() const override {
    std::vector<Cell<D, T>> cells;
    if (tiled_) tiling_.outline().add_cells(cells);
    for (const Searcher<D, T>& searcher : searchers_)
      for (const Outline<D, T>& outline : searcher.outlines()) outline.add_cells(cells);
    return cells;
  }

  [[nodiscard]] std::size_t bytes() const override {
    std::size_t total =
        sizeof(*this) + tiling_.bytes() + bytes_of(searchers_) + bytes_of(tests_) + jobs_.bytes();
    for (const Searcher<D, T>& searcher : searchers_) total += searcher.bytes();
    return total;
  }

private:
  bool tiled_ = false;
  Tiling<D, T> tiling_;
  std::vector<Searcher<D, T>> searchers_;  // one for each worker
  std::vector<std::uint64_t> tests_;       // for each job
  OrderedJobs jobs_;
};

}  // namespace

ABUT_DEFINE_METHOD(make_automatic, Automatic)

}  // namespace abut::detail
