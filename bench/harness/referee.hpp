#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>

#include <abut/pair.hpp>

namespace abut::bench {

/// A set of pairs in brief. Neither the order of the pairs nor the order within one changes it.
struct Answer {
  std::uint64_t count = 0, hash = 0;

  static Answer of(std::span<const Pair> pairs);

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
  static std::uint64_t hash_of(std::uint64_t a, std::uint64_t b) {
    // Without the shifts the sum would be linear, and blind to two pairs that swap partners.
    std::uint64_t mixed = (std::min(a, b) << 32 | std::max(a, b)) * 0x9E3779B97F4A7C15ULL;
    mixed = (mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9ULL;
    return mixed ^ (mixed >> 32);
  }
};

/// Sees that all the contestants in one case give the same answer for the same frame.
class Referee {
public:
  explicit Referee(std::string case_name) : case_name_(std::move(case_name)) {}

  /// Throws std::runtime_error if another contestant gave another answer.
  void check(std::size_t frame, const std::string& contestant, Answer answer);

  [[nodiscard]] std::uint64_t first_count() const { return claims_.at(0).answer.count; }

private:
  struct Claim {
    std::string contestant;
    Answer answer;
  };

  std::string case_name_;
  std::map<std::size_t, Claim> claims_;
};

}  // namespace abut::bench
