// What `abut compare` runs the methods on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/stats.hpp>

#include "cli/scene_choice.hpp"
#include "io/dataset.hpp"
#include "measuring/answer.hpp"

namespace abut::cli {

/// A row of the table: one of the library's methods, or the double loop under the same rule of overlap.
struct Contender {
  Options options{};
  bool double_loop = false;

  [[nodiscard]] std::string_view name() const {
    return double_loop ? "double-loop" : abut::name(options.method);
  }
  [[nodiscard]] bool is(Method method) const { return !double_loop && options.method == method; }
  [[nodiscard]] bool uses_simd() const {
    return is(Method::automatic) || is(Method::brute_force) || is(Method::bvh);
  }
  /// Otherwise it is timed by the wall clock, since the work of several threads would add up.
  [[nodiscard]] bool is_timed_by_processor() const { return options.threads == 1; }
};

/// The outcome of one search.
struct Frame {
  Stats stats;
  measuring::Answer pairs;
  double seconds = 0;
};

/// One finder on one input. Each call searches the next frame.
using Run = std::function<Frame()>;

struct Workload {
  std::string description;
  std::size_t size = 0;
  bool moves = false;

  /// Starts at the first frame with a new finder, on that many of the shapes, evenly chosen.
  std::function<Run(const Contender&, std::size_t sample_size)> start;
};

Workload file_workload(const std::string& name, io::Dataset dataset);
Workload scene_workload(const SceneChoice& choice);

}  // namespace abut::cli
