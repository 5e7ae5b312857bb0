#pragma once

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
  void add(std::uint64_t a, std::uint64_t b);

  friend bool operator==(const Answer&, const Answer&) = default;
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
