// The definition of "overlap", on shapes already known to be valid. The library is compiled without fused
// multiply-add, so these give the same answer everywhere.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include <abut/shapes.hpp>

namespace abut::detail {

/// Whether two boxes overlap or touch: what every method searches for.
template <std::size_t D, class T>
bool meet(const Box<D, T>& a, const Box<D, T>& b) {
  bool all = true;  // no early exit: the outcome on one axis is a coin toss for the branch predictor
  for (std::size_t d = 0; d < D; ++d) all &= (a.min[d] <= b.max[d]) & (b.min[d] <= a.max[d]);
  return all;
}

/// False if either has a NaN.
template <std::size_t D, class T>
bool contains(const Box<D, T>& outer, const Box<D, T>& inner) {
  bool all = true;
  for (std::size_t d = 0; d < D; ++d) all &= (outer.min[d] <= inner.min[d]) & (inner.max[d] <= outer.max[d]);
  return all;
}

/// Enlarges `bounds` to contain `box`.
template <std::size_t D, class T>
void enclose(Box<D, T>& bounds, const Box<D, T>& box) {
  for (std::size_t d = 0; d < D; ++d) {
    bounds.min[d] = std::min(bounds.min[d], box.min[d]);
    bounds.max[d] = std::max(bounds.max[d], box.max[d]);
  }
}

template <std::size_t D, class T>
Box<D, T> merged(Box<D, T> a, const Box<D, T>& b) {
  enclose(a, b);
  return a;
}

template <std::size_t D, class T>
Box<D, T> grown(const Box<D, T>& box, double margin) {
  Box<D, T> result;
  for (std::size_t d = 0; d < D; ++d) {
    result.min[d] = static_cast<T>(static_cast<double>(box.min[d]) - margin);
    result.max[d] = static_cast<T>(static_cast<double>(box.max[d]) + margin);
  }
  return result;
}

/// The two options that decide whether shapes overlap.
struct OverlapRule {
  bool touching = true;
  double margin = 0;

  template <std::size_t D, class T>
  bool operator()(const Box<D, T>& a, const Box<D, T>& b) const {
    return margin == 0 ? boxes(a, b) : boxes(grown(a, margin), grown(b, margin));
  }

  template <std::size_t D, class T>
  bool operator()(const Sphere<D, T>& a, const Sphere<D, T>& b) const {
    double squared = 0;
    for (std::size_t d = 0; d < D; ++d) {
      const double apart = static_cast<double>(a.center[d]) - static_cast<double>(b.center[d]);
      squared += apart * apart;
    }
    return within(squared, radius(a) + radius(b));
  }

  template <std::size_t D, class T>
  bool operator()(const Sphere<D, T>& sphere, const Box<D, T>& bare) const {
    const Box<D, T> box = grown(bare, margin);
    double squared = 0;
    for (std::size_t d = 0; d < D; ++d) {
      const T nearest = std::min(std::max(sphere.center[d], box.min[d]), box.max[d]);
      const double apart = static_cast<double>(sphere.center[d]) - static_cast<double>(nearest);
      squared += apart * apart;
    }
    return within(squared, radius(sphere));
  }

  template <std::size_t D, class T>
  bool operator()(const Box<D, T>& box, const Sphere<D, T>& sphere) const {
    return (*this)(sphere, box);
  }

  /// A box such that shapes that overlap by this rule have search boxes that meet.
  template <std::size_t D, class T>
  [[nodiscard]] Box<D, T> search_box(const Box<D, T>& box) const {
    return grown(box, margin);
  }

  template <std::size_t D, class T>
  [[nodiscard]] Box<D, T> search_box(const Sphere<D, T>& sphere) const {
    // The sphere test errs by a few units in the last place, by more where its squares underflow, and
    // passes anything once they overflow. The bounds need no outward rounding: rounding keeps their order.
    constexpr T slack = 1 + 16 * std::numeric_limits<T>::epsilon();
    // Below this, a square is a denormal, and has lost digits.
    constexpr double min_reach = std::max<double>(0x1p-510, std::numeric_limits<T>::min());
    constexpr double max_margin = 1e153;  // below it, the square of two radii and margins is finite
    const T extra =
        margin < max_margin ? static_cast<T>(margin + min_reach) : std::numeric_limits<T>::infinity();
    const T reach = (sphere.radius + extra) * slack;
    Box<D, T> box;
    for (std::size_t d = 0; d < D; ++d) {
      box.min[d] = sphere.center[d] - reach;
      box.max[d] = sphere.center[d] + reach;
    }
    return box;
  }

private:
  template <std::size_t D, class T>
  [[nodiscard]] bool boxes(const Box<D, T>& a, const Box<D, T>& b) const {
    if (touching) return meet(a, b);
    bool all = true;
    for (std::size_t d = 0; d < D; ++d) all &= (a.min[d] < b.max[d]) & (b.min[d] < a.max[d]);
    return all;
  }

  template <std::size_t D, class T>
  [[nodiscard]] double radius(const Sphere<D, T>& sphere) const {
    return static_cast<double>(sphere.radius) + margin;
  }

  [[nodiscard]] bool within(double squared_distance, double reach) const {
    return touching ? squared_distance <= reach * reach : squared_distance < reach * reach;
  }
};

}  // namespace abut::detail
