#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <abut/id.hpp>

#include "world/slot_set.hpp"

namespace abut::detail {

/// Issues Ids. An Id is a slot above a generation, so Ids in different slots are ordered as their slots are.
/// The generation is odd while the slot is in use. A slot whose generations run out is never used again.
template <class Generation = std::uint32_t>
class IdPool {
public:
  void grow(std::size_t capacity) {
    extend(generations_, capacity);
    extend(free_, capacity);
  }

  /// The slot that `issue` will take. The pool must have grown to hold it.
  [[nodiscard]] Slot next_slot() const { return free_count_ > 0 ? free_[free_count_ - 1] : slots_; }

  Id issue() noexcept {
    const Slot slot = free_count_ > 0 ? free_[--free_count_] : slots_++;
    ++generations_[slot];
    ++size_;
    return id(slot);
  }

  /// Makes the slot's Id stale. The slot is not used again until it is released.
  void revoke(Slot slot) noexcept {
    ++generations_[slot];
    --size_;
  }

  void release(Slot slot) noexcept {
    if (generations_[slot] != 0) free_[free_count_++] = slot;
  }

  [[nodiscard]] bool contains(Id id) const {
    return id.index() < slots_ && generations_[id.index()] == static_cast<std::uint32_t>(id.bits) &&
           id.bits % 2 == 1;
  }
  /// Whether the Ids are valid, and their slots follow each other. The loop is vectorised.
  [[nodiscard]] bool contains_as_run(std::span<const Id> ids) const {
    if (ids.empty()) return false;
    const std::uint64_t first = ids[0].index();
    if (first + ids.size() > slots_ || ids.back().index() != first + ids.size() - 1) return false;
    const Generation* const generations = &generations_[first];
    std::uint64_t wrong = 0;
    for (std::size_t i = 0; i < ids.size(); ++i)
      wrong |= (ids[i].bits ^ ((first + i) << 32 | generations[i])) | (~ids[i].bits & 1);
    return wrong == 0;
  }
  [[nodiscard]] bool contains_all(std::span<const Id> ids) const {
    return std::ranges::all_of(ids, [this](Id id) { return contains(id); });
  }
  [[nodiscard]] bool in_use(Slot slot) const { return generations_[slot] % 2 == 1; }
  [[nodiscard]] Id id(Slot slot) const { return {std::uint64_t{slot} << 32 | generations_[slot]}; }

  /// How many Ids are valid.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// How many slots have ever been used.
  [[nodiscard]] Slot slots() const { return slots_; }

private:
  std::vector<Generation> generations_;
  std::vector<Slot> free_;
  std::size_t free_count_ = 0, size_ = 0;
  Slot slots_ = 0;
};

}  // namespace abut::detail
