#include "search/sort_pairs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>

namespace abut::detail {
namespace {

constexpr std::size_t few_pairs = 24;
constexpr int widest_digit = 12;

std::uint64_t key(Pair pair, int b_bits) { return std::uint64_t{pair.a} << b_bits | pair.b; }

/// Puts each pair after as many as come before it. Quadratic, but with no branch to mispredict.
void sort_by_rank(std::span<Pair> pairs) {
  std::array<std::uint64_t, few_pairs> keys;
  for (std::size_t i = 0; i < pairs.size(); ++i) keys[i] = key(pairs[i], 32);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    std::size_t rank = 0;
    for (std::size_t j = 0; j < pairs.size(); ++j) rank += keys[j] < keys[i] + (j < i);
    pairs[rank] = {static_cast<std::uint32_t>(keys[i] >> 32), static_cast<std::uint32_t>(keys[i])};
  }
}

}  // namespace

void PairSorter::reserve(std::size_t count) {
  scratch_.reserve(count);
  counts_.reserve(2 << widest_digit);
}

// A least-significant-digit radix sort over only the bits that the indices use. Each pass counts for the
// next.
void PairSorter::sort(std::span<Pair> pairs) {
  if (pairs.size() <= few_pairs) return sort_by_rank(pairs);

  Pair used{1, 1};
  for (const Pair pair : pairs) used = {used.a | pair.a, used.b | pair.b};
  const int b_bits = static_cast<int>(std::bit_width(used.b));
  const int key_bits = b_bits + static_cast<int>(std::bit_width(used.a));
  const int widest = std::min(widest_digit, static_cast<int>(std::bit_width(pairs.size())) + 1);
  const int passes = (key_bits + widest - 1) / widest, digit_bits = (key_bits + passes - 1) / passes;
  const std::size_t digits = std::size_t{1} << digit_bits;

  reserve(pairs.size());
  std::span<Pair> from = pairs, to(scratch_.data(), pairs.size());
  std::size_t *const next = counts_.data(), *const counts = next + digits;
  std::fill_n(counts, digits, 0);
  for (const Pair pair : from) ++counts[key(pair, b_bits) & (digits - 1)];
  for (int shift = 0; shift < key_bits; shift += digit_bits, std::swap(from, to)) {
    std::exclusive_scan(counts, counts + digits, next, std::size_t{0});
    std::fill_n(counts, digits, 0);
    for (const Pair pair : from) {
      const std::uint64_t rest = key(pair, b_bits) >> shift;
      to[next[rest & (digits - 1)]++] = pair;
      if (shift + digit_bits < key_bits) ++counts[rest >> digit_bits & (digits - 1)];
    }
  }
  if (from.data() != pairs.data()) std::ranges::copy(from, pairs.begin());
}

}  // namespace abut::detail
