#include "support/sort_pairs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

namespace abut::detail {
namespace {

constexpr std::size_t few_pairs = 128;
constexpr int widest_digit = 11;

}  // namespace

// A least-significant-digit radix sort over only the bits that the indices use.
void PairSorter::sort(std::span<Pair> pairs) {
  if (pairs.size() <= few_pairs) return std::sort(pairs.begin(), pairs.end());

  Pair used{1, 1};
  for (const Pair pair : pairs) used = {used.a | pair.a, used.b | pair.b};
  const int b_bits = static_cast<int>(std::bit_width(used.b));
  const int key_bits = b_bits + static_cast<int>(std::bit_width(used.a));
  const int passes = (key_bits + widest_digit - 1) / widest_digit;
  const int digit_bits = (key_bits + passes - 1) / passes;

  std::span<Pair> from = pairs, to(scratch_.reserve(pairs.size()), pairs.size());
  for (int shift = 0; shift < key_bits; shift += digit_bits) {
    const auto digit = [=](Pair pair) {
      return static_cast<std::size_t>((std::uint64_t{pair.a} << b_bits | pair.b) >> shift) &
             ((1U << digit_bits) - 1);
    };
    std::array<std::size_t, std::size_t{1} << widest_digit> next{};
    for (const Pair pair : from) ++next[digit(pair)];
    std::exclusive_scan(next.begin(), next.begin() + (1 << digit_bits), next.begin(), std::size_t{0});
    for (const Pair pair : from) to[next[digit(pair)]++] = pair;
    std::swap(from, to);
  }
  if (from.data() != pairs.data()) std::ranges::copy(from, pairs.begin());
}

}  // namespace abut::detail
