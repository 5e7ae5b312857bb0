// --sorted in bounded memory: count each shape's pairs, then fetch and sort as many shapes' as fit.
#include <algorithm>
#include <bit>
#include <vector>

#include "cli/search.hpp"

namespace abut::cli {
namespace {

/// The pairs of a range of shapes, in a row for each shape.
class PairRows {
public:
  /// `lengths` has the number of pairs of each shape from `begin` on.
  PairRows(std::uint32_t begin, std::span<const std::uint32_t> lengths) : begin_(begin) {
    std::size_t total = 0;
    ends_.reserve(lengths.size());
    for (const std::uint32_t length : lengths) {
      ends_.push_back(total);
      total += length;
    }
    partners_.resize(total);
  }

  void add(std::span<const Pair> pairs) {
    for (const Pair pair : pairs) partners_[ends_[pair.a - begin_]++] = pair.b;
  }

  void sort_into(const PairSink& sink) {
    constexpr std::size_t batch_size = 4096;
    std::vector<Pair> batch;
    std::uint32_t a = begin_;
    std::size_t start = 0;
    for (const std::size_t end : ends_) {
      const std::span<std::uint32_t> row = std::span(partners_).subspan(start, end - start);
      sort(row);
      for (const std::uint32_t b : row) batch.push_back({a, b});
      if (batch.size() >= batch_size) {
        sink(batch);
        batch.clear();
      }
      start = end;
      ++a;
    }
    sink(batch);
  }

private:
  /// Where pairs are many, a row holds much of its range, and ticking its numbers off beats comparing them.
  void sort(std::span<std::uint32_t> row) {
    if (std::ranges::is_sorted(row)) return;
    const auto [least, most] = std::ranges::minmax(row);
    const std::size_t words = (most - least) / 64 + 1;
    if (words > 4 * row.size()) return std::sort(row.begin(), row.end());

    ticked_.assign(words, 0);
    for (const std::uint32_t b : row) ticked_[(b - least) / 64] |= std::uint64_t{1} << (b - least) % 64;
    auto next = row.begin();
    for (std::uint32_t word = 0; word < words; ++word)
      for (std::uint64_t bits = ticked_[word]; bits != 0; bits &= bits - 1)
        *next++ = least + 64 * word + static_cast<std::uint32_t>(std::countr_zero(bits));
  }

  std::uint32_t begin_;
  std::vector<std::size_t> ends_;  // of what each row holds so far
  std::vector<std::uint32_t> partners_;
  std::vector<std::uint64_t> ticked_;
};

}  // namespace

void stream_sorted(Search& search, std::size_t most_held, const PairSink& sink) {
  // Most searches have few enough pairs to keep while counting them, and then one pass will do.
  std::vector<std::uint32_t> lengths(search.size());
  std::vector<Pair> kept;
  std::uint64_t total = 0;
  search.stream(0, search.size(), [&](std::span<const Pair> pairs) {
    for (const Pair pair : pairs) ++lengths[pair.a];
    total += pairs.size();
    if (total <= most_held) kept.insert(kept.end(), pairs.begin(), pairs.end());
  });
  if (total <= most_held) {
    PairRows rows(0, lengths);
    rows.add(kept);
    return rows.sort_into(sink);
  }

  kept = std::vector<Pair>();
  for (std::uint32_t begin = 0, end = 0; begin < search.size(); begin = end) {
    std::size_t held = lengths[end++];
    while (end < search.size() && held + lengths[end] <= most_held) held += lengths[end++];
    PairRows rows(begin, std::span(lengths).subspan(begin, end - begin));
    search.stream(begin, end, [&](std::span<const Pair> pairs) { rows.add(pairs); });
    rows.sort_into(sink);
  }
}

}  // namespace abut::cli
