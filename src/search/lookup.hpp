#pragma once

#include <cstddef>

namespace abut::detail {

/// An array that will be read at the ids of the pairs found. Those reads are all over memory, so a method
/// that knows the ids early can have the items fetched while it works. It never affects a result.
struct Lookup {
  const std::byte* items = nullptr;
  std::size_t item_size = 0;

  Lookup() = default;
  template <class Item>
  explicit Lookup(const Item* array)
      : items(reinterpret_cast<const std::byte*>(array)), item_size(sizeof(Item)) {}
};

}  // namespace abut::detail
