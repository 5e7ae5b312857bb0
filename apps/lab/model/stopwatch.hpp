#pragma once

#include <chrono>

namespace abut::lab {

class Stopwatch {
public:
  /// Since it was made.
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Times work on one thread. It leaves out waits for the processor, such as while the window is drawn.
class WorkTimer {
public:
  WorkTimer();

  /// Since it was made, less `excluded` seconds that went on something else.
  [[nodiscard]] double seconds(double excluded = 0) const;

private:
  double busy_before_;
  Stopwatch wall_;
};

}  // namespace abut::lab
