// A radix sort on just enough of the leading bits to leave few pairs out of place, and then an insertion
// sort.
#include "search/sort_pairs.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "support/sort.hpp"

namespace abut::detail {
namespace {

/// Up to here, comparing is quicker than clearing and summing the counts of a radix sort.
constexpr std::size_t few_pairs = 24;
/// The counts of a digit this wide, and the ends of its buckets, stay in the fastest cache.
constexpr int max_digit_bits = 11;
/// The radix sort tells apart 2 to some such power times as many values as there are pairs.
constexpr int min_spare_bits = 4, max_spare_bits = 7;
/// The insertion sort gives up after this many moves for each pair, as it must where one shape has most of
/// them.
constexpr std::size_t max_moves_per_pair = 4;

std::uint64_t key(Pair pair, int b_bits = 32) { return std::uint64_t{pair.a} << b_bits | pair.b; }

/// Sorts `from` into `to`, which may be the same. If it gives up, it returns false with the pairs in any
/// order.
bool sort_by_insertion(const Pair* from, std::span<Pair> to) {
  std::size_t moves = 0;
  std::uint64_t greatest = 0;
  for (std::size_t i = 0; i < to.size(); ++i) {
    const Pair pair = from[i];
    to[i] = pair;
    if (key(pair) >= greatest) [[likely]] {
      greatest = key(pair);
    } else if (moves <= max_moves_per_pair * to.size()) {
      std::size_t place = i;
      for (; place > 0 && key(pair) < key(to[place - 1]); --place) to[place] = to[place - 1];
      to[place] = pair;
      moves += i - place;
    }
  }
  return moves <= max_moves_per_pair * to.size();
}

}  // namespace

void sort_pairs(std::span<Pair> pairs, Pair* scratch) noexcept {
  using Count = std::uint32_t;
  if (pairs.size() <= few_pairs || pairs.size() > std::numeric_limits<Count>::max())
    return std::sort(pairs.begin(), pairs.end(), [](Pair x, Pair y) { return key(x) < key(y); });

  // The key has only the bits that the indices use.
  Pair used{1, 1};
  for (const Pair pair : pairs) used = {used.a | pair.a, used.b | pair.b};
  const int b_bits = static_cast<int>(std::bit_width(used.b));
  const int key_bits = b_bits + static_cast<int>(std::bit_width(used.a));

  std::array<Count, 2 << max_digit_bits> counts;
  const auto sort_on = [&](int leading_bits) {
    const int ignored = key_bits - leading_bits;
    const Pair* const sorted = radix_sort(pairs, scratch, std::span<Count>(counts), ignored, key_bits,
                                          [=](Pair pair) { return key(pair, b_bits); });
    return sort_by_insertion(sorted, pairs);
  };
  // More bits leave less to the insertion sort, and are taken as far as they need no further pass.
  const int needed = static_cast<int>(std::bit_width(pairs.size())) + min_spare_bits;
  const int affordable = (needed + max_digit_bits - 1) / max_digit_bits * max_digit_bits;
  if (!sort_on(std::min({key_bits, affordable, needed - min_spare_bits + max_spare_bits}))) sort_on(key_bits);
}

}  // namespace abut::detail
