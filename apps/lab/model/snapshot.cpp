#include "lab/model/snapshot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include <abut/bounds.hpp>
#include <abut/overlaps.hpp>

namespace abut::lab {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

template <std::size_t D>
Solid bounds_of(const Box<D, double>& box) {
  return solid(box);
}

template <std::size_t D>
Solid bounds_of(const Sphere<D, double>& sphere) {
  return solid(abut::bounds(sphere));
}

double distance_to(const Rect& outline, bool round, Point point) {
  const Point nearest = round ? centre(outline) : clamp(point, outline);
  const double distance = std::hypot(point[0] - nearest[0], point[1] - nearest[1]);
  return round ? std::max(distance - width(outline) / 2, 0.0) : distance;
}

}  // namespace

std::size_t size_of(const Shapes& shapes) {
  return std::visit([](const auto& list) { return list.size(); }, shapes);
}

bool is_round(const Shapes& shapes) {
  return std::holds_alternative<std::vector<Sphere<2, double>>>(shapes) ||
         std::holds_alternative<std::vector<Sphere<3, double>>>(shapes);
}

bool is_3d(const Shapes& shapes) {
  return std::holds_alternative<std::vector<Box<3, double>>>(shapes) ||
         std::holds_alternative<std::vector<Sphere<3, double>>>(shapes);
}

bool overlap(const Shapes& shapes, std::size_t a, std::size_t b) {
  return std::visit([&](const auto& list) { return abut::overlaps(list[a], list[b]); }, shapes);
}

Rect finite_extent(std::span<const Rect> outlines, double endless) {
  Rect extent{{infinity, infinity}, {-infinity, -infinity}};
  for (const Rect& outline : outlines) {
    for (std::size_t d = 0; d < 2; ++d) {
      for (const double x : {outline.min[d], outline.max[d]}) {
        if (std::abs(x) >= endless) continue;
        extent.min[d] = std::min(extent.min[d], x);
        extent.max[d] = std::max(extent.max[d], x);
      }
    }
  }
  for (std::size_t d = 0; d < 2; ++d)
    if (extent.min[d] > extent.max[d]) extent.min[d] = extent.max[d] = 0;
  if (longer_side(extent) > 0) return extent;
  return square_around(extent.min, 1 + 1e-6 * std::max(std::abs(extent.min[0]), std::abs(extent.min[1])));
}

void Snapshot::project(Projection how) {
  projection = how;
  if (!is_3d(shapes)) projection.along = Axis::z;
  outlines.resize(size_of(shapes));
  const auto outline = [&](const auto& shape) { return projection(bounds_of(shape)); };
  std::visit([&](const auto& list) { std::ranges::transform(list, outlines.begin(), outline); }, shapes);
  constexpr double endless = 1e38;  // files often write the largest float for "no limit"
  extent = walls ? projection(solid(*walls)) : finite_extent(outlines, endless);
}

Solid Snapshot::bounds(std::size_t object) const {
  return std::visit([object](const auto& list) { return bounds_of(list[object]); }, shapes);
}

std::optional<std::uint32_t> Snapshot::pick(Point point, double reach) const {
  const Rect vicinity = square_around(point, reach);
  std::optional<std::uint32_t> picked;
  std::pair<double, double> best;
  for (std::uint32_t object = 0; object < size(); ++object) {
    const Rect& outline = outlines[object];
    if (!meets(outline, vicinity)) continue;
    const std::pair rank(distance_to(outline, is_round(shapes), point), width(outline) + height(outline));
    if (rank.first > reach || (picked && rank >= best)) continue;
    picked = object;
    best = rank;
  }
  return picked;
}

}  // namespace abut::lab
