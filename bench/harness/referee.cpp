#include "harness/referee.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace abut::bench {

Answer Answer::of(std::span<const Pair> pairs) {
  Answer answer;
  for (const Pair pair : pairs) answer.add(pair.a, pair.b);
  return answer;
}

void Answer::add(std::uint64_t a, std::uint64_t b) {
  // Without the shifts the sum would be linear, and blind to two pairs that swap partners.
  std::uint64_t mixed = (std::min(a, b) << 32 | std::max(a, b)) * 0x9E3779B97F4A7C15ULL;
  mixed = (mixed ^ (mixed >> 29)) * 0xBF58476D1CE4E5B9ULL;
  hash += mixed ^ (mixed >> 32);
  ++count;
}

void Referee::check(std::size_t frame, const std::string& contestant, Answer answer) {
  const Claim& first = claims_.try_emplace(frame, Claim{contestant, answer}).first->second;
  if (first.answer == answer) return;
  throw std::runtime_error(fmt::format(
      "{}, frame {}: {} found {} pairs (hash {:016x}), but {} found {} (hash {:016x})", case_name_, frame,
      contestant, answer.count, answer.hash, first.contestant, first.answer.count, first.answer.hash));
}

}  // namespace abut::bench
