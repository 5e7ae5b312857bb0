#include "automatic/sample.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "automatic/region.hpp"
#include "geometry/predicates.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"
#include "support/sampler.hpp"

namespace abut::detail {
namespace {

constexpr std::int32_t middle_tick = ticks / 2;
/// A sample is a multiple of this, so that each set's half is whole vectors.
constexpr std::size_t sample_unit = 32;
/// One box in this many, at each end, may be an outlier or a giant. The rest are the bulk.
constexpr std::size_t outlier_divisor = 16;
/// Outliers may stretch the range by this share of the bulk's, at each end.
constexpr double max_stretch = 0.25;
// A sample misses the extremes, and boxes beyond the range make ties. So each end gains this many mean gaps
// between samples, which is enough 19 times in 20; or, if the boxes thin out there, this many tails
// for each sample.
constexpr double unseen_gaps = 3, unseen_tails = 24;
/// Clumped boxes have this many times the near misses of even ones, and so many more that it is not chance.
constexpr double clumped_ratio = 4, clumped_excess = 8;
/// Blurred boxes overlap this many times as often as the true ones, and so many more that it is not chance.
constexpr double blurred_ratio = 1.1, blurred_excess = 2;
/// A reach is a little over the longest box, since a sample misses the very longest; but not far over the
/// bulk.
constexpr double reach_over_longest = 1.125, reach_over_bulk = 1.5;

/// The first of some values by `before`, and the first that is in the bulk.
template <class Value, class Before>
std::pair<double, double> extreme_and_bulk(std::size_t count, Value value, Before before) {
  const std::size_t rank = count / outlier_divisor;
  std::array<double, Block::capacity / outlier_divisor + 1> firsts{};
  for (std::size_t i = 0; i < count; ++i) {
    const double x = value(i);
    if (i > rank && !before(x, firsts[rank])) continue;
    std::size_t at = std::min(i, rank);
    for (; at > 0 && before(x, firsts[at - 1]); --at) firsts[at] = firsts[at - 1];
    firsts[at] = x;
  }
  return {firsts[0], firsts[rank]};
}

}  // namespace

template <std::size_t D, class T>
Sample<D, T>::Sample(const Region<D, T>& region) {
  draw(region);
  for (std::size_t d = 0; d < D; ++d) fit_range(d);

  Block block;
  block.size = size_;
  quantize(boxes_.data(), quantizer_, block);
  for (std::size_t d = 0; d < D; ++d) {
    for (std::size_t i = 0; i < size_; ++i) {
      low_[d][i] = signed_tick(low(block.along[d][i]));
      high_[d][i] = signed_tick(high(block.along[d][i]));
    }
    overlaps_[d] = count_within(d, 0);
  }
}

/// Two sets give half each.
template <std::size_t D, class T>
void Sample<D, T>::draw(const Region<D, T>& region) {
  const auto root = static_cast<std::size_t>(std::sqrt(static_cast<double>(region.size())));
  size_ = std::clamp<std::size_t>(root / sample_unit * sample_unit, sample_unit, capacity);
  second_ = region.sets == 2 ? size_ / 2 : 0;

  const std::uint64_t seed = (region.size() * 16 + static_cast<std::uint64_t>(region.depth)) * capacity;
  for (std::size_t set = 0; set < region.sets; ++set) {
    const Members<D, T> members = region.members[set];
    const std::size_t first = set * second_;
    const Sampler sampler(members.size, set_size(), seed + first);
    for (std::size_t i = 0; i < set_size(); ++i) {
      ids_[first + i] = static_cast<std::uint32_t>(members.id(sampler[i]));
      boxes_[first + i] = members.input[ids_[first + i]];
    }
  }
}

/// The range runs from the lowest max to the highest min: outside it no two boxes are apart, so giants and
/// infinite boxes have no say.
template <std::size_t D, class T>
void Sample<D, T>::fit_range(std::size_t axis) {
  constexpr double largest = std::numeric_limits<T>::max() / 8;  // leaves room for the sums below
  const auto finite = [=](double x) { return std::min(std::max(x, -largest), largest); };
  const auto [lowest_max, bulk_from] =
      extreme_and_bulk(size_, [&](std::size_t i) { return finite(boxes_[i].max[axis]); }, std::less());
  const auto [highest_min, bulk_to] =
      extreme_and_bulk(size_, [&](std::size_t i) { return finite(boxes_[i].min[axis]); }, std::greater());

  double from = std::min(lowest_max, highest_min), to = std::max(lowest_max, highest_min);
  if (bulk_from < bulk_to) {
    from = std::max(from, bulk_from - (bulk_to - bulk_from) * max_stretch);
    to = std::min(to, bulk_to + (bulk_to - bulk_from) * max_stretch);
  }
  const auto unseen = [&](double tail) {
    return std::max((to - from) * unseen_gaps, std::min(tail, (to - from) * max_stretch) * unseen_tails) /
           static_cast<double>(size_);
  };
  const double below = unseen(bulk_from - from), above = unseen(to - bulk_to);
  const double scale = to > from ? ticks / (to - from + below + above) : largest;
  quantizer_.origin[axis] = static_cast<T>(from - below);
  quantizer_.scale[axis] = static_cast<T>(std::min(scale, largest));
  ABUT_ASSERT(std::isfinite(quantizer_.origin[axis]) && std::isfinite(quantizer_.scale[axis]));
}

template <std::size_t D, class T>
double Sample<D, T>::pairs() const {
  return static_cast<double>(second_ > 0 ? second_ * second_ : size_ * (size_ - 1) / 2);
}

/// For a `term` that is symmetric. Whole rows are summed, not a triangle, because they vectorise better.
template <std::size_t D, class T>
template <class Sum, class Term>
Sum Sample<D, T>::sum_over_pairs(Term term) const {
  const std::size_t rows = set_size();
  Sum total = 0, diagonal = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    decltype(term(i, i)) row = 0;
    for (std::size_t j = second_; j < size_; ++j) row += term(i, j);
    total += row;
    diagonal += term(i, i);
  }
  return second_ > 0 ? total : (total - diagonal) / 2;
}

