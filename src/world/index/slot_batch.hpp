#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <mutex>
#include <span>

#include "support/list.hpp"
#include "world/state/slot_set.hpp"

namespace abut::detail {

/// The results of one query, gathered so that they can be visited in an order that owes nothing to the
/// index. A few live on the stack; more borrow memory that the world keeps.
class SlotBatch {
public:
  struct Spare {
    mutable std::mutex mutex;
    List<Slot> memory;  ///< its size is its room

    void release_memory() noexcept { memory = {}; }
    [[nodiscard]] std::size_t bytes() const {
      const std::scoped_lock lock(mutex);
      return memory.bytes();
    }
  };

  explicit SlotBatch(Spare& spare) : spare_(spare) {}
  SlotBatch(const SlotBatch&) = delete;
  SlotBatch& operator=(const SlotBatch&) = delete;
  ~SlotBatch() {
    if (!borrowed_.empty()) trade_with_spare(false);
  }

  void add(std::span<const Slot> slots) {
    if (size_ + slots.size() + padding > capacity_) grow(2 * (size_ + slots.size() + padding));
    std::ranges::copy(slots, slots_ + size_);
    size_ += slots.size();
  }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// The slots must all differ, and be below `limit`.
  std::span<const Slot> sorted(Slot limit) noexcept;

private:
  static constexpr std::size_t few = 256, padding = 8;

  void grow(std::size_t capacity);
  void trade_with_spare(bool take_larger) noexcept;

  Spare& spare_;
  std::array<Slot, 2 * few> local_;
  List<Slot> borrowed_;
  Slot* slots_ = local_.data();  // followed by as much room again, for sorting
  std::size_t size_ = 0, capacity_ = few;
};

}  // namespace abut::detail
