#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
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
    if (insert_as_run(slots)) return;
    Mark* const marks = marks_.data();
    Slot* end = members_.data() + size_;
    for (const Slot slot : slots) {
      *end = slot;
      end += marks[slot] == Mark::out;
      marks[slot] = Mark::in;
    }
    size_ = static_cast<std::size_t>(end - members_.data());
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

  /// A batch is often of consecutive slots, all in the set or none. These loops are vectorised.
  bool insert_as_run(std::span<const Slot> slots) noexcept {
    if (slots.empty()) return true;
    Slot gaps = 0, expected = slots[0];
    for (const Slot slot : slots) gaps |= slot ^ expected++;
    if (gaps != 0) return false;

    const std::span<Mark> marks(&marks_[slots[0]], slots.size());
    std::uint8_t mixed = 0;
    for (const Mark mark : marks) mixed |= static_cast<std::uint8_t>(mark != marks[0]);
    if (mixed != 0) return false;
    if (marks[0] == Mark::in) return true;
    std::ranges::fill(marks, Mark::in);
    std::ranges::copy(slots, &members_[size_]);
    size_ += slots.size();
    return true;
  }

  std::vector<Slot> members_;
  std::vector<Mark> marks_;
  std::size_t size_ = 0;
};

}  // namespace abut::detail
