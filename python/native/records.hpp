// Results on their way to NumPy.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

namespace abut::python {

/// Memory that Python sees as a buffer, which `numpy.frombuffer` turns into an array without a copy.
class Block {
public:
  using Owner = std::unique_ptr<void, void (*)(void*)>;

  Block(Owner owner, void* data, std::size_t bytes) : owner_(std::move(owner)), data_(data), bytes_(bytes) {}

  /// Takes over a vector, or anything like one.
  template <class List>
  static Block of(List list) {
    auto* const kept = new List(std::move(list));
    return {Owner(kept, [](void* owned) { delete static_cast<List*>(owned); }), kept->data(),
            kept->size() * sizeof(*kept->data())};
  }

  /// Never null, which NumPy would take for a request to allocate.
  [[nodiscard]] void* data() const { return data_ ? data_ : &nothing_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

private:
  Owner owner_;
  void* data_;
  std::size_t bytes_;
  mutable std::size_t nothing_ = 0;
};

/// A growing list that is filled without the GIL. Unlike a vector it grows by realloc, which remaps a large
/// block in place of copying it.
template <class Record>
class Records {
  static_assert(std::is_trivially_copyable_v<Record>);

public:
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Adds `count` records for the caller to fill in.
  std::span<Record> grow(std::size_t count) {
    if (size_ + count > capacity_) reallocate(std::max(size_ + count, 2 * capacity_));
    return {data() + std::exchange(size_, size_ + count), count};
  }

  void push_back(const Record& record) { grow(1)[0] = record; }

  /// Leaves the list empty.
  Block release() {
    if (size_ < capacity_) reallocate(size_);
    capacity_ = 0;
    Record* const records = data();
    return {std::move(memory_), records, std::exchange(size_, 0) * sizeof(Record)};
  }

private:
  [[nodiscard]] Record* data() const { return static_cast<Record*>(memory_.get()); }

  void reallocate(std::size_t capacity) {
    void* const moved = std::realloc(memory_.get(), capacity * sizeof(Record));
    if (!moved) throw std::bad_alloc();
    [[maybe_unused]] const void* const freed_by_realloc = memory_.release();
    memory_.reset(moved);
    capacity_ = capacity;
  }

  Block::Owner memory_{nullptr, [](void* memory) { std::free(memory); }};
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace abut::python
