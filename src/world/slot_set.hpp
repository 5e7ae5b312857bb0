#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace abut::detail {

/// Where an object is kept in a world's arrays: its Id's index().
using Slot = std::uint32_t;

/// Lengthens `items` to `size`, if it is shorter.
template <class T>
void extend(std::vector<T>& items, std::size_t size, const T& filler = {}) {
  if (items.size() < size) items.resize(size, filler);
}

/// A set of slots, in the order of insertion. Only `grow` allocates.
class SlotSet {
public:
  /// Makes room for every slot below `capacity`.
  void grow(std::size_t capacity) {
    extend(members_, capacity + 1);  // `insert` writes before it looks
    extend(marks_, capacity);
  }

  void insert(Slot slot) noexcept {
    if (contains(slot)) return;
    marks_[slot] = Mark::in;
    members_[size_++] = slot;
  }

  void insert(std::span<const Slot> slots) noexcept {
    Mark* const marks = marks_.data();
    Slot* end = members_.data() + size_;
    for (const Slot slot : slots) {
      *end = slot;
      end += marks[slot] == Mark::out;
      marks[slot] = Mark::in;
    }
    size_ = static_cast<std::size_t>(end - members_.data());
  }

  /// Inserts `count` slots from `first` on. Usually all or none are in the set, and the loops are vectorised.
  void insert_run(Slot first, std::size_t count) noexcept {
    const std::span<Mark> marks(&marks_[first], count);
    std::uint8_t any = 0, all = 1;
    for (const Mark mark : marks)
      any |= static_cast<std::uint8_t>(mark), all &= static_cast<std::uint8_t>(mark);
    if (any == 0) {
      std::ranges::fill(marks, Mark::in);
      std::iota(&members_[size_], &members_[size_ + count], first);
      size_ += count;
    } else if (all == 0) {
      for (Slot slot = first; slot < first + count; ++slot) insert(slot);
    }
  }

  /// Calls `leaves(slot)` once for each member.
  void erase_if(auto leaves) noexcept {
    std::size_t kept = 0;
    for (const Slot slot : members()) {
      if (leaves(slot)) {
        marks_[slot] = Mark::out;
      } else {
        members_[kept++] = slot;
      }
    }
    size_ = kept;
  }

  void clear() noexcept {
    if (size_ > marks_.size() / 32) {
      std::ranges::fill(marks_, Mark::out);
    } else {
      for (const Slot slot : members()) marks_[slot] = Mark::out;
    }
    size_ = 0;
  }

  [[nodiscard]] bool contains(Slot slot) const { return marks_[slot] == Mark::in; }
  [[nodiscard]] std::span<const Slot> members() const { return {members_.data(), size_}; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

private:
  enum class Mark : std::uint8_t { out, in };  // not a char, which the compiler must assume aliases anything

  std::vector<Slot> members_;
  std::vector<Mark> marks_;
  std::size_t size_ = 0;
};

}  // namespace abut::detail
