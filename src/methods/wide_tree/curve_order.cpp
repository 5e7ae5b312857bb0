// Coding size beside position follows Vinkler, Bittner and Havran, "Extended Morton Codes for High
// Performance Bounding Volume Hierarchy Construction" (2017).
#include "methods/wide_tree/curve_order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

constexpr int most_bits = 15;

/// A box as a point: its centre on each axis, then its size on each axis.
template <std::size_t D, class T>
using Point = std::array<T, 2 * D>;

/// Scaled down, with infinities made finite, so that no difference of two points overflows.
template <std::size_t D, class T>
Point<D, T> point_of(const Box<D, T>& box) {
  Point<D, T> point;
  for (std::size_t d = 0; d < D; ++d) {
    const T low = std::max(std::numeric_limits<T>::lowest(), box.min[d]) * T{0.125};
    const T high = std::min(std::numeric_limits<T>::max(), box.max[d]) * T{0.125};
    point[d] = low + high;
    point[D + d] = (high - low) * 2;
  }
  return point;
}

/// A Morton code fitted to some points: each bit halves whichever coordinate then varies most.
template <std::size_t D, class T>
class MortonCode {
public:
  static constexpr std::size_t coordinates = 2 * D;

  /// The room that `tables` needs.
  static std::size_t table_size(int bits) { return (std::size_t{1} << bits) + 2 * coordinates; }

  MortonCode(const Point<D, T>& low, const Point<D, T>& high, int bits, std::uint16_t* tables) : low_(low) {
    const std::array<std::uint32_t, coordinates> shares = share_bits(high, bits);
    for (std::size_t c = 0; c < coordinates; ++c) {
      const std::size_t cells = fill_table(shares[c], tables);
      // A little short, so that the highest point still rounds into the last cell.
      scale_[c] = cells == 1 ? 0 : static_cast<T>(cells) * static_cast<T>(1 - 0x1p-18) / (high[c] - low[c]);
      tables_[c] = std::exchange(tables, tables + cells);
      parts_points_ |= cells > 1;
    }
  }

  /// If so, the points do not all get the same code.
  [[nodiscard]] bool parts_points() const { return parts_points_; }

  std::uint32_t operator()(const Point<D, T>& point) const {
    std::uint32_t code = 0;
    for (std::size_t c = 0; c < coordinates; ++c)
      code |= tables_[c][static_cast<std::int32_t>((point[c] - low_[c]) * scale_[c])];
    return code;
  }

private:
  /// For each coordinate, the bits of the code that are its own.
  [[nodiscard]] std::array<std::uint32_t, coordinates> share_bits(const Point<D, T>& high, int bits) const {
    Point<D, T> spread, worth;
    // Halving a spread gains little once it is less than the size of the smallest box on that axis.
    const auto worth_of = [&](std::size_t c) {
      return spread[c] * (spread[c] / (spread[c] + low_[D + c % D] + std::numeric_limits<T>::min()));
    };
    constexpr T least_spread = std::numeric_limits<T>::min() * (1 << most_bits);  // or `scale_` overflows
    for (std::size_t c = 0; c < coordinates; ++c) {
      spread[c] = high[c] - low_[c];
      worth[c] = spread[c] < least_spread ? -1 : worth_of(c);
    }
    std::array<std::uint32_t, coordinates> shares{};
    while (bits-- > 0) {
      const auto c = static_cast<std::size_t>(std::ranges::max_element(worth) - worth.begin());
      if (worth[c] < 0) break;
      shares[c] |= 1U << bits;
      spread[c] /= 2;
      worth[c] = worth_of(c);
    }
    return shares;
  }

  /// Makes `table[i]` the bits of i, moved to the places that `share` marks. Returns the table's size.
  static std::size_t fill_table(std::uint32_t share, std::uint16_t* table) {
    std::size_t size = 0;
    std::uint32_t value = 0;
    do {
      table[size++] = static_cast<std::uint16_t>(value);
      value = (value - share) & share;  // adds one, carrying across the other coordinates' bits
    } while (value != 0);
    return size;
  }

  Point<D, T> low_, scale_;
  std::array<const std::uint16_t*, coordinates> tables_;
  bool parts_points_ = false;
};

template <std::size_t D, class T, class Entry>
std::pair<Point<D, T>, Point<D, T>> range_of(const Box<D, T>* boxes, std::span<Entry> entries) {
  Point<D, T> low = point_of(boxes[entries[0].index]), high = low;
  for (const Entry entry : entries) {
    const Point<D, T> point = point_of(boxes[entry.index]);
    for (std::size_t c = 0; c < point.size(); ++c) {
      low[c] = std::min(low[c], point[c]);
      high[c] = std::max(high[c], point[c]);
    }
  }
  return {low, high};
}

}  // namespace

template <std::size_t D, class T>
auto CurveOrder<D, T>::sort(std::span<const Box<D, T>> boxes, std::size_t run) -> std::span<Entry> {
  const auto count = static_cast<std::uint32_t>(boxes.size());
  Entry* const entries = entries_.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) entries[i] = {i, 0};

  pending_.clear();
  pending_.reserve(count / run);
  if (count > run) pending_.push_back({0, count, 0});
  while (!pending_.empty()) {
    const Stretch stretch = pending_.back();
    pending_.pop_back();
    order(boxes.data(), stretch, run);
  }
  return {entries, count};
}

/// One pass of a counting sort, with a code of as many bits as leave a few boxes in each cell.
template <std::size_t D, class T>
void CurveOrder<D, T>::order(const Box<D, T>* boxes, Stretch stretch, std::size_t run) {
  const std::span<Entry> entries(entries_.data() + stretch.begin, stretch.end - stretch.begin);
  const int bits = std::clamp(static_cast<int>(std::bit_width(entries.size())) - 2, 1, most_bits);
  const auto [low, high] = range_of(boxes, entries);
  const MortonCode<D, T> code_of(low, high, bits, tables_.reserve(MortonCode<D, T>::table_size(bits)));
  if (!code_of.parts_points()) return;

  const std::size_t cells = std::size_t{1} << bits;
  std::uint32_t* const starts = starts_.reserve(cells);
  Coded* const coded = coded_.reserve(entries.size());
  std::fill_n(starts, cells, 0);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    coded[i] = {entries[i].index, code_of(point_of(boxes[entries[i].index]))};
    ++starts[coded[i].code];
  }

  const std::uint32_t cell_depth = stretch.depth + static_cast<std::uint32_t>(bits);
  for (std::uint32_t cell = 0, start = 0; cell < cells; ++cell) {
    const std::uint32_t size = std::exchange(starts[cell], start);
    if (size > run) pending_.push_back({stretch.begin + start, stretch.begin + start + size, cell_depth});
    start += size;
  }

  // For a moment `depth` holds the code. The jump into the stretch belongs to the pass that made it.
  const std::uint32_t first_depth = entries[0].depth;
  for (const Coded item : std::span(coded, entries.size()))
    entries[starts[item.code]++] = {item.index, item.code};
  std::uint32_t previous = 0;
  for (Entry& entry : entries) {
    const std::uint32_t differing = std::exchange(previous, entry.depth) ^ entry.depth;
    entry.depth = cell_depth + 1 - static_cast<std::uint32_t>(std::bit_width(differing << 1 | 1));
  }
  entries[0].depth = first_depth;
}

#define ABUT_INSTANTIATE(D, T) template class CurveOrder<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
