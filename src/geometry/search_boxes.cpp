#include "geometry/search_boxes.hpp"

#include <algorithm>
#include <array>

#include "geometry/validation.hpp"
#include "support/assert.hpp"
#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "geometry/search_boxes.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

/// A box is valid exactly where max - min is zero or more: infinity minus itself is NaN. The boxes are read
/// as one run of numbers, in which a min's max stands D places on; the lanes that hold a max are ignored.
template <std::size_t D, class T>
bool all_valid(const Box<D, T>* boxes, std::size_t count) {
  const Tag<T> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag), stride = 2 * D * lanes;
  alignas(64) static constexpr auto is_max = [] {
    std::array<T, stride> pattern{};
    for (std::size_t i = 0; i < stride; ++i) pattern[i] = i % (2 * D) < D ? 0 : 1;
    return pattern;
  }();

  hn::Mask<Tag<T>> fine[2 * D];
  for (auto& mask : fine) mask = hn::FirstN(tag, lanes);
  std::size_t i = 0;
  for (; i + lanes < count; i += lanes) {
    prefetch_stream(boxes + i, lanes);
    const auto* const numbers = reinterpret_cast<const T*>(boxes + i);
    for (std::size_t k = 0; k < 2 * D; ++k) {
      const auto min = hn::LoadU(tag, numbers + k * lanes), max = hn::LoadU(tag, numbers + k * lanes + D);
      fine[k] = hn::And(fine[k], hn::Ge(hn::Sub(max, min), hn::Zero(tag)));
    }
  }
  bool all = true;
  for (std::size_t k = 0; k < 2 * D; ++k)
    all &= hn::AllTrue(tag, hn::Or(fine[k], hn::Gt(hn::Load(tag, is_max.data() + k * lanes), hn::Zero(tag))));
  for (; i < count; ++i) all &= is_valid(boxes[i]);
  return all;
}

/// Likewise as one run of numbers, each with a min that depends on its place.
template <std::size_t D, class T>
bool all_valid(const Sphere<D, T>* spheres, std::size_t count) {
  const Tag<T> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag), stride = (D + 1) * lanes;
  alignas(64) static constexpr auto min_values = [] {
    std::array<T, stride> pattern{};
    for (std::size_t i = 0; i < stride; ++i) pattern[i] = i % (D + 1) < D ? -largest_sphere_value<T> : 0;
    return pattern;
  }();

  auto fine = hn::FirstN(tag, lanes);
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    prefetch_stream(spheres + i, lanes);
    for (std::size_t k = 0; k < stride; k += lanes) {
      const auto values = hn::LoadU(tag, reinterpret_cast<const T*>(spheres + i) + k);
      fine = hn::And(fine, hn::And(hn::Ge(values, hn::Load(tag, min_values.data() + k)),
                                   hn::Le(values, hn::Set(tag, largest_sphere_value<T>))));
    }
  }
  return hn::AllTrue(tag, fine) &&
         std::all_of(spheres + i, spheres + count, [](const auto& sphere) { return is_valid(sphere); });
}

template <std::size_t D, class T>
bool check_and_bound(const ShapeSpan<D, T>& shapes, OverlapRule rule, Box<D, T>* boxes) {
  constexpr std::size_t batch = 64;  // still in cache for the second step
  const auto in_batches = [=](const auto* items) HWY_ATTR {
    for (std::size_t first = 0; first < shapes.size; first += batch) {
      const std::size_t last = std::min(first + batch, shapes.size);
      if (!all_valid(items + first, last - first)) return false;
      prefetch_stream(boxes + first, last - first);
      if (shapes.boxes && rule.margin == 0) {
        std::copy(shapes.boxes + first, shapes.boxes + last, boxes + first);
      } else {
        for (std::size_t i = first; i < last; ++i) boxes[i] = rule.search_box(items[i]);
      }
    }
    return true;
  };
  if (!boxes)
    return shapes.boxes ? all_valid(shapes.boxes, shapes.size) : all_valid(shapes.spheres, shapes.size);
  return shapes.boxes ? in_batches(shapes.boxes) : in_batches(shapes.spheres);
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
bool check_and_bound(const ShapeSpan<D, T>& shapes, OverlapRule rule, Box<D, T>* boxes) {
  return ABUT_DISPATCH(check_and_bound, <D, T>)(shapes, rule, boxes);
}

template <std::size_t D, class T>
void check_shapes(const FinderInput<D, T>& input, std::size_t set, OverlapRule rule, Box<D, T>* boxes,
                  const Workers& workers) {
  const ShapeSpan<D, T>& shapes = input.shapes(set);
  const auto check = [&](std::size_t begin, std::size_t end) {
    with_shapes(shapes, [&](const auto* items) {
      if (check_and_bound<D, T>({items + begin, end - begin}, rule, boxes ? boxes + begin : nullptr)) return;
      ABUT_ASSERT(
          !std::all_of(items + begin, items + end, [](const auto& shape) { return is_valid(shape); }));
      for (std::size_t i = begin; i < end; ++i) {
        const bool left_out = is_left_out(input.labels(set), i);
        if (!left_out) require_valid(items[i], i, place_of_set(set, input.two_sets));
        if (boxes) boxes[i] = left_out ? Box<D, T>{} : rule.search_box(items[i]);
      }
    });
  };
  if (shapes.size > 0) workers.for_work(shapes.size, shapes_per_worker).split(shapes.size, check);
}

ABUT_INSTANTIATE_FUNCTION(check_and_bound);
ABUT_INSTANTIATE_FUNCTION(check_shapes);

}  // namespace abut::detail
#endif
