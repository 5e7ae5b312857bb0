#include "automatic/prober.hpp"

#include <algorithm>
#include <cstring>

#include "geometry/predicates.hpp"
#include "search/keep_if.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// A probe costs a fraction of a sweep for each box, so a job, and a worker's share, needs more of them.
constexpr std::size_t probes_per_job = 8192;
/// A job's stretch of the deferred list. Whole vectors are written to it.
constexpr std::size_t deferred_stretch = probes_per_job + 16;
/// An index may list its boxes this many times as often as the sample promised, which may have missed giants.
constexpr double max_index_surprise = 4;

}  // namespace

template <std::size_t D, class T>
std::uint64_t Prober<D, T>::search(const Region<D, T>& region, const Plan<D, T>& plan, Wanted wanted,
                                   const Workers& workers, PairOutput& output) {
  ABUT_ASSERT(region.sets == 2 && plan.tactic == Tactic::probe);
  const Workers busy = workers.for_work(region.members[1 - region.smaller_set()].size, probes_per_job);
  if (scratch_.capacity() < busy.count()) scratch_ = Buffer<Scratch>(busy.count());
  index_small_set(region.members[region.smaller_set()], plan);

  const std::size_t size = region.members[1 - region.smaller_set()].size;
  const std::size_t jobs = (size + probes_per_job - 1) / probes_per_job;
  refill(results_, jobs);
  deferred_.reserve(size + jobs * (deferred_stretch - probes_per_job));
  jobs_.run(busy, jobs, output, [&](std::size_t job, std::size_t worker, PairOutput& own) {
    results_[job] = probe(region, plan, wanted, job, scratch_[worker], own);
  });

  std::uint64_t tests = 0;
  deferred_count_ = 0;
  for (std::size_t job = 0; job < jobs; ++job) {
    std::memmove(deferred_.data() + deferred_count_, deferred_.data() + job * deferred_stretch,
                 results_[job].deferred * sizeof(std::int32_t));
    deferred_count_ += results_[job].deferred;
    tests += results_[job].tests;
  }
  return tests;
}

template <std::size_t D, class T>
void Prober<D, T>::index_small_set(const Members<D, T>& members, const Plan<D, T>& plan) {
  CoarseBox* const coarse = coarse_.reserve(members.size);
  Block& block = scratch_[0].block;
  for (std::size_t first = 0; first < members.size; first += Block::capacity) {
    block.size = std::min(Block::capacity, members.size - first);
    members.read(first, plan.quantizer, block);
    for (std::size_t i = 0; i < block.size; ++i)
      coarse[first + i] = {{block.along[0][i], block.along[1][i], D == 3 ? block.along[2][i] : 0},
                           static_cast<std::int32_t>(first + i)};
  }
  const double max_entries = max_index_surprise * plan.copies * static_cast<double>(members.size);
  index_.build(D, {coarse, members.size}, plan.grid, plan.reach, static_cast<std::size_t>(max_entries));
}

template <std::size_t D, class T>
auto Prober<D, T>::probe(const Region<D, T>& region, const Plan<D, T>& plan, Wanted wanted, std::size_t job,
                         Scratch& scratch, PairOutput& output) -> JobResult {
  const auto settle_ties = [first = region.members[0], second = region.members[1]](std::span<Pair> ties) {
    return keep_if(ties, [=](Pair pair) { return meet(first.box(pair.a), second.box(pair.b)); });
  };
  const Role role = region.smaller_set() == 0 ? Role::second_set : Role::first_set;
  const Members<D, T>& members = region.members[1 - region.smaller_set()];
  const std::size_t end = std::min(members.size, (job + 1) * probes_per_job);
  std::int32_t* const deferred = deferred_.data() + job * deferred_stretch;

  JobResult result{0, 0};
  auto& [block, probes, memory] = scratch;
  probes.size = 0;
  for (std::size_t first = job * probes_per_job; first < end && !output.stopped(); first += Block::capacity) {
    block.size = std::min(Block::capacity, end - first);
    members.read(first, plan.quantizer, block);
    result.deferred += index_.look_up(block, first, probes, deferred + result.deferred);
    if (probes.size < (first + block.size == end ? 1 : Probes::full_size)) continue;

    const SweepList rows = index_.rows(probes, memory);
    sweep(D, role, rows, index_.columns(), wanted, settle_ties, output);
    result.tests += rows.tests;
    probes.size = 0;
  }
  return result;
}

ABUT_INSTANTIATE_CLASS(Prober);

}  // namespace abut::detail