/// The pairs that are at most `gap` ticks apart on `axis`.
template <std::size_t D, class T>
int Sample<D, T>::count_within(std::size_t axis, std::int32_t gap) const {
  std::array<std::int16_t, capacity> reach;
  for (std::size_t i = 0; i < size_; ++i)
    reach[i] = static_cast<std::int16_t>(std::min(high_[axis][i] + gap, middle_tick - 1));
  const auto apart = [&](std::size_t above, std::size_t below) {
    return count_apart({&low_[axis][above], set_size()}, {&reach[below], set_size()});
  };
  return static_cast<int>(pairs()) - (second_ > 0 ? apart(0, second_) + apart(second_, 0) : apart(0, 0));
}

template <std::size_t D, class T>
bool Sample<D, T>::is_clumped(std::size_t axis, double buckets) const {
  const int near_misses =
      count_within(axis, static_cast<std::int32_t>(ticks / std::max(buckets, 2.0))) - overlaps_[axis];
  const double if_even = 2 * pairs() / buckets;
  return near_misses > clumped_ratio * if_even + clumped_excess;
}

template <std::size_t D, class T>
double Sample<D, T>::crowding(std::size_t axis) const {
  std::int64_t sum = 0, squares = 0;
  for (std::size_t i = 0; i < size_; ++i) {
    const std::int64_t middle = (low_[axis][i] + high_[axis][i]) / 2;
    sum += middle;
    squares += middle * middle;
  }
  const auto count = static_cast<std::int64_t>(size_);
  // An even spread of width w has a variance of w^2 / 12.
  const double even_width =
      std::sqrt(12 * static_cast<double>(squares * count - sum * sum)) / static_cast<double>(count);
  return ticks / std::clamp(even_width, ticks / 2.0, 1.0 * ticks);
}

