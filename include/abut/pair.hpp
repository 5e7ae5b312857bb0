#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace abut {

/// The indices of two shapes that overlap. Within one set `a < b`; with two sets `a` indexes the first.
struct Pair {
  std::uint32_t a, b;

  friend auto operator<=>(const Pair&, const Pair&) = default;
};

}  // namespace abut

template <>
struct std::hash<abut::Pair> {
  std::size_t operator()(const abut::Pair& pair) const noexcept {
    // Mixed, because tables with power-of-two sizes look at the low bits alone.
    const std::uint64_t mixed = (std::uint64_t{pair.a} << 32 | pair.b) * 0x9E3779B97F4A7C15ULL;
    return static_cast<std::size_t>(mixed ^ (mixed >> 32));
  }
};
