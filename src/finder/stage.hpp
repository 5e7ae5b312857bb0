#pragma once

#include <cstddef>

#include <abut/options.hpp>
#include <abut/stats.hpp>

#include "geometry/predicates.hpp"
#include "search/broad_phase.hpp"
#include "search/pair_output.hpp"
#include "support/workers.hpp"

namespace abut::detail {

/// What a finder lends, for one search, to a stage that makes search boxes and results of its own.
template <std::size_t D, class T>
struct Stage {
  const Options& options;
  OverlapRule rule;
  Workers workers;
  BroadPhase<D, T>& method;
  PairOutput& output;
  Stats stats{};  ///< Its `pairs` are those that the stage has passed on, and so does not return.
  bool searched = false;
  bool stopped = false;  ///< The stage sets this to end the method early.

  /// Runs the method, and streams its pairs to `sink` on this thread. `refine` may be null.
  void stream(Search<D, T> search, PairOutput::Refine refine, PairOutput::Relay sink) {
    if (stopped || !could_pair(search)) return;
    search.cell_size = options.cell_size;
    search.workers = workers;
    const auto pass_on = [&](std::span<const Pair> pairs) {
      sink(pairs);
      return !stopped;
    };
    output.start(PairOutput::Mode::stream, refine, pass_on);
    add_work(stats, method.search(search, output));
    output.flush();
    searched = true;
  }
};

}  // namespace abut::detail
