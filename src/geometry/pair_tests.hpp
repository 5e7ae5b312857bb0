// Tests of boxes that are named by lists, not found by a search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>
#include <abut/shapes.hpp>

#include "support/bit_lists.hpp"

namespace abut::detail {

// In both, a box of NaNs fails every test, and one more box must be readable after any that is tested.

/// Sets bit i of `bits` to whether the boxes of `pairs[i]` meet.
template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, std::span<const Box<D, T>> boxes, std::uint64_t* bits);

/// Sets bit i of `bits` to whether `outer[i]` holds `inner[i]`.
template <std::size_t D, class T>
void test_nesting(std::span<const Box<D, T>> outer, const Box<D, T>* inner, std::uint64_t* bits);

}  // namespace abut::detail