template <std::size_t D, class T>
double Sample<D, T>::pair_share() const {
  const int overlaps =
      sum_over_pairs<int>([&](std::size_t i, std::size_t j) -> int { return meet(boxes_[i], boxes_[j]); });
  return (overlaps + 1) / pairs();
}

/// The mean number of tiles that a pair shares, where box `i` covers the ticks `ticks_of(axis, i)`.
template <std::size_t D, class T>
template <class TicksOf>
double Sample<D, T>::share_in_same_tile(const Grid& grid, TicksOf ticks_of) const {
  std::array<std::array<std::int16_t, capacity>, D> first, end;
  for (std::size_t d = 0; d < D; ++d) {
    for (std::size_t i = 0; i < size_; ++i) {
      const auto [from, to] = ticks_of(d, i);
      first[d][i] = static_cast<std::int16_t>(grid.band_of_tick(d, from + middle_tick));
      end[d][i] = static_cast<std::int16_t>(grid.band_of_tick(d, to + middle_tick) + 1);
    }
  }
  const auto shared_tiles = [&](std::size_t i, std::size_t j) -> int {
    std::int16_t tiles = 1;  // a grid has fewer than 2^15 bands, and two boxes share fewer tiles
    for (std::size_t d = 0; d < D; ++d) {
      const auto bands =
          static_cast<std::int16_t>(std::min(end[d][i], end[d][j]) - std::max(first[d][i], first[d][j]));
      tiles = static_cast<std::int16_t>(tiles * std::max<std::int16_t>(bands, 0));
    }
    return tiles;
  };
  return sum_over_pairs<int>(shared_tiles) / pairs();
}

template <std::size_t D, class T>
double Sample<D, T>::share_left_by(const Grid& grid) const {
  return share_in_same_tile(grid,
                            [&](std::size_t d, std::size_t i) { return std::pair(low_[d][i], high_[d][i]); });
}

template <std::size_t D, class T>
double Sample<D, T>::share_left_by_index(std::size_t listed_set, const Grid& grid, const Reach& reach) const {
  return share_in_same_tile(grid, [&](std::size_t d, std::size_t i) -> std::pair<int, int> {
    if (set_of(i) != listed_set) return {low_[d][i], low_[d][i]};
    return {std::max(low_[d][i] - reach[d], -middle_tick), high_[d][i]};
  });
}

template <std::size_t D, class T>
int Sample<D, T>::flat_pairs(FlatAxes flat_axes) const {
  std::array<std::int16_t, capacity> flat;
  for (std::size_t i = 0; i < size_; ++i) flat[i] = static_cast<std::int16_t>(flat_axes(set_of(i), ids_[i]));
  if (std::all_of(flat.begin(), flat.begin() + set_size(), std::logical_not())) return 0;

  return sum_over_pairs<int>([&](std::size_t i, std::size_t j) -> std::int16_t {
    bool all = (flat[i] & flat[j]) != 0;
    for (std::size_t d = 0; d < D; ++d) all &= (low_[d][i] <= high_[d][j]) & (low_[d][j] <= high_[d][i]);
    return all;
  });
}

template <std::size_t D, class T>
double Sample<D, T>::share_left_by_shape() const {
  std::array<std::size_t, capacity> direction;
  for (std::size_t i = 0; i < size_; ++i) direction[i] = longest_axis(boxes_[i], quantizer_);

  std::array<std::array<int, D>, D * D> overlaps{};  // for each two directions, on each axis
  for (std::size_t i = 0; i < set_size(); ++i) {
    for (std::size_t j = std::max(second_, i + 1); j < size_; ++j) {
      auto& counts = overlaps[second_ > 0 || direction[i] < direction[j] ? direction[i] * D + direction[j]
                                                                         : direction[j] * D + direction[i]];
      for (std::size_t d = 0; d < D; ++d)
        counts[d] += (low_[d][i] <= high_[d][j]) & (low_[d][j] <= high_[d][i]);
    }
  }
  int left = 0;
  for (const auto& counts : overlaps) left += std::ranges::min(counts);
  return left / pairs();
}

