#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace abut {

/// Names an object of a World, and of that world's copies. A world never issues the same Id twice.
struct Id {
  std::uint64_t bits = 0;  ///< 0 is the null Id, which names nothing.

  /// A small number for indexing the caller's own arrays. A later object may be given a removed one's.
  [[nodiscard]] constexpr std::uint32_t index() const noexcept {
    return static_cast<std::uint32_t>(bits >> 32);
  }

  constexpr explicit operator bool() const noexcept { return bits != 0; }

  friend auto operator<=>(const Id&, const Id&) = default;
};

}  // namespace abut

template <>
struct std::hash<abut::Id> {
  std::size_t operator()(const abut::Id& id) const noexcept {
    // Mixed, because tables with power-of-two sizes look at the low bits alone.
    const std::uint64_t mixed = (id.bits ^ id.index()) * 0x9E3779B97F4A7C15ULL;
    return static_cast<std::size_t>(mixed ^ (mixed >> 32));
  }
};
