// The checks on what a caller passes to a query, of a Tree or of a World.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>

#include <abut/detail/shape_span.hpp>
#include <abut/error.hpp>
#include <abut/options.hpp>

#include "geometry/validation.hpp"
#include "tree/overlap.hpp"

namespace abut::detail {

template <std::size_t D, class T>
void require_finite(std::span<const std::array<T, D>> vectors, std::string_view name) {
  for (std::size_t i = 0; i < vectors.size(); ++i) require_finite(vectors[i], name, i);
}

/// A ray is the cast of a box with no size.
template <std::size_t D, class T>
Box<D, T> ray_box(const std::array<T, D>& origin) {
  require_finite(origin, "origin");
  return {origin, origin};
}

template <class Mover, std::size_t D, class T>
void require_valid_cast(const Mover& mover, const std::array<T, D>& delta) {
  require_valid(mover);
  require_finite(delta, "delta");
}

[[noreturn]] void reject_max_distance(double max_distance);

template <std::size_t D, class T>
void require_valid_nearest(const std::array<T, D>& point, T max_distance) {
  require_finite(point, "point");
  if (!(max_distance >= 0)) reject_max_distance(max_distance);
}

template <std::size_t D, class T>
void require_valid_region(const Box<D, T>& box) {
  require_valid(box);
}
template <std::size_t D, class T>
void require_valid_region(const Sphere<D, T>& sphere) {
  require_valid(sphere);
}
[[noreturn]] void reject_offset(std::size_t plane);
/// A normal must be finite. An offset may be infinite, as that of a far plane often is.
template <std::size_t D, class T>
void require_valid_region(Planes<D, T> planes) {
  for (std::size_t i = 0; i < planes.size(); ++i) {
    require_finite(planes[i].normal, "the normal of plane", i);
    if (std::isnan(planes[i].offset)) reject_offset(i);
  }
}

/// Throws unless the options are valid, and leave the choice of structures to `owner`.
void require_own_structures(const Options& options, std::string_view owner);

// Batches

/// In a message, `place` follows the number of a shape.
template <std::size_t D, class T>
void require_valid_batch(const ShapeSpan<D, T>& shapes, std::string_view place = {});

/// For `count` movers, each of which has a place for its answer.
template <std::size_t D, class T>
void require_valid_casts(std::size_t count, std::string_view movers, std::span<const std::array<T, D>> deltas,
                         std::size_t answers) {
  require_indexable(count);
  require_one_each(deltas.size(), "deltas", count, movers);
  require_one_each(answers, "places for answers", count, movers);
  require_finite(deltas, "delta");
}

template <std::size_t D, class T>
void require_valid_rays(std::span<const std::array<T, D>> origins, std::span<const std::array<T, D>> deltas,
                        std::size_t answers) {
  require_valid_casts(origins.size(), "origins", deltas, answers);
  require_finite(origins, "origin");
}

/// Throws unless there are `k` places for each point.
void require_rows(std::size_t places, std::size_t points, std::size_t k);

template <std::size_t D, class T>
void require_valid_nearest(std::span<const std::array<T, D>> points, std::size_t k, std::size_t places,
                           T max_distance) {
  require_rows(places, points.size(), k);
  require_finite(points, "point");
  if (!(max_distance >= 0)) reject_max_distance(max_distance);
}

}  // namespace abut::detail
