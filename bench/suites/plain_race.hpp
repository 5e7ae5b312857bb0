// What `impacts` and `periodic` share: still shapes, and a race of two searches of them.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#include <abut/shapes.hpp>

#include "harness/clock.hpp"
#include "harness/race.hpp"
#include "scenes/random.hpp"

namespace abut::bench {

/// Boxes whose centres fill a cube from the origin, and a sphere of about the same volume for each. At a
/// `scale` of 1, each has about four partners.
template <std::size_t D>
struct UniformShapes {
  std::vector<Box<D>> boxes;
  std::vector<Sphere<D>> spheres;
  double side;  ///< Of the cube.
  float size;   ///< A typical box's side.

  explicit UniformShapes(std::size_t n, double scale = 1)
      : boxes(n),
        spheres(n),
        side(std::pow(static_cast<double>(n), 1.0 / D)),
        size(static_cast<float>(scale * std::pow(4.0, 1.0 / D) / 2)) {
    scenes::Random random(n);
    for (std::size_t i = 0; i < n; ++i) {
      const float half = size * random.between(0.25, 0.75);
      spheres[i].radius = half * (D == 2 ? 1.128F : 1.241F);
      for (std::size_t d = 0; d < D; ++d) {
        spheres[i].center[d] = random.between(0, side);
        boxes[i].min[d] = spheres[i].center[d] - half;
        boxes[i].max[d] = spheres[i].center[d] + half;
      }
    }
  }
};

/// Returns how many things it found.
using Search = std::function<std::size_t()>;

struct SearchTiming {
  std::size_t found;
  double ms;
};

inline std::array<SearchTiming, 2> race_two(const Search& first, const Search& second, std::size_t frames) {
  const auto entrant = [=](const char* name, const Search& search) {
    return Entrant{name, [&search] { return Lap{1, seconds_in(Clock::thread, search)}; }, frames};
  };
  const std::array<std::size_t, 2> found{first(), second()};  // and this warms them up
  const std::vector<Timing> timings = race({entrant("first", first), entrant("second", second)});
  return {{{found[0], timings[0].mean_ms()}, {found[1], timings[1].mean_ms()}}};
}

}  // namespace abut::bench