template <std::size_t D, class T>
double Sample<D, T>::share_left_by_cut(std::size_t axis, std::int16_t after_tick) const {
  const auto sides = [&](std::size_t begin, std::size_t end) {
    std::int16_t below = 0, above = 0;
    for (std::size_t i = begin; i < end; ++i) {
      below += low_[axis][i] <= after_tick;
      above += high_[axis][i] > after_tick;
    }
    return std::array<double, 2>{1.0 * below / static_cast<double>(end - begin),
                                 1.0 * above / static_cast<double>(end - begin)};
  };
  const auto second = sides(second_, size_), first = second_ > 0 ? sides(0, second_) : second;
  return first[0] * second[0] + first[1] * second[1];
}

template <std::size_t D, class T>
typename Sample<D, T>::Cut Sample<D, T>::best_cut() const {
  std::size_t axis = 0;
  std::int16_t after_tick = 0;
  double min_left = std::numeric_limits<double>::max();
  for (std::size_t d = 0; d < D; ++d) {
    for (std::size_t i = 0; i < size_; ++i) {
      const double left = share_left_by_cut(d, high_[d][i]);
      if (left >= min_left) continue;
      min_left = left;
      axis = d;
      after_tick = high_[d][i];
    }
  }

  // Two bands meet at the middle tick, so the ticks slide until that is just past the chosen box.
  Cut cut{quantizer_, {}, min_left};
  cut.quantizer.origin[axis] += static_cast<T>(after_tick + 1) / quantizer_.scale[axis];
  cut.grid.bands[axis] = 2;
  return cut;
}

template <std::size_t D, class T>
bool Sample<D, T>::is_blurred(std::size_t axis) const {
  std::array<T, capacity> min, max;
  for (std::size_t i = 0; i < size_; ++i) {
    min[i] = boxes_[i].min[axis];
    max[i] = boxes_[i].max[axis];
  }
  const int exact = sum_over_pairs<int>(
      [&](std::size_t i, std::size_t j) -> int { return (min[i] <= max[j]) & (min[j] <= max[i]); });
  return overlaps_[axis] > blurred_ratio * exact + blurred_excess;
}

template <std::size_t D, class T>
MeanExtents Sample<D, T>::mean_extents(std::size_t set, const Reach& padding) const {
  MeanExtents means{};
  const double each = 1.0 / static_cast<double>(set_size());
  for (std::size_t i = set * second_; i < set * second_ + set_size(); ++i) {
    std::array<double, 1 << D> products;
    products[0] = each;
    for (std::size_t d = 0; d < D; ++d) {
      const double extent = (high_[d][i] - low_[d][i] + padding[d]) * (1.0 / ticks);
      for (std::size_t axes = 0; axes < 1U << d; ++axes) products[axes | 1U << d] = products[axes] * extent;
    }
    for (std::size_t axes = 0; axes < products.size(); ++axes) means[axes] += products[axes];
  }
  return means;
}

template <std::size_t D, class T>
Reach Sample<D, T>::reach(std::size_t set) const {
  Reach reach{};
  for (std::size_t d = 0; d < D; ++d) {
    const auto extent = [&](std::size_t i) {
      return high_[d][set * second_ + i] - low_[d][set * second_ + i];
    };
    const auto [longest, bulk] = extreme_and_bulk(set_size(), extent, std::greater());
    reach[d] = static_cast<std::int32_t>(std::min(longest * reach_over_longest, bulk * reach_over_bulk)) + 1;
  }
  return reach;
}

ABUT_INSTANTIATE_CLASS(Sample);

}  // namespace abut::detail
