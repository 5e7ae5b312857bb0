// What `abut compare` runs the methods on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/stats.hpp>

#include "cli/scene_choice.hpp"
#include "io/dataset.hpp"

namespace abut::cli {

/// Stands for a set of pairs, in any order, without holding them.
struct Fingerprint {
  std::uint64_t count = 0, sum_of_hashes = 0;

  void add(std::span<const Pair> pairs);
  friend bool operator==(const Fingerprint&, const Fingerprint&) = default;
};

/// The outcome of one search.
struct Frame {
  Stats stats;
  Fingerprint pairs;
  double seconds = 0;
};

/// One finder on one input. Each call searches the next frame.
using Run = std::function<Frame()>;

struct Workload {
  std::string description;
  std::size_t size = 0;
  bool moves = false;

  /// Starts at the first frame with a new finder, on that many of the shapes, evenly chosen.
  std::function<Run(const Options&, std::size_t sample_size)> start;
};

Workload file_workload(const std::string& name, io::Dataset dataset);
Workload scene_workload(const SceneChoice& choice);

}  // namespace abut::cli
