// Coding size beside position follows Vinkler, Bittner and Havran, "Extended Morton Codes for High
// Performance Bounding Volume Hierarchy Construction" (2017).
#include "tree/curve_order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "support/assert.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// Fewer boxes than this are not worth another thread.
constexpr std::size_t boxes_per_gatherer = 16384;

/// Shares out the bits of a code, highest first. Each halves whichever coordinate then varies most.
template <std::size_t D, class T>
std::array<Halvings<T>, 2 * D> share_bits(const PointRange<D, T>& range, int bits) {
  std::array<Halvings<T>, 2 * D> halvings;
  std::array<T, 2 * D> spread, worth;
  // Halving a spread gains little once it is less than the size of the smallest box on that axis.
  const auto worth_of = [&](std::size_t c) {
    return spread[c] > 0 ? spread[c] * (spread[c] / (spread[c] + range.low[D + c % D])) : -1;
  };
  for (std::size_t c = 0; c < 2 * D; ++c) {
    halvings[c].low = range.low[c];
    halvings[c].spread = spread[c] = range.high[c] - range.low[c];
    halvings[c].count = 0;
    worth[c] = worth_of(c);
  }
  while (bits-- > 0) {
    const auto c = static_cast<std::size_t>(std::ranges::max_element(worth) - worth.begin());
    halvings[c].bits[halvings[c].count++] = static_cast<T>(1 << bits);
    spread[c] /= 2;
    worth[c] = worth_of(c);
  }
  return halvings;
}

}  // namespace

template <std::size_t D, class T>
void CurveOrder<D, T>::sort(std::span<CurveEntry> entries, const Box<D, T>* boxes, std::size_t run,
                            const Workers& workers) {
  ABUT_ASSERT(entries.data() == entries_.data());
  const auto count = static_cast<std::uint32_t>(entries.size());
  pending_.clear();
  pending_.reserve(count / run);
  if (count > run) pending_.push_back({0, count, 0});
  while (!pending_.empty()) {
    const Stretch stretch = pending_.back();
    pending_.pop_back();
    order(boxes, stretch, run, workers);
  }
}

/// Copies the bounds of the entries' boxes into columns.
template <std::size_t D, class T>
PointColumns<D, T> CurveOrder<D, T>::gather(const Box<D, T>* boxes, std::span<const CurveEntry> entries,
                                            const Workers& workers) {
  constexpr std::size_t padding = PointColumns<D, T>::padding;
  // An odd number of lines apart, so that the columns do not compete for one set of the cache.
  const std::size_t stride = ((entries.size() / padding + 2) | 1) * padding;
  T* const memory = columns_.reserve(2 * D * stride);
  std::uint32_t* const indices = indices_.reserve(entries.size());
  workers.for_work(entries.size(), boxes_per_gatherer)
      .split(entries.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
          indices[i] = entries[i].index;
          const Box<D, T> box = boxes[indices[i]];
          for (std::size_t d = 0; d < D; ++d) {
            memory[d * stride + i] = box.min[d];
            memory[(D + d) * stride + i] = box.max[d];
          }
        }
      });
  PointColumns<D, T> points{{}, entries.size()};
  for (std::size_t c = 0; c < 2 * D; ++c) {
    points.columns[c] = memory + c * stride;
    std::fill_n(points.columns[c] + entries.size(), padding, T{points.columns[c][0]});
  }
  return points;
}

/// One pass of a counting sort, with a code of as many bits as leave a few boxes in each bucket.
template <std::size_t D, class T>
void CurveOrder<D, T>::order(const Box<D, T>* boxes, Stretch stretch, std::size_t run,
                             const Workers& workers) {
  const std::span<CurveEntry> entries(entries_.data() + stretch.begin, stretch.end - stretch.begin);
  const PointColumns<D, T> points = gather(boxes, entries, workers);
  const PointRange<D, T> range = to_centres_and_sizes(points);
  if (range.low == range.high) return;
  const int bits =
      std::clamp(static_cast<int>(std::bit_width(entries.size())) - 2, 1, int{Halvings<T>::max_count});
  to_morton_codes(points, share_bits(range, bits));
  const auto code_of = [codes = points.columns[0]](std::size_t i) {
    return static_cast<std::uint32_t>(codes[i]);
  };

  const std::size_t buckets = std::size_t{1} << bits;
  std::uint32_t* const starts = starts_.reserve(buckets);
  std::fill_n(starts, buckets, 0);
  for (std::size_t i = 0; i < entries.size(); ++i) ++starts[code_of(i)];
  // The first bit parts the points, unless the program has set the processor to flush denormals to zero.
  if (starts[0] == entries.size()) return;

  const std::uint32_t bucket_depth = stretch.depth + static_cast<std::uint32_t>(bits);
  for (std::uint32_t bucket = 0, start = 0; bucket < buckets; ++bucket) {
    const std::uint32_t size = std::exchange(starts[bucket], start);
    if (size > run) pending_.push_back({stretch.begin + start, stretch.begin + start + size, bucket_depth});
    start += size;
  }

  // For a moment `depth` holds the code. The jump into the stretch belongs to the pass that made it.
  const std::uint32_t first_depth = entries[0].depth;
  for (std::size_t i = 0; i < entries.size(); ++i) entries[starts[code_of(i)]++] = {indices_[i], code_of(i)};
  std::uint32_t previous = 0;
  for (CurveEntry& entry : entries) {
    const std::uint32_t differing = std::exchange(previous, entry.depth) ^ entry.depth;
    entry.depth = bucket_depth + 1 - static_cast<std::uint32_t>(std::bit_width(differing << 1 | 1));
  }
  entries[0].depth = first_depth;
}

#define ABUT_INSTANTIATE(D, T) template class CurveOrder<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
