#include <abut/bounds.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "geometry/predicates.hpp"
#include "geometry/validation.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"

namespace abut {
namespace {

// Arithmetic that rounds toward minus infinity, without touching the processor's rounding mode. Exact
// results stay exact. An upper bound is the negated lower bound of the negated values.

template <class T>
T step_down(T value) {
  return std::nextafter(value, -std::numeric_limits<T>::infinity());
}

double sum_down(double a, double b) {
  const double sum = a + b;
  if (std::isinf(sum)) return step_down(sum);
  const double error = std::abs(a) >= std::abs(b) ? b - (sum - a) : a - (sum - b);  // Dekker's exact error
  return error < 0 ? step_down(sum) : sum;
}

double product_down(double a, double b) {
  if (a == 0 || b == 0) return 0;  // even against an infinite side
  const double product = a * b;
  constexpr double min_product = 1e-290;  // below it, the rounding error may underflow
  const bool error_is_exact = std::isfinite(product) && std::abs(product) > min_product;
  return error_is_exact && std::fma(a, b, -product) >= 0 ? product : step_down(product);
}

template <class T>
T narrow_down(double value) {
  const T narrow = static_cast<T>(value);
  return narrow > value ? step_down(narrow) : narrow;
}

/// The least value of `sign * (row . p + offset)` over the points p of `box`.
template <std::size_t D, class T>
T min_over(const Box<D, T>& box, const std::array<T, D>& row, T offset, double sign) {
  double total = sign * offset;
  for (std::size_t d = 0; d < D; ++d) {
    const double weight = sign * row[d];
    total = sum_down(total, product_down(weight, weight > 0 ? box.min[d] : box.max[d]));
  }
  return narrow_down<T>(total);
}

template <std::size_t D, class T>
void require_finite(const std::array<T, D>& values, const char* name, std::size_t index) {
  for (const T value : values) {
    if (std::isfinite(value)) continue;
    const std::string item = name + (index == Error::no_index ? "" : ' ' + std::to_string(index));
    if (std::isnan(value)) detail::fail(Error::Cause::not_a_number, index, item + " holds a NaN");
    detail::fail(Error::Cause::out_of_range, index, item + " holds an infinity");
  }
}

}  // namespace

template <std::size_t D, class T>
Box<D, T> bounds(const Sphere<D, T>& sphere) {
  const detail::KeepDenormals keep;
  detail::require_valid(sphere);
  Box<D, T> box;
  for (std::size_t d = 0; d < D; ++d) {
    box.min[d] = narrow_down<T>(sum_down(sphere.center[d], -sphere.radius));
    box.max[d] = -narrow_down<T>(sum_down(-sphere.center[d], -sphere.radius));
  }
  return box;
}

template <std::size_t D, class T>
Box<D, T> bounds(std::span<const std::array<T, D>> points) {
  const detail::KeepDenormals keep;
  if (points.empty())
    detail::fail(Error::Cause::bad_argument, Error::no_index, "bounds needs at least one point");
  Box<D, T> box{points[0], points[0]};
  for (std::size_t i = 0; i < points.size(); ++i) {
    require_finite(points[i], "point", i);
    detail::enclose(box, {points[i], points[i]});
  }
  return box;
}

template <std::size_t D, class T>
Box<D, T> bounds(const Box<D, T>& box, const std::array<std::array<T, D>, D>& rotation,
                 const std::array<T, D>& translation) {
  const detail::KeepDenormals keep;
  detail::require_valid(box);
  require_finite(translation, "the translation", Error::no_index);
  Box<D, T> result;
  for (std::size_t d = 0; d < D; ++d) {
    require_finite(rotation[d], "rotation row", d);
    result.min[d] = min_over(box, rotation[d], translation[d], 1);
    result.max[d] = -min_over(box, rotation[d], translation[d], -1);
  }
  return result;
}

template <std::size_t D, class T>
Box<D, T> bounds(const Box<D, T>& from, const Box<D, T>& to) {
  const detail::KeepDenormals keep;
  detail::require_valid(from, 0);
  detail::require_valid(to, 1);
  Box<D, T> box = from;
  detail::enclose(box, to);
  return box;
}

#define ABUT_INSTANTIATE(D, T)                                                        \
  template Box<D, T> bounds(const Sphere<D, T>&);                                     \
  template Box<D, T> bounds(std::span<const std::array<T, D>>);                       \
  template Box<D, T> bounds(const Box<D, T>&, const std::array<std::array<T, D>, D>&, \
                            const std::array<T, D>&);                                 \
  template Box<D, T> bounds(const Box<D, T>&, const Box<D, T>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut
