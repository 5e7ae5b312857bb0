// Runs one method on a workload, within a time limit.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <abut/options.hpp>

#include "cli/compare/workload.hpp"

namespace abut::cli {

struct Measurement {
  Contender contender;
  std::vector<Frame> frames{};  ///< Empty if the method was skipped.
  double forecast = 0;          ///< For a skipped method, the seconds that a search would take.

  /// What the last search for the first frame did, and on how many shapes: fewer than all if skipped.
  Stats sample_stats{};
  std::size_t sample_size = 0;

  [[nodiscard]] bool skipped() const { return frames.empty(); }

  /// The frames that stand for the steady state: all but the first, which builds from nothing.
  [[nodiscard]] std::span<const Frame> steady_frames() const {
    return std::span(frames).subspan(frames.size() > 1 ? 1 : 0);
  }
};

/// A search cannot be interrupted, so the method first runs on samples of doubling size, and is skipped
/// if their times foretell more than `time_limit` seconds. Otherwise it runs `frames` frames, or as many
/// as fit the limit.
Measurement measure(const Workload& workload, const Contender& contender, std::size_t frames,
                    double time_limit);

/// Says which two methods found different pairs, if any did.
std::optional<std::string> find_disagreement(std::span<const Measurement> measurements);

/// If a grid method wasted its work under the given cell size, says how, and what size would do better.
std::optional<std::string> cell_size_advice(const Workload& workload, const Measurement& measurement,
                                            double time_limit);

/// A cell size, as short as one would type it.
std::string format_size(double size);

inline double all_pairs(std::size_t shapes) {
  return shapes < 2 ? 0 : static_cast<double>(shapes) * static_cast<double>(shapes - 1) / 2;
}

}  // namespace abut::cli
