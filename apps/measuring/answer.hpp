#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>

namespace abut::measuring {

/// A set of pairs in brief. Neither the order of the pairs nor the order within one changes it.
struct Answer {
  std::uint64_t count = 0, hash = 0;

  static Answer of(std::span<const Pair> pairs) {
    Answer answer;
    answer.add(pairs);
    return answer;
  }

  void add(std::span<const Pair> pairs) {
    for (const Pair pair : pairs) add(pair.a, pair.b);
  }

  void add(std::uint64_t a, std::uint64_t b) {
    hash += hash_of(a, b);
    ++count;
  }

  void remove(std::uint64_t a, std::uint64_t b) {
    hash -= hash_of(a, b);
    --count;
  }

  friend bool operator==(const Answer&, const Answer&) = default;

private:
  /// SplitMix64's finaliser. With a weaker mix the sum would be blind to two pairs that swap partners.
  static std::uint64_t hash_of(std::uint64_t a, std::uint64_t b) {
    std::uint64_t mixed = std::min(a, b) << 32 | std::max(a, b);
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9ULL;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBULL;
    return mixed ^ (mixed >> 31);
  }
};

}  // namespace abut::measuring
