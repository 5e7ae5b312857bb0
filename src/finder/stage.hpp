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
  Stats stats{};
  bool searched = false;

  /// Runs the method, and streams its pairs to `sink` on this thread. `refine` may be null.
  void stream(Search<D, T> search, PairOutput::Refine refine, PairOutput::Relay sink) {
    if (!could_pair(search)) return;
    search.cell_size = options.cell_size;
    search.workers = workers;
    const auto pass_on = [&](std::span<const Pair> pairs) {
      sink(pairs);
      return true;
    };
    output.start(PairOutput::Mode::stream, refine, pass_on);
    add_work(stats, method.search(search, output));
    output.flush();
    searched = true;
  }
};

}  // namespace abut::detail
