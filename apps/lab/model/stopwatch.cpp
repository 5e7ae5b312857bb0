#include "lab/model/stopwatch.hpp"

#include <algorithm>
#include <ctime>

namespace abut::lab {
namespace {

/// How long this thread has had the processor; or the wall clock, where there is no fine clock for that.
double busy_seconds() {
#ifdef CLOCK_THREAD_CPUTIME_ID
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
#else
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
}

}  // namespace

WorkTimer::WorkTimer() : busy_before_(busy_seconds()) {}

/// Both clocks can only overstate: the wall clock by any wait, and the thread's by the cost of reading it.
double WorkTimer::seconds(double excluded) const {
  const double wall = wall_.seconds() - excluded;
  return std::min(wall, busy_seconds() - busy_before_);
}

}  // namespace abut::lab
