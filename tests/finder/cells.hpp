// Periodic cells for the tests, and the plain loop over their shifts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <abut/periodic.hpp>

#include "scenes/random.hpp"
#include "support/reference.hpp"

namespace abut::testing {

template <std::size_t D>
PeriodicCell<D> cubic_cell(double side) {
  PeriodicCell<D> cell{};
  for (std::size_t k = 0; k < D; ++k) cell.vectors[k][k] = side;
  cell.periodic.fill(true);
  return cell;
}

/// Every second one is skewed, and some have open axes, with vectors that must not be read.
template <std::size_t D>
PeriodicCell<D> random_cell(double side, scenes::Random& random) {
  PeriodicCell<D> cell = cubic_cell<D>(side);
  const double skew = random.below(2) == 0 ? 0 : side / 8;
  for (std::size_t k = 0; k < D; ++k) {
    for (double& x : cell.vectors[k]) x += skew * (2 * random.unit() - 1);
    cell.periodic[k] = random.below(5) != 0;
    if (!cell.periodic[k]) cell.vectors[k].fill(random.below(2) == 0 ? 0 : 1e300);
  }
  if (cell.periodic == std::array<bool, D>{}) return {};  // open space has no vectors
  return cell;
}

template <std::size_t D>
struct Translation {
  std::array<std::int32_t, D> shift;
  std::array<double, D> offset;

  [[nodiscard]] bool forward() const { return shift > std::array<std::int32_t, D>{}; }
};

/// All with no entry beyond `most`, in ascending order.
template <std::size_t D>
std::vector<Translation<D>> translations(const PeriodicCell<D>& cell, std::int32_t most) {
  std::vector<Translation<D>> all(1);
  for (std::size_t k = 0; k < D; ++k) {
    if (!cell.periodic[k]) continue;
    std::vector<Translation<D>> longer;
    for (const Translation<D>& shorter : all) {
      for (std::int32_t steps = -most; steps <= most; ++steps) {
        Translation<D>& next = longer.emplace_back(shorter);
        next.shift[k] = steps;
        for (std::size_t d = 0; d < D; ++d) next.offset[d] += steps * cell.vectors[k][d];
      }
    }
    all = longer;
  }
  return all;
}

/// A shape with its margin, moved in double.
template <std::size_t D, class T>
Box<D, double> image_of(const Box<D, T>& box, const std::array<double, D>& offset, const Options& options) {
  Box<D, double> image;
  for (std::size_t d = 0; d < D; ++d) {
    image.min[d] = reference::lower(box, d, options) + offset[d];
    image.max[d] = reference::upper(box, d, options) + offset[d];
  }
  return image;
}

template <std::size_t D, class T>
Sphere<D, double> image_of(const Sphere<D, T>& sphere, const std::array<double, D>& offset,
                           const Options& options) {
  Sphere<D, double> image{{}, double{sphere.radius} + options.margin};
  for (std::size_t d = 0; d < D; ++d) image.center[d] = double{sphere.center[d]} + offset[d];
  return image;
}

template <class A, class B, std::size_t D>
bool overlap_when_moved(const A& a, const B& b, const std::array<double, D>& offset, const Options& options) {
  auto x = image_of(a, {}, options);
  auto y = image_of(b, {}, options);
  if constexpr (requires { x.center = y.center; }) {  // two spheres are subtracted first
    for (std::size_t d = 0; d < D; ++d) y.center[d] -= x.center[d];
    x.center = {};
  }
  return reference::overlap(x, image_of(y, offset, {}), {.touching = options.touching});
}

}  // namespace abut::testing
