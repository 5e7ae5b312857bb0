#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <abut/shapes.hpp>

namespace abut::bench {

/// The indices of finite boxes, along a Morton curve. Inserted in this order they make a far better tree than
/// in a scene's shuffled one, and queried in it they find the tree's nodes in the cache.
template <std::size_t D>
std::vector<std::uint32_t> curve_order(std::span<const Box<D>> boxes) {
  constexpr std::size_t bits = 21;
  double low = 0, high = 1;
  for (const Box<D>& box : boxes) {
    low = std::min<double>(low, std::ranges::min(box.min));
    high = std::max<double>(high, std::ranges::max(box.max));
  }
  const double scale = ((1 << bits) - 1) / (high - low);

  std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed(boxes.size());
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    keyed[i].second = i;
    for (std::size_t d = 0; d < D; ++d) {
      const double centre = (double{boxes[i].min[d]} + boxes[i].max[d]) / 2;
      const auto cell = static_cast<std::uint64_t>((centre - low) * scale);
      for (std::size_t bit = 0; bit < bits; ++bit) keyed[i].first |= (cell >> bit & 1) << (bit * D + d);
    }
  }
  std::ranges::sort(keyed);
  std::vector<std::uint32_t> order(keyed.size());
  std::ranges::transform(keyed, order.begin(), [](const auto& entry) { return entry.second; });
  return order;
}

}  // namespace abut::bench
