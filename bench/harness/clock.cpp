#include "harness/clock.hpp"

#include <array>
#include <ctime>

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
  timespec time{};
  clock_gettime(clock == Clock::thread ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

double reading_cost(Clock clock) {
  static const double thread = median_gap(Clock::thread), wall = median_gap(Clock::wall);
  return clock == Clock::thread ? thread : wall;
}

}  // namespace abut::bench
