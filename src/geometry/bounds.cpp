// abut::bounds: the box around a sphere, some points or a transformed box, rounded outward.
#include <abut/bounds.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "geometry/predicates.hpp"
#include "geometry/validation.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"

namespace abut {
namespace {

/// The next number below `value` if `condition` holds, which it must not for minus infinity. Whether a result
/// was rounded up is a coin toss, so there is no branch.
template <class T>
T step_down_if(bool condition, T value) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const Bits bits = std::bit_cast<Bits>(value), away_from_zero = !(value > 0);
  const Bits below = (bits | away_from_zero << (8 * sizeof(T) - 1)) + 2 * away_from_zero - 1;
  return std::bit_cast<T>(bits ^ ((bits ^ below) & (0 - Bits{condition})));
}

/// A sum that is rounded toward minus infinity, without touching the processor's rounding mode. It adds in
/// the usual way, and keeps count of how far that has rounded up, so an exact result stays exact. An upper
/// bound is the negated lower bound of the negated terms.
template <class T>
class LowerBound {
public:
  explicit LowerBound(double first) : sum_(first) {}

  LowerBound& add(double term) {
    const double sum = sum_ + term, its_part = sum - sum_;
    note_error((sum_ - (sum - its_part)) + (term - its_part));  // Knuth's exact error of a sum
    sum_ = sum;
    return *this;
  }

  void add_product(T a, T b) {
    if (a == 0 || b == 0) return;  // even against an infinite side
    const double product = double{a} * double{b};
    if constexpr (std::is_same_v<T, double>) {  // that of two floats is exact
      constexpr double min_product = 1e-290;    // below it, the error may underflow
      note_error(std::fma(a, b, -product));
      if (std::abs(product) < min_product) excess_ += std::numeric_limits<double>::denorm_min();
    }
    add(product);
  }

  [[nodiscard]] T value() const {
    constexpr double slack = 1 + 0x1p-48;  // for the rounding of `excess_` itself
    const double least = sum_ - excess_ * slack;
    if (!std::isfinite(least)) return -std::numeric_limits<T>::infinity();
    const T narrow = static_cast<T>(least);
    return step_down_if((narrow > least) | ((narrow == least) & (excess_ > 0)), narrow);
  }

private:
  /// `error` is the true result less the rounded one. This adds its size if it is negative, with no branch.
  void note_error(double error) { excess_ += (std::abs(error) - error) / 2; }

  double sum_, excess_ = 0;
};

/// The least and greatest values of `dot(row, p) + offset` over the points p of `box`.
template <std::size_t D, class T>
std::pair<T, T> range_over(const Box<D, T>& box, const std::array<T, D>& row, T offset) {
  // Plain sums in double tell between which two floats a bound lies, unless it is all but equal to one.
  if constexpr (std::is_same_v<T, float>) {
    double low = offset, high = offset, magnitude = std::abs(offset);
    for (std::size_t d = 0; d < D; ++d) {
      const double from = double{row[d]} * box.min[d], to = double{row[d]} * box.max[d];
      low += std::min(from, to);
      high += std::max(from, to);
      magnitude += std::abs(from) + std::abs(to);
    }
    const double error_bound = magnitude * (D + 1) * std::numeric_limits<double>::epsilon();
    const auto min = static_cast<T>(low), max = static_cast<T>(high);
    if (std::abs(min - low) > error_bound && std::abs(max - high) > error_bound)
      return {step_down_if(min > low, min), -step_down_if(max < high, -max)};
  }
  LowerBound<T> low(offset), minus_high(-offset);
  for (std::size_t d = 0; d < D; ++d) {
    const std::array ends{box.min[d], box.max[d]};  // an index picks one, as the sign is a coin toss too
    low.add_product(row[d], ends[row[d] < 0]);
    minus_high.add_product(-row[d], ends[!(row[d] < 0)]);
  }
  return {low.value(), -minus_high.value()};
}

}  // namespace

template <std::size_t D, class T>
Box<D, T> bounds(const Sphere<D, T>& sphere) {
  const detail::KeepDenormals keep;
  detail::require_valid(sphere);
  Box<D, T> box;
  for (std::size_t d = 0; d < D; ++d) {
    box.min[d] = LowerBound<T>(sphere.center[d]).add(-sphere.radius).value();
    box.max[d] = -LowerBound<T>(-sphere.center[d]).add(-sphere.radius).value();
  }
  return keep.finished(box);
}

template <std::size_t D, class T>
Box<D, T> bounds(std::span<const std::array<T, D>> points) {
  const detail::KeepDenormals keep;
  if (points.empty())
    detail::fail(Error::Cause::bad_argument, Error::no_index, "bounds needs at least one point");
  Box<D, T> box{points[0], points[0]};
  for (std::size_t i = 0; i < points.size(); ++i) {
    detail::require_finite(points[i], "point", i);
    detail::enclose(box, {points[i], points[i]});
  }
  return keep.finished(box);
}

template <std::size_t D, class T>
Box<D, T> bounds(const Box<D, T>& box, const std::array<std::array<T, D>, D>& rotation,
                 const std::array<T, D>& translation) {
  const detail::KeepDenormals keep;
  detail::require_valid(box);
  detail::require_finite(translation, "the translation", Error::no_index);
  Box<D, T> result;
  for (std::size_t d = 0; d < D; ++d) {
    detail::require_finite(rotation[d], "rotation row", d);
    std::tie(result.min[d], result.max[d]) = range_over(box, rotation[d], translation[d]);
  }
  return keep.finished(result);
}

template <std::size_t D, class T>
Box<D, T> bounds(const Box<D, T>& from, const Box<D, T>& to) {
  const detail::KeepDenormals keep;
  detail::require_valid(from, 0);
  detail::require_valid(to, 1);
  Box<D, T> box = from;
  detail::enclose(box, to);
  return keep.finished(box);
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
