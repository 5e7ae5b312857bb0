#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

#include <abut/shapes.hpp>

namespace abut::bench {

template <std::size_t D>
using Point = std::array<float, D>;

template <std::size_t D>
struct Ray {
  std::array<float, D> origin, delta;

  [[nodiscard]] std::array<float, D> end() const {
    std::array<float, D> point = origin;
    for (std::size_t d = 0; d < D; ++d) point[d] += delta[d];
    return point;
  }
};

/// The `t` of a ray that hits nothing.
inline constexpr double missed = 2;

/// Whether two libraries agree on a distance or a `t`. World rounds them to float.
inline bool same_distance(double a, double b) { return std::abs(a - b) <= 1e-5 * (1 + a); }

/// The most neighbours that a query asks for.
inline constexpr unsigned max_neighbors = 8;

/// Boxes at rest, ready for queries. Each query sums its result up in one number that can be compared, which
/// is NaN if the library has no such query.
template <std::size_t D>
class Index {
public:
  virtual ~Index() = default;

  /// The sum of (index + 1) over the boxes that meet `box`.
  virtual double query(const Box<D>& /*box*/) { return no_such_query; }

  /// The `t` of the first hit, or `missed`.
  virtual double raycast(const Ray<D>& /*ray*/) { return no_such_query; }

  /// 1 if the ray hits anything, and otherwise 0.
  virtual double raycast_any(const Ray<D>& /*ray*/) { return no_such_query; }

  /// The distance to the k-th nearest box.
  virtual double nearest(const Point<D>& /*point*/, unsigned /*k*/) { return no_such_query; }

private:
  static constexpr double no_such_query = std::numeric_limits<double>::quiet_NaN();
};

/// The exact test of a ray against the candidates that a library reports.
template <std::size_t D>
class FirstHit {
public:
  explicit FirstHit(const Ray<D>& ray) : origin_(ray.origin) {
    for (std::size_t d = 0; d < D; ++d) inverse_[d] = 1 / double{ray.delta[d]};
  }

  void test(const Box<D>& box) {
    double enter = 0, leave = 1;
    for (std::size_t d = 0; d < D; ++d) {
      const double low = (double{box.min[d]} - origin_[d]) * inverse_[d];
      const double high = (double{box.max[d]} - origin_[d]) * inverse_[d];
      enter = std::max(enter, std::min(low, high));
      leave = std::min(leave, std::max(low, high));
    }
    if (enter <= leave) t_ = std::min(t_, enter);
  }

  [[nodiscard]] double t() const { return t_; }

private:
  std::array<float, D> origin_;
  std::array<double, D> inverse_;
  double t_ = missed;
};

}  // namespace abut::bench
