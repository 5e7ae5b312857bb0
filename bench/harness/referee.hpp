#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "measuring/answer.hpp"

namespace abut::bench {

using measuring::Answer;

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
