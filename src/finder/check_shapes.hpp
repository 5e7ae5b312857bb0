// The first step of every search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <abut/detail/shape_span.hpp>

#include "geometry/predicates.hpp"
#include "support/workers.hpp"

namespace abut::detail {

/// Fewer are checked before another thread has woken.
inline constexpr std::size_t shapes_per_worker = 16384;

/// Calls `visit` with the boxes or the spheres, whichever `shapes` holds.
template <std::size_t D, class T, class Visitor>
auto with_shapes(const ShapeSpan<D, T>& shapes, Visitor visit) {
  return shapes.spheres ? visit(shapes.spheres) : visit(shapes.boxes);
}

/// Whether two shapes may be apart though their search boxes meet.
template <std::size_t D, class T>
bool needs_refining(const ShapeSets<D, T>& sets, OverlapRule rule) {
  return !rule.touching || sets.first.spheres || sets.second.spheres;
}

/// Throws the Error for the first bad shape. Unless `boxes` is null, writes each shape's search box there.
/// If there are `labels`, a shape in no group may be bad, and its box is then not written.
template <std::size_t D, class T>
void check_shapes(const ShapeSpan<D, T>& shapes, OverlapRule rule, Box<D, T>* boxes, std::string_view place,
                  const Workers& workers, std::span<const std::uint32_t> labels = {});

}  // namespace abut::detail
