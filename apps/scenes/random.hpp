#pragma once

#include <cstddef>
#include <cstdint>

namespace abut::scenes {

/// SplitMix64. The standard distributions would give different scenes with different standard libraries.
class Random {
public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// In [0, 1).
  double unit() {
    std::uint64_t z = (state_ += 0x9E3779B97F4A7C15ULL);
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return static_cast<double>((z ^ (z >> 31)) >> 11) * 0x1p-53;
  }

  float between(double low, double high) { return static_cast<float>(low + (high - low) * unit()); }
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(unit() * static_cast<double>(count));
  }

  /// Mean 0, deviation 1.
  double bell() { return (unit() + unit() + unit() + unit() - 2.0) * 1.7320508; }

private:
  std::uint64_t state_;
};

}  // namespace abut::scenes
