// When two moving shapes meet.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include <abut/detail/shape_span.hpp>
#include <abut/impact.hpp>
#include <abut/pair.hpp>

#include "geometry/predicates.hpp"

namespace abut::detail {

/// Valid shapes, and a delta for each. Boxes have been grown by the margin, and spheres have not.
template <std::size_t D, class T>
struct Movers {
  ShapeSpan<D, T> shapes;
  const std::array<T, D>* deltas = nullptr;
};

/// Writes the impacts of those pairs that have one, in their order, and returns how many they are.
template <std::size_t D, class T>
std::size_t impacts_among(std::span<const Pair> pairs, const Movers<D, T>& first, const Movers<D, T>& second,
                          OverlapRule rule, Impact<D, T>* impacts);

/// The impact of one pair, by a cast in double from the second mover's point of view. It takes any input,
/// where the kernel of `impacts_among` takes only what is plain.
template <std::size_t D, class T>
bool cast_pair(Pair pair, const Movers<D, T>& first, const Movers<D, T>& second, OverlapRule rule,
               Impact<D, T>& impact);

}  // namespace abut::detail
