#include "measuring/clocks.hpp"

#include <algorithm>
#include <ctime>

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#endif

namespace abut::measuring {

ThreadTime thread_time() {
#ifdef _WIN32
  FILETIME created{}, exited{}, kernel{}, user{};
  GetThreadTimes(GetCurrentThread(), &created, &exited, &kernel, &user);
  const auto seconds = [](FILETIME time) {
    return (time.dwHighDateTime * 0x1p32 + time.dwLowDateTime) * 1e-7;
  };
  constexpr double scheduler_tick = 1.0 / 64;
  return {seconds(kernel) + seconds(user), scheduler_tick};
#else
  const auto read = [](auto function) {
    timespec time{};
    function(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  static const double tick = read(clock_getres);
  return {read(clock_gettime), tick};
#endif
}

/// Both clocks can only overstate: the wall clock by any wait, and the thread's by the cost of reading it.
double WorkTimer::seconds(double excluded) const {
  const double wall = wall_.seconds() - excluded;
  return std::min(wall, thread_time().seconds - busy_before_.seconds + busy_before_.tick);
}

}  // namespace abut::measuring
