#include "impacts/impact_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <variant>

#include "geometry/casts.hpp"
#include "geometry/search_boxes.hpp"
#include "geometry/validation.hpp"
#include "support/keep_denormals.hpp"

#define HWY_TARGET_INCLUDE "impacts/impact_search.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

/// Writes a box around each path from `begin` to `end`, and returns whether those deltas are all finite.
///
/// A cast errs by a few units in the last place of the longest part of the relative delta, and of the radii.
/// Each mover is padded for its own share of that. Its bounds are then rounded once, which keeps their order.
template <std::size_t D, class T>
bool bound_each_path(const Movers<D, T>& movers, std::size_t begin, std::size_t end, double margin,
                     Box<D, T>* HWY_RESTRICT boxes) {
  constexpr T slack = 32 * std::numeric_limits<T>::epsilon(), least = 4 * std::numeric_limits<T>::min();
  const std::array<T, D>* const deltas = movers.deltas;
  std::uint32_t faults = 0;
  const auto bound = [&](std::size_t i, const std::array<T, D>& min, const std::array<T, D>& max, T reach)
                         HWY_ATTR {
                           T error = least;
                           for (std::size_t d = 0; d < D; ++d) error += std::abs(deltas[i][d]) * slack;
                           faults |= !(error <= std::numeric_limits<T>::max());
                           const T pad = error + reach * (1 + slack);
                           for (std::size_t d = 0; d < D; ++d) {
                             // The delta's negative and positive parts, with no branch. `least` covers the
                             // halving of a denormal.
                             const T half = deltas[i][d] / 2;
                             boxes[i].min[d] = min[d] + ((half - std::abs(half)) - pad);
                             boxes[i].max[d] = max[d] + ((half + std::abs(half)) + pad);
                           }
                         };
  if (const Box<D, T>* const shapes = movers.shapes.boxes) {
    for (std::size_t i = begin; i < end; ++i) bound(i, shapes[i].min, shapes[i].max, 0);
  } else {
    const Sphere<D, T>* const spheres = movers.shapes.spheres;
    const T extra = OverlapRule{true, margin}.search_box(Sphere<D, T>{}).max[0];
    for (std::size_t i = begin; i < end; ++i)
      bound(i, spheres[i].center, spheres[i].center, spheres[i].radius + extra);
  }
  return faults == 0;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {
namespace {

/// Rounding keeps the order of two bounds only until one of them is moved by a period.
template <std::size_t D, class T>
void round_outward(std::span<Box<D, T>> boxes) {
  constexpr T slack = 4 * std::numeric_limits<T>::epsilon();
  for (Box<D, T>& box : boxes) {
    for (std::size_t d = 0; d < D; ++d) {
      box.min[d] -= std::abs(box.min[d]) * slack;
      box.max[d] += std::abs(box.max[d]) * slack;
    }
  }
}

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
    const WideShape<D> a = widened(first.shapes, pair.a, rule.margin, scale);
    const WideShape<D> b = widened(second.shapes, pair.b, rule.margin, scale);
    return std::visit(cast_shapes, a, b);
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

template <std::size_t D, class T>
FinderInput<D, T> ImpactSearch<D, T>::bound_paths(const FinderInput<D, T>& input, OverlapRule rule,
                                                  const Workers& workers) {
  rule_ = rule;
  FinderInput<D, T> paths = input;
  if (!input.two_sets)
    require_one_each(input.motion->second.size(), "deltas", 0, "shapes", place_of_set(1, true));
  for (std::size_t set = 0; set < input.sets(); ++set) {
    const ShapeSpan<D, T>& shapes = input.shapes(set);
    const std::span<const std::array<T, D>> deltas = set == 0 ? input.motion->first : input.motion->second;
    const std::string_view place = place_of_set(set, input.two_sets);
    require_one_each(deltas.size(), "deltas", shapes.size, "shapes", place);
    Box<D, T>* const grown = shapes.boxes && rule.margin != 0 ? grown_[set].reserve(shapes.size) : nullptr;
    check_shapes(input, set, rule, grown, workers);

    movers_[set] = {grown ? ShapeSpan<D, T>(grown, shapes.size) : shapes, deltas.data()};
    Box<D, T>* const boxes = paths_[set].reserve(shapes.size);
    workers.for_work(shapes.size, shapes_per_worker)
        .split(shapes.size, [&](std::size_t begin, std::size_t end) {
          if (ABUT_DISPATCH(bound_each_path, <D, T>)(movers_[set], begin, end, rule.margin, boxes)) return;
          for (std::size_t i = begin; i < end; ++i)
            if (!is_left_out(input.labels(set), i)) require_finite(deltas[i], "delta", i, place);
        });
    if (input.cell) round_outward(std::span(boxes, shapes.size));
    (set == 0 ? paths.first : paths.second) = ShapeSpan<D, T>(boxes, shapes.size);
  }
  if (!input.two_sets) movers_[1] = movers_[0];
  return paths;
}

template <std::size_t D, class T>
bool ImpactSearch<D, T>::decide(const ImagePair<D>& pair, const Lattice<D>& lattice,
                                ImageImpact<D, T>& impact) const {
  const std::array<double, D> offset = lattice.offset(pair.shift);
  const auto move = [&](std::array<double, D>& point) {
    for (std::size_t d = 0; d < D; ++d) point[d] += offset[d];
  };
  const WideShape<D> a = widened(movers_[0].shapes, pair.a, rule_.margin, 1);
  WideShape<D> b = widened(movers_[1].shapes, pair.b, rule_.margin, 1);
  if (auto* const box = std::get_if<Box<D, double>>(&b)) {
    move(box->min);
    move(box->max);
  } else {
    move(std::get<Sphere<D, double>>(b).center);
  }

  const auto as_span = [](const auto& shape) { return ShapeSpan<D, double>(&shape, 1); };
  const std::array deltas{widened(movers_[0].deltas[pair.a], 1), widened(movers_[1].deltas[pair.b], 1)};
  const Pair both{0, 0};
  Impact<D, double> wide;
  if (impacts_among<D, double>({&both, 1}, {std::visit(as_span, a), deltas.data()},
                               {std::visit(as_span, b), &deltas[1]}, {rule_.touching, 0}, &wide) == 0)
    return false;
  impact = {pair.a, pair.b, pair.shift, static_cast<T>(wide.t), {}};
  for (std::size_t d = 0; d < D; ++d) impact.normal[d] = static_cast<T>(wide.normal[d]);
  return true;
}

template <std::size_t D, class T>
std::optional<Impact<D, T>> impact_between(ShapeSpan<D, T> shape, const std::array<T, D>& delta,
                                           ShapeSpan<D, T> other, const std::array<T, D>& other_delta,
                                           const Options& options) {
  const KeepDenormals keep;
  require_valid(options);
  std::array<Box<D, T>, 2> boxes;
  const auto mover = [&](std::size_t index, ShapeSpan<D, T> one, const std::array<T, D>& its_delta) {
    with_shapes(one, [&](const auto* item) { require_valid(*item, index); });
    require_finite(its_delta, "delta", index);
    if (one.boxes) {
      boxes[index] = grown(*one.boxes, options.margin);
      one.boxes = &boxes[index];
    }
    return Movers<D, T>{one, &its_delta};
  };
  const Movers<D, T> first = mover(0, shape, delta), second = mover(1, other, other_delta);
  const Pair pair{0, 0};
  Impact<D, T> impact;
  if (impacts_among({&pair, 1}, first, second, {options.touching, options.margin}, &impact) == 0)
    return std::nullopt;
  impact.b = 1;
  return keep.finished(impact);
}

ABUT_INSTANTIATE_CLASS(ImpactSearch);
ABUT_INSTANTIATE_FUNCTION(cast_pair);
ABUT_INSTANTIATE_FUNCTION(impact_between);

}  // namespace abut::detail
#endif
