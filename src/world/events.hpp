#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>

#include "support/bit_lists.hpp"
#include "support/list.hpp"

namespace abut::detail {

/// The pairs of slots that a step has found to begin and to end.
struct Events {
  List<Pair> began, ended;

  /// Adds those of `pairs` whose bits differ between the two moments.
  void add_changes(std::span<const Pair> pairs, const std::uint64_t* before, const std::uint64_t* now) {
    std::array<List<Pair>*, 2> by_verdict = {&ended, &began};  // not a branch, which would be a coin toss
    for_each_bit(
        pairs.size(), [&](std::size_t word) { return before[word] ^ now[word]; },
        [&](std::size_t i) { by_verdict[now[i / word_bits] >> i % word_bits & 1]->push_back(pairs[i]); });
  }
};

}  // namespace abut::detail
