#include "world/slot_batch.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

namespace abut::detail {
namespace {

constexpr std::size_t most_for_ranking = 96;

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

/// Returns whichever of the two arrays holds the result.
Slot* sort_by_digits(Slot* from, std::size_t size, Slot* to, int key_bits) {
  constexpr int widest_digit = 9;
  const int passes = (key_bits + widest_digit - 1) / widest_digit,
            digit_bits = (key_bits + passes - 1) / passes;
  const Slot digits = Slot{1} << digit_bits;
  for (int shift = 0; shift < key_bits; shift += digit_bits, std::swap(from, to)) {
    std::array<Slot, std::size_t{1} << widest_digit> next{};
    for (const Slot slot : std::span(from, size)) ++next[slot >> shift & (digits - 1)];
    std::exclusive_scan(next.begin(), next.begin() + digits, next.begin(), Slot{0});
    for (const Slot slot : std::span(from, size)) to[next[slot >> shift & (digits - 1)]++] = slot;
  }
  return from;
}

}  // namespace

std::span<const Slot> SlotBatch::sorted(Slot limit) noexcept {
  if (size_ <= 1) return {slots_, size_};
  Slot* const scratch = slots_ + capacity_;
  if (size_ > most_for_ranking)
    return {sort_by_digits(slots_, size_, scratch, static_cast<int>(std::bit_width(limit))), size_};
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
