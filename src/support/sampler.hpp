#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "support/assert.hpp"

namespace abut::detail {

/// The positions of a sample of a list: one from each of equal stretches, at a place that depends on nothing
/// but the arguments. A fixed stride would fall in step with a lattice.
class Sampler {
public:
  /// `count` may be above `population`, and some positions then repeat.
  Sampler(std::size_t population, std::size_t count, std::uint64_t seed = 0)
      : population_(population),
        stretch_(static_cast<double>(population) / static_cast<double>(std::max<std::size_t>(count, 1))),
        seed_(seed) {}

  /// The position of sample `i`.
  std::size_t operator[](std::size_t i) const {
    ABUT_ASSERT(population_ > 0);
    const auto position = static_cast<std::int64_t>((static_cast<int>(i) + jitter(seed_ + i + 1)) * stretch_);
    return std::min(static_cast<std::size_t>(position), population_ - 1);
  }

private:
  /// A number in [0, 1), by the mixing steps of SplitMix64.
  static double jitter(std::uint64_t seed) {
    seed *= 0x9E3779B97F4A7C15ULL;
    seed = (seed ^ seed >> 29) * 0xBF58476D1CE4E5B9ULL;
    return static_cast<double>(static_cast<std::int64_t>(seed >> 11)) * 0x1p-53;
  }

  std::size_t population_;
  double stretch_;
  std::uint64_t seed_;
};

}  // namespace abut::detail
