// Testing a list of pairs, with the verdicts as bits: few of them are wanted, and bits are quick to skip.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>
#include <abut/shapes.hpp>

namespace abut::detail {

inline constexpr std::size_t word_bits = 64;

inline std::size_t words_for(std::size_t bits) { return (bits + word_bits - 1) / word_bits; }

/// Calls `visit(i)` for each set bit below `count`, of the words that `word_at(index)` gives.
void for_each_bit(std::size_t count, auto word_at, auto visit) {
  for (std::size_t first = 0; first < count; first += word_bits) {
    std::uint64_t word = word_at(first / word_bits);
    if (count - first < word_bits) word &= (std::uint64_t{1} << (count - first)) - 1;
    for (; word != 0; word &= word - 1) visit(first + static_cast<std::size_t>(std::countr_zero(word)));
  }
}

/// Sets bit i of `bits` to whether the boxes of `pairs[i]` meet. A box of NaNs meets nothing. One more box
/// must be readable after any that a pair names.
template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, const Box<D, T>* boxes, std::uint64_t* bits);

}  // namespace abut::detail
