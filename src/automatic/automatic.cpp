// The tuned method: a sweep within bands, planned from a sample, that recurses where the boxes are uneven.
// docs/architecture.md walks through it.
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
    refill(tests_, tiling_.tiles());
    jobs_.run(workers, tiling_.tiles(), output, [&](std::size_t tile, std::size_t worker, PairOutput& own) {
      tests_[tile] = searchers_[worker].search_tile(tiling_, tile, own);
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
  std::vector<std::uint64_t> tests_;       // for each tile
  OrderedJobs jobs_;
};

}  // namespace

ABUT_DEFINE_METHOD(make_automatic, Automatic)

}  // namespace abut::detail
