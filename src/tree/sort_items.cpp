#include "tree/sort_items.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "support/sort.hpp"

#define HWY_TARGET_INCLUDE "tree/sort_items.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

void rank_items(std::span<const Item> items, Item* sorted) {
  sort_by_rank(reinterpret_cast<const std::int32_t*>(items.data()), items.size(),
               reinterpret_cast<std::int32_t*>(sorted));
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

std::span<const Item> sort_items(std::span<Item> items, Item* scratch) noexcept {
  // Up to here, ranking is quicker than a radix sort, whose counts are few enough for the stack.
  constexpr std::size_t max_for_ranking = 128, max_digits = 512;
  if (items.size() <= 1) return items;
  if (items.size() <= max_for_ranking) {
    ABUT_DISPATCH(rank_items)(items, scratch);
    return {scratch, items.size()};
  }
  std::array<Item, 2 * max_digits> counts;
  const auto bits = static_cast<int>(std::bit_width(std::ranges::max(items)));
  return {radix_sort(items, scratch, std::span<Item>(counts), 0, bits, std::identity()), items.size()};
}

}  // namespace abut::detail
#endif
