#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>

namespace abut::detail {

/// Keys are ordered as their pairs are. None is negative, since indices are below 2^31.
inline std::int64_t key_of(Pair pair) { return std::int64_t{pair.a} << 32 | pair.b; }

/// Writes the pairs that are in just one of two ascending lists, and returns how many they are. `result` has
/// room for all of `many`, and for those of `few` that are not in it.
std::size_t toggle_pairs(std::span<const Pair> many, std::span<const Pair> few, Pair* result);

}  // namespace abut::detail
