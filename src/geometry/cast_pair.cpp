#include <algorithm>
#include <cmath>
#include <optional>
#include <variant>

#include "geometry/casts.hpp"
#include "geometry/impacts.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

template <std::size_t D>
using WideShape = std::variant<Box<D, double>, Sphere<D, double>>;

template <std::size_t D, class T>
std::array<double, D> widened(const std::array<T, D>& vector, double scale) {
  std::array<double, D> result;
  for (std::size_t d = 0; d < D; ++d) result[d] = double{vector[d]} * scale;
  return result;
}

template <std::size_t D, class T>
WideShape<D> widened(const ShapeSpan<D, T>& shapes, std::size_t i, double margin, double scale) {
  if (shapes.boxes)
    return Box<D, double>{widened(shapes.boxes[i].min, scale), widened(shapes.boxes[i].max, scale)};
  return Sphere<D, double>{widened(shapes.spheres[i].center, scale),
                           (double{shapes.spheres[i].radius} + margin) * scale};
}

}  // namespace

template <std::size_t D, class T>
bool cast_pair(Pair pair, const Movers<D, T>& first, const Movers<D, T>& second, OverlapRule rule,
               Impact<D, T>& impact) {
  const auto relative_delta = [&](double scale) {
    std::array<double, D> delta = widened(first.deltas[pair.a], scale);
    for (std::size_t d = 0; d < D; ++d) delta[d] -= double{second.deltas[pair.b][d]} * scale;
    return delta;
  };
  const auto cast_at = [&](double scale, const std::array<double, D>& delta) {
    const auto cast_shapes = [&](const auto& a, const auto& b) { return cast(a, delta, b, rule.touching); };
    return std::visit(cast_shapes, widened(first.shapes, pair.a, rule.margin, scale),
                      widened(second.shapes, pair.b, rule.margin, scale));
  };

  std::optional<TimeOfImpact<D>> found;
  const std::array<double, D> delta = relative_delta(1);
  if (std::ranges::none_of(delta, [](double x) { return std::isinf(x); })) {
    found = cast_at(1, delta);
  } else {
    // The difference of two finite deltas overflowed. A scene of half the size has the same times, but
    // halving rounds the smallest numbers, so the start is judged at full size.
    found = cast_at(1, {});
    if (!found) found = cast_at(0.5, relative_delta(0.5));
  }
  if (!found) return false;

  impact = {pair.a, pair.b, static_cast<T>(found->t), {}};
  for (std::size_t d = 0; d < D; ++d) impact.normal[d] = static_cast<T>(found->normal[d]);
  return true;
}

ABUT_INSTANTIATE_FUNCTION(cast_pair);

}  // namespace abut::detail
