#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "world/saving/format.hpp"

namespace abut::detail::saving {

[[noreturn]] void refuse(const std::string& cause);

/// Reads the numbers between the header and the checksum, and throws rather than read past them.
class Reader {
public:
  /// Throws unless the bytes are a whole saved world, of a version that is known, with the right checksum.
  explicit Reader(std::span<const std::byte> bytes);

  template <class Value>
  Value number() {
    field_ = next_;
    require(bytes_.size() - next_ >= sizeof(Value), "it ends in the middle of its data");
    next_ += sizeof(Value);
    return number_at<Value>(&bytes_[field_]);
  }

  /// The length of a list, which is believed only if the rest of the bytes could hold it.
  template <class Count>
  std::size_t count(std::size_t min_item_size) {
    const auto items = number<Count>();
    require(items <= room_for(min_item_size), "a list is longer than the bytes that are left");
    return static_cast<std::size_t>(items);
  }

  /// How many items of that size the rest of the bytes could hold.
  [[nodiscard]] std::size_t room_for(std::size_t item_size) const {
    return (bytes_.size() - next_) / item_size;
  }

  /// Otherwise it throws, naming the place of the last number read.
  void require(bool holds, const char* otherwise) const {
    if (!holds) refuse_as_damaged(otherwise);
  }

  void require_end();

private:
  [[noreturn]] void refuse_as_damaged(const char* cause) const;

  std::span<const std::byte> bytes_;
  std::size_t field_ = 0, next_ = header_size;
};

}  // namespace abut::detail::saving
