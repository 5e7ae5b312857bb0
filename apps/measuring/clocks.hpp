// Timing work, by the wall clock and by the time for which a thread has the processor.
#pragma once

#include <chrono>

namespace abut::measuring {

/// How long the calling thread has had the processor, by a clock that moves in steps of `tick` seconds.
struct ThreadTime {
  double seconds, tick;
};
ThreadTime thread_time();

class Stopwatch {
public:
  /// Since it was made.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Times work on one thread. It leaves out waits for the processor, such as while another program has it.
class WorkTimer {
public:
  /// Since it was made, less `excluded` seconds that went on something else.
  [[nodiscard]] double seconds(double excluded = 0) const;

private:
  ThreadTime busy_before_ = thread_time();
  Stopwatch wall_;
};

}  // namespace abut::measuring
