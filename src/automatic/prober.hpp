#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "automatic/cell_index.hpp"
#include "automatic/plan.hpp"
#include "automatic/region.hpp"
#include "automatic/sweep.hpp"
#include "search/ordered_jobs.hpp"
#include "search/pair_output.hpp"
#include "support/buffer.hpp"
#include "support/workers.hpp"

namespace abut::detail {

/// Searches two sets of very unequal size. The small one is indexed by cell, and the large one streams past
/// it: read once, and never copied or sorted.
template <std::size_t D, class T>
class Prober {
public:
  /// Outputs the pairs that meet, as positions in the region's lists, except for those of the boxes that it
  /// defers. Returns how many tests it made.
  std::uint64_t search(const Region<D, T>& region, const Plan<D, T>& plan, Wanted wanted,
                       const Workers& workers, PairOutput& output);

  /// The positions in the large set that the last search left for another plan, in ascending order.
  [[nodiscard]] std::span<const std::int32_t> deferred() const { return {deferred_.data(), deferred_count_}; }

  [[nodiscard]] std::size_t bytes() const {
    return index_.bytes() + coarse_.bytes() + deferred_.bytes() + bytes_of(results_) + scratch_.bytes() +
           jobs_.bytes();
  }

private:
  struct JobResult {
    std::uint64_t tests;
    std::size_t deferred;
  };

  /// A worker's. It is too large for the stack of a fiber or of a WebAssembly module.
  struct Scratch {
    Block block;
    Probes probes;
    ProbeRows rows;
  };

  void index_small_set(const Members<D, T>& members, const Plan<D, T>& plan);
  JobResult probe(const Region<D, T>& region, const Plan<D, T>& plan, Wanted wanted, std::size_t job,
                  Scratch& scratch, PairOutput& output);

  CellIndex index_;
  Buffer<CoarseBox> coarse_;       // the small set
  Buffer<std::int32_t> deferred_;  // a stretch for each job, until they are joined
  std::size_t deferred_count_ = 0;
  std::vector<JobResult> results_;
  Buffer<Scratch> scratch_;
  OrderedJobs jobs_;
};

}  // namespace abut::detail
