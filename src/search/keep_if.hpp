#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include <abut/pair.hpp>

namespace abut::detail {

/// Moves the pairs that pass `test` to the front, and returns how many they are. A test looks up two shapes,
/// which often misses the cache. With the tests in a loop of their own, many misses are under way at once.
template <class Test>
std::size_t keep_if(std::span<Pair> pairs, Test test) {
  constexpr std::size_t batch = 256;
  std::size_t kept = 0;
  for (std::size_t first = 0; first < pairs.size(); first += batch) {
    const std::size_t count = std::min(batch, pairs.size() - first);
    std::array<bool, batch> passed;
    for (std::size_t i = 0; i < count; ++i) passed[i] = test(pairs[first + i]);
    for (std::size_t i = 0; i < count; ++i) {
      pairs[kept] = pairs[first + i];
      kept += passed[i];
    }
  }
  return kept;
}

}  // namespace abut::detail
