#pragma once

#include <cstddef>
#include <span>

#include <abut/pair.hpp>
#include <abut/shapes.hpp>

#include "geometry/predicates.hpp"

namespace abut::detail {

/// Moves the pairs whose spheres overlap to the front, and returns how many they are.
template <std::size_t D, class T>
std::size_t keep_overlapping(std::span<Pair> pairs, std::span<const Sphere<D, T>> first,
                             std::span<const Sphere<D, T>> second, OverlapRule rule);

}  // namespace abut::detail
