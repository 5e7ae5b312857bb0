#include "harness/clock.hpp"

#include <array>

#include "measuring/clocks.hpp"

namespace abut::bench {
namespace {

double median_gap(Clock clock) {
  std::array<double, 1001> gaps;
  for (double& gap : gaps) {
    const double start = now(clock);
    gap = now(clock) - start;
  }
  std::ranges::sort(gaps);
  return gaps[gaps.size() / 2];
}

}  // namespace

double now(Clock clock) {
  static const measuring::Stopwatch wall;
  return clock == Clock::thread ? measuring::thread_time().seconds : wall.seconds();
}

double reading_cost(Clock clock) {
  static const double thread = median_gap(Clock::thread), wall = median_gap(Clock::wall);
  return clock == Clock::thread ? thread : wall;
}

}  // namespace abut::bench
