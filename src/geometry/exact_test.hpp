// OverlapRule for a list of pairs, in SIMD. It has the last word in the finder and in World.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/pair.hpp>
#include <abut/shapes.hpp>

#include "geometry/predicates.hpp"
#include "support/bit_lists.hpp"

namespace abut::detail {

enum class ShapeKind : std::uint8_t { box, sphere };

/// The shapes that one side of a Pair indexes. One of NaNs overlaps nothing.
template <std::size_t D, class T>
struct ShapeArrays {
  const Box<D, T>* boxes = nullptr;  ///< Search boxes, which include the margin. Unread if all are spheres.
  const Sphere<D, T>* spheres = nullptr;  ///< Null if all are boxes.
  const ShapeKind* kinds = nullptr;       ///< Null unless there are some of each.
  std::size_t size = 0;
  bool padded = false;  ///< One more shape can be read after the last, which is a little faster.
};

/// Sets bit i of `bits` to whether the shapes of `pairs[i]` overlap. The last word's other bits are junk.
/// If one side has `kinds`, both must.
template <std::size_t D, class T>
void test_pairs(std::span<const Pair> pairs, const ShapeArrays<D, T>& first, const ShapeArrays<D, T>& second,
                OverlapRule rule, std::uint64_t* bits);

/// Moves the pairs whose bits are set to the front, and returns how many they are.
std::size_t keep_marked(std::span<Pair> pairs, const std::uint64_t* bits);

/// Lets `mark(part, bits)` set a bit for each pair worth keeping, a part at a time, and keeps those.
std::size_t keep_marked_by(std::span<Pair> pairs, auto mark) {
  std::array<std::uint64_t, 64> bits;
  std::size_t kept = 0;
  for (std::span<Pair> rest = pairs; !rest.empty();) {
    const std::span<Pair> part = rest.first(std::min(rest.size(), bits.size() * word_bits));
    mark(part, bits.data());
    const std::size_t count = keep_marked(part, bits.data());
    if (&pairs[kept] != part.data()) std::copy_n(part.data(), count, &pairs[kept]);
    kept += count;
    rest = rest.subspan(part.size());
  }
  return kept;
}

/// Moves the pairs whose shapes overlap to the front, and returns how many they are.
template <std::size_t D, class T>
std::size_t keep_overlapping(std::span<Pair> pairs, const ShapeArrays<D, T>& first,
                             const ShapeArrays<D, T>& second, OverlapRule rule) {
  return keep_marked_by(pairs, [&](std::span<const Pair> part, std::uint64_t* bits) {
    test_pairs(part, first, second, rule, bits);
  });
}

}  // namespace abut::detail
