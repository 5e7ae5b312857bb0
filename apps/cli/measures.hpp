// How near two shapes are, and how much they overlap. An infinite box makes either NaN or infinite.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>

#include <abut/shapes.hpp>

#include "io/dataset.hpp"
#include "io/globe.hpp"
#include "io/numbers.hpp"

namespace abut::cli {

template <std::size_t D>
Box<D, double> moved(Box<D, double> box, const io::Point& offset) {
  for (std::size_t d = 0; d < D; ++d) {
    box.min[d] += offset[d];
    box.max[d] += offset[d];
  }
  return box;
}

template <std::size_t D>
Sphere<D, double> moved(Sphere<D, double> sphere, const io::Point& offset) {
  for (std::size_t d = 0; d < D; ++d) sphere.center[d] += offset[d];
  return sphere;
}

/// Moved east by whole turns, in decimal, so that the longitudes 350.1 and -9.9 are the same.
template <std::size_t D>
Box<D, double> turned(Box<D, double> box, double turns) {
  if (turns == 0) return box;
  box.min[0] = io::decimal_sum(box.min[0], turns * io::full_turn);
  box.max[0] = std::max(box.min[0], io::decimal_sum(box.max[0], turns * io::full_turn));
  return box;
}

template <std::size_t D>
Sphere<D, double> turned(Sphere<D, double> sphere, double turns) {
  if (turns != 0) sphere.center[0] = io::decimal_sum(sphere.center[0], turns * io::full_turn);
  return sphere;
}

template <std::size_t D>
io::Point center_of(const Box<D, double>& box) {
  io::Point center{};
  for (std::size_t d = 0; d < D; ++d) center[d] = std::midpoint(box.min[d], box.max[d]);
  return center;
}

template <std::size_t D>
io::Point center_of(const Sphere<D, double>& sphere) {
  io::Point center{};
  std::ranges::copy(sphere.center, center.begin());
  return center;
}

// The std::hypot of three rounds more often, and misses even 5 for 3, 4 and 0 in some libraries.
template <class A, class B>
double distance_of_centers(const A& a, const B& b) {
  const io::Point from = center_of(a), to = center_of(b);
  return std::hypot(std::hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2]);
}

/// Intersection over union. An axis on which both lie flat in one plane is left out, so that a copy gives 1.
template <std::size_t D>
double iou(const Box<D, double>& a, const Box<D, double>& b) {
  double in_a = 1, in_b = 1, in_both = 1;
  for (std::size_t d = 0; d < D; ++d) {
    if (std::min(a.min[d], b.min[d]) == std::max(a.max[d], b.max[d])) continue;
    const double shared = std::min(a.max[d], b.max[d]) - std::max(a.min[d], b.min[d]);
    if (shared <= 0) return 0;
    in_a *= a.max[d] - a.min[d];
    in_b *= b.max[d] - b.min[d];
    in_both *= shared;
  }
  return in_both / (in_a + in_b - in_both);
}

/// The part of a unit circle or ball beyond a line or plane that lies `offset` from its centre.
template <std::size_t D>
double share_of_cap(double offset) {
  const double x = std::clamp(offset, -1.0, 1.0);
  if (D == 2) return (std::acos(x) - x * std::sqrt(1 - x * x)) / std::numbers::pi;
  return (1 - x) * (1 - x) * (2 + x) / 4;
}

template <std::size_t D>
double iou(const Sphere<D, double>& a, const Sphere<D, double>& b) {
  const double apart = distance_of_centers(a, b);
  const double small = std::min(a.radius, b.radius), large = std::max(a.radius, b.radius);
  if (apart == 0 && small == large) return 1;
  if (apart >= small + large) return 0;
  const double in_small = std::pow(small / large, D);  // the large one's size being 1
  if (apart <= large - small) return in_small;

  // They share a lens: a cap of each, cut off by the plane in which their surfaces meet.
  const double to_plane = (apart + (large - small) * (large + small) / apart) / 2;
  const double in_both =
      share_of_cap<D>(to_plane / large) + in_small * share_of_cap<D>((apart - to_plane) / small);
  return in_both / (1 + in_small - in_both);
}

}  // namespace abut::cli
