// Verdicts as bits: few of them are wanted, and bits are quick to skip.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace abut::detail {

inline constexpr std::size_t word_bits = 64;

inline std::size_t words_for(std::size_t bits) { return (bits + word_bits - 1) / word_bits; }

/// Writes the positions of the set bits, and returns how many they are. There must be room for all bits.
std::size_t list_set_bits(std::span<const std::uint64_t> words, std::uint16_t* positions);

/// Calls `visit(i)` for each set bit below `count`, of the words that `word_at(index)` gives. The bits are
/// listed first, so that the loop that visits them has no branch to mispredict between its cache misses.
void for_each_bit(std::size_t count, auto word_at, auto visit) {
  constexpr std::size_t batch = 32 * word_bits;
  for (std::size_t first = 0; first < count; first += batch) {
    const std::size_t bits = std::min(batch, count - first), used = words_for(bits);
    std::array<std::uint64_t, batch / word_bits> words;
    for (std::size_t i = 0; i < used; ++i) words[i] = word_at(first / word_bits + i);
    words[used - 1] &= ~std::uint64_t{0} >> (used * word_bits - bits);

    std::array<std::uint16_t, batch> positions;
    const std::size_t set = list_set_bits({words.data(), used}, positions.data());
    for (std::size_t i = 0; i < set; ++i) visit(first + positions[i]);
  }
}

}  // namespace abut::detail
