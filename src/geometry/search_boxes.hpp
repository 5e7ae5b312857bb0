#pragma once

#include <cstddef>

#include <abut/detail/shape_span.hpp>
#include <abut/shapes.hpp>

#include "geometry/predicates.hpp"

namespace abut::detail {

/// Whether all the shapes are valid. Unless `boxes` is null, also writes each one's search box there.
template <std::size_t D, class T>
bool check_and_bound(const ShapeSpan<D, T>& shapes, OverlapRule rule, Box<D, T>* boxes);

}  // namespace abut::detail
