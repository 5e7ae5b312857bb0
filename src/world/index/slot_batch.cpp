#include "world/index/slot_batch.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <limits>

#include "support/sort.hpp"

namespace abut::detail {
namespace {

/// Up to here, ranking is quicker than a radix sort, whose counts are few enough for the stack.
constexpr std::size_t max_for_ranking = 96, max_digits = 512;

/// Puts each slot after as many as are lower. Quadratic, but vectorised and without a branch to mispredict.
void sort_by_rank(Slot* from, std::size_t size, Slot* to) {
  constexpr std::size_t block = 8;
  std::fill_n(from + size, block, std::numeric_limits<std::int32_t>::max());
  for (std::size_t first = 0; first < size; first += block) {
    std::array<std::int32_t, block> ranks{};
    for (std::size_t other = 0; other < size; ++other)
      for (std::size_t i = 0; i < block; ++i)
        ranks[i] += static_cast<std::int32_t>(from[other]) < static_cast<std::int32_t>(from[first + i]);
    for (std::size_t i = 0; i < block; ++i) to[ranks[i]] = from[first + i];
  }
}

}  // namespace

std::span<const Slot> SlotBatch::sorted(Slot limit) noexcept {
  if (size_ <= 1) return {slots_, size_};
  Slot* const scratch = slots_ + capacity_;
  if (size_ > max_for_ranking) {
    std::array<Slot, 2 * max_digits> counts;
    return {radix_sort(std::span(slots_, size_), scratch, std::span<Slot>(counts), 0,
                       static_cast<int>(std::bit_width(limit)), std::identity()),
            size_};
  }
  sort_by_rank(slots_, size_, scratch);
  return {scratch, size_};
}

void SlotBatch::grow(std::size_t capacity) {
  if (borrowed_.empty()) trade_with_spare(true);
  const bool local = slots_ == local_.data();
  if (borrowed_.size() < 2 * capacity) {
    borrowed_.reserve(2 * capacity);
    borrowed_.set_size(2 * capacity);
  }
  if (local) std::copy_n(local_.data(), size_, borrowed_.data());
  slots_ = borrowed_.data();
  capacity_ = borrowed_.size() / 2;
}

void SlotBatch::trade_with_spare(bool take_larger) noexcept {
  const std::scoped_lock lock(spare_.mutex);
  if (take_larger == (spare_.memory.size() > borrowed_.size())) borrowed_.swap(spare_.memory);
}

}  // namespace abut::detail
