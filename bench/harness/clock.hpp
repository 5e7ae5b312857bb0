#pragma once

#include <algorithm>

namespace abut::bench {

enum class Clock {
  thread,  ///< This thread's CPU time, which leaves out the turns of other programs.
  wall,    ///< For work on several threads, or in another process.
};

double now(Clock clock);

/// The seconds that lie between two readings with nothing between them.
double reading_cost(Clock clock);

template <class Work>
double seconds_in(Clock clock, Work&& work) {
  const double cost = reading_cost(clock);
  const double start = now(clock);
  work();
  return std::max(now(clock) - start - cost, 1e-9);
}

}  // namespace abut::bench
