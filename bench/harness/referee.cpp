#include "harness/referee.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace abut::bench {

void Referee::check(std::size_t frame, const std::string& contestant, Answer answer) {
  const Claim& first = claims_.try_emplace(frame, Claim{contestant, answer}).first->second;
  if (first.answer == answer) return;
  throw std::runtime_error(fmt::format(
      "{}, frame {}: {} found {} pairs (hash {:016x}), but {} found {} (hash {:016x})", case_name_, frame,
      contestant, answer.count, answer.hash, first.contestant, first.answer.count, first.answer.hash));
}

}  // namespace abut::bench
