#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <vector>

namespace abut::detail {

/// The room to take when `count` items are needed. The extra spares a steady scene from allocating at every
/// slightly higher peak. Small needs wobble most, since they follow a plan made from a sample, and cost
/// least.
template <class T>
std::size_t with_headroom(std::size_t count) {
  constexpr std::size_t cheap = (std::size_t{512} << 10) / sizeof(T);
  return count + std::max(count / 8, std::min(3 * count + 16, cheap));
}

/// As `items.reserve(count)`, but with headroom if it must grow.
template <class T>
void reserve_with_headroom(std::vector<T>& items, std::size_t count) {
  if (count > items.capacity()) items.reserve(with_headroom<T>(count));
}

/// Sets `items` to `count` zeroed items.
template <class T>
void refill(std::vector<T>& items, std::size_t count) {
  reserve_with_headroom(items, count);
  items.assign(count, T{});
}

/// The heap bytes behind a vector, without any that its items own.
template <class T>
std::size_t bytes_of(const std::vector<T>& items) {
  return items.capacity() * sizeof(T);
}

/// Scratch memory that only grows. Unlike a vector it is never filled with zeros, so a kernel can be
/// given generous room at no cost, and it starts on a cache line.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  /// Makes room for `count` items, of which the first `keep` hold what they held.
  T* reserve(std::size_t count, std::size_t keep = 0) {
    if (count > capacity_) grow(count, keep);
    return data();
  }

  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t bytes() const { return capacity_ * sizeof(T); }
  [[nodiscard]] T* data() { return items_.get(); }
  [[nodiscard]] const T* data() const { return items_.get(); }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

private:
  static constexpr std::align_val_t cache_line{64};

  struct Free {
    void operator()(T* items) const { ::operator delete(items, cache_line); }
  };

  void grow(std::size_t count, std::size_t keep) {
    const std::size_t capacity = std::max(with_headroom<T>(count), keep * 2);
    std::unique_ptr<T, Free> larger(static_cast<T*>(::operator new(capacity * sizeof(T), cache_line)));
    if (keep > 0) std::memcpy(larger.get(), data(), keep * sizeof(T));
    items_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<T, Free> items_;
  std::size_t capacity_ = 0;
};

}  // namespace abut::detail
