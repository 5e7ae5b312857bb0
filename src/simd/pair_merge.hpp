#pragma once

#include <cstddef>
#include <span>

#include <abut/pair.hpp>

namespace abut::detail {

/// Writes the pairs that are in just one of two ascending lists, and returns how many they are. `result` has
/// room for all of `many`, and for those of `few` that are not in it.
std::size_t toggle_pairs(std::span<const Pair> many, std::span<const Pair> few, Pair* result);

}  // namespace abut::detail
