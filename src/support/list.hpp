#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "support/buffer.hpp"

namespace abut::detail {

/// A Buffer with a size. Unlike a vector it can be written past its end first and resized afterwards, and
/// room that is reserved but not used is never touched.
template <class T>
class List {
public:
  List() = default;
  List(const List& other) { append(other); }
  List& operator=(const List& other) {
    if (this != &other) assign(other);
    return *this;
  }
  ~List() = default;

  void swap(List& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
  }

  T* reserve(std::size_t count) { return items_.reserve(count, size_); }
  /// `size` must be within what has been reserved.
  void set_size(std::size_t size) noexcept { size_ = size; }
  void clear() noexcept { size_ = 0; }

  void push_back(const T& item) {
    reserve(size_ + 1)[size_] = item;
    ++size_;
  }
  void append(std::span<const T> items) {
    std::ranges::copy(items, reserve(size_ + items.size()) + size_);
    size_ += items.size();
  }
  void assign(std::span<const T> items) {
    clear();
    append(items);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* data() { return items_.data(); }
  [[nodiscard]] const T* data() const { return items_.data(); }
  [[nodiscard]] T* begin() { return data(); }
  [[nodiscard]] T* end() { return data() + size_; }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size_; }
  T& operator[](std::size_t i) { return items_[i]; }
  const T& operator[](std::size_t i) const { return items_[i]; }

private:
  Buffer<T> items_;
  std::size_t size_ = 0;
};

}  // namespace abut::detail
