// Writing new shapes over old ones, and noting on the way what has changed.
#pragma once

#include <hwy/base.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <abut/detail/shape_span.hpp>
#include <abut/shapes.hpp>

#include "support/bit_lists.hpp"

namespace abut::detail {

/// Bit for bit, so that a NaN is the same as itself, and with no branch.
template <class Value>
HWY_INLINE bool same_bits(const Value& a, const Value& b) {
  using Word = std::conditional_t<sizeof(Value) % 8 == 0, std::uint64_t, std::uint32_t>;
  using Words = std::array<Word, sizeof(Value) / sizeof(Word)>;
  const auto x = std::bit_cast<Words>(a), y = std::bit_cast<Words>(b);
  Word difference = 0;
  for (std::size_t i = 0; i < x.size(); ++i) difference |= x[i] ^ y[i];
  return difference == 0;
}

/// A bit for each of up to 64 shapes that differs from its `own`.
template <class Shape>
std::uint64_t differing(const Shape* own, std::span<const Shape> shapes) {
  // Usually all do, and in their first two numbers.
  constexpr std::size_t start = 2 * sizeof(typename ShapeTraits<Shape>::Scalar);
  const auto starts_alike = [&](std::size_t i) {
    return std::memcmp(own + i, &shapes[i], start) == 0;
  };  // NOLINT(*-memory-comparison)
  std::size_t seen = 0;
  while (seen < shapes.size() && !starts_alike(seen)) ++seen;
  if (seen == shapes.size()) return low_bits(shapes.size());

  std::uint64_t bits = 0;
  for (std::size_t i = shapes.size(); i-- > 0;) bits = bits * 2 + !same_bits(own[i], shapes[i]);
  return bits;
}

/// How far any bound has gone. One that is infinite and stays so has not moved.
template <std::size_t D, class T>
T speed_of(const Box<D, T>& before, const Box<D, T>& now) {
  T speed = 0;
  for (std::size_t d = 0; d < D; ++d)  // in this order, `max` passes over the NaN of infinity less itself
    speed =
        std::max(std::max(speed, std::abs(now.min[d] - before.min[d])), std::abs(now.max[d] - before.max[d]));
  return speed;
}

/// Copies `boxes` over `own`, and returns the greatest speed that this gives any of them.
template <std::size_t D, class T>
T overwrite_boxes(Box<D, T>* own, std::span<const Box<D, T>> boxes);

}  // namespace abut::detail
