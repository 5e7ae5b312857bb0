// Plays one script again and again, so that a slow frame can be told from an interruption.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "frames/engine.hpp"
#include "harness/race.hpp"

namespace abut::bench {

struct FrameTimes {
  std::vector<double> seconds;

  /// Lowers each frame to its time in `again`, an identical run.
  void keep_least(const FrameTimes& again);

  /// NaN with no frames.
  [[nodiscard]] double mean_ms() const;
  [[nodiscard]] double slowest_ms() const;
};

template <std::size_t D>
class Replay {
public:
  /// The script must outlive it.
  Replay(std::string case_name, const Script<D>& script, std::size_t warm_up)
      : case_name_(std::move(case_name)), script_(script), warm_up_(warm_up) {}

  /// Times a new engine for that many frames after the warm-up, or fewer if they take `patience` seconds.
  /// Throws std::runtime_error if a frame's outcome is not what it was in an earlier run.
  FrameTimes run(const EngineSetting<D>& setting, std::size_t frames, double patience = forever);

private:
  void check(std::size_t frame, const std::string& engine, Outcome outcome);

  std::string case_name_;
  const Script<D>& script_;
  std::size_t warm_up_;
  Referee referee_{case_name_};
  std::vector<std::vector<double>> found_;
};

}  // namespace abut::bench
