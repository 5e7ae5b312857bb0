// What is here: the items that overlap a box or a sphere, or that a frustum keeps.
#pragma once

#include <cstddef>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/plane.hpp>

#include "tree/scope.hpp"

namespace abut::detail {

template <std::size_t D, class T>
using Planes = std::span<const Plane<D, T>>;

/// Gets the items some at a time, and returns whether to go on.
using ItemSink = FunctionRef<bool(std::span<const Item>)>;

/// `region` is a valid Box, Sphere or Planes.
template <std::size_t D, class T, class Region>
void find_overlaps(Scope<D, T>& scope, const Region& region, ItemSink sink);

}  // namespace abut::detail
