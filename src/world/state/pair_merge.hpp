#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>

namespace abut::detail {

/// Keys are ordered as their pairs are. None is negative, since indices are below 2^31.
inline std::int64_t key_of(Pair pair) { return std::int64_t{pair.a} << 32 | pair.b; }

/// How far a merge may write beyond what it has finished, and read behind what it has begun.
inline constexpr std::size_t merge_lead = 32;

/// Writes the pairs that are in just one of two ascending lists, and returns how many they are. `result` may
/// lie before `many` in one array, by `merge_lead` more than the pairs of `few` that are not in `many`.
std::size_t toggle_pairs(std::span<const Pair> many, std::span<const Pair> few, Pair* result);

}  // namespace abut::detail
