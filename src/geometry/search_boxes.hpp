// The first pass of every search: shapes are checked, and each gets its search box.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <abut/detail/finder_input.hpp>
#include <abut/detail/shape_span.hpp>
#include <abut/shapes.hpp>

#include "geometry/predicates.hpp"
#include "support/workers.hpp"

namespace abut::detail {

/// Fewer are checked before another thread has woken.
inline constexpr std::size_t shapes_per_worker = 16384;

/// Whether all the shapes are valid. Unless `boxes` is null, also writes each one's search box there.
template <std::size_t D, class T>
bool check_and_bound(const ShapeSpan<D, T>& shapes, OverlapRule rule, Box<D, T>* boxes);

/// The same for one set of a search, but throws the Error for the first bad shape. One that is in no group
/// may be bad, and then gets a box of zeros.
template <std::size_t D, class T>
void check_shapes(const FinderInput<D, T>& input, std::size_t set, OverlapRule rule, Box<D, T>* boxes,
                  const Workers& workers);

/// Whether a shape takes no part in a search.
inline bool is_left_out(std::span<const std::uint32_t> labels, std::size_t i) {
  return !labels.empty() && labels[i] == no_group;
}

/// Whether two shapes may be apart though their search boxes meet.
template <std::size_t D, class T>
bool needs_exact_test(const FinderInput<D, T>& input, OverlapRule rule) {
  return !rule.touching || input.first.spheres || input.second.spheres;
}

/// Calls `visit` with the boxes or the spheres, whichever `shapes` holds.
template <std::size_t D, class T, class Visitor>
auto with_shapes(const ShapeSpan<D, T>& shapes, Visitor visit) {
  return shapes.spheres ? visit(shapes.spheres) : visit(shapes.boxes);
}

}  // namespace abut::detail
