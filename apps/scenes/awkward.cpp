#include "scenes/awkward.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

#include "scenes/random.hpp"

namespace abut::scenes {
namespace {

/// The smallest lattice width that holds `count` sites.
std::size_t lattice_width(std::size_t count, std::size_t dimensions) {
  if (dimensions == 1) return std::max<std::size_t>(count, 1);
  std::size_t width = 1;
  while (std::pow(static_cast<double>(width), static_cast<double>(dimensions)) < static_cast<double>(count))
    ++width;
  return width;
}

/// Every box starts as one of a uniform scene; a layout is a member function that then moves it.
template <std::size_t D>
class Layouts {
public:
  explicit Layouts(std::size_t n) : n_(n) {}

  std::vector<Box<D>> make(std::string_view name) {
    constexpr std::array layouts = {
        &Layouts::row_x,    &Layouts::cross, &Layouts::outlier,   &Layouts::ground,  &Layouts::world_box,
        &Layouts::planks,   &Layouts::tiles, &Layouts::points,    &Layouts::fractal, &Layouts::frames,
        &Layouts::diagonal, &Layouts::shell, &Layouts::two_sizes, &Layouts::sheets,  &Layouts::rods};
    static_assert(layouts.size() == awkward_names.size());
    const auto which =
        static_cast<std::size_t>(std::ranges::find(awkward_names, name) - awkward_names.begin());
    if (which == layouts.size()) throw std::invalid_argument("unknown layout: " + std::string(name));

    std::vector<Box<D>> boxes(n_);
    for (std::size_t i = 0; i < n_; ++i) {
      start(i);
      (this->*layouts[which])(i);
      for (std::size_t d = 0; d < D; ++d) {
        boxes[i].min[d] = static_cast<float>(centre_[d] - half_[d]);
        boxes[i].max[d] = static_cast<float>(centre_[d] + half_[d]);
      }
      if (std::isinf(boxes[i].max[1])) boxes[i].max[1] = 0.5F;  // the top of the ground
    }
    if (name != "tiles")  // there, the order is the point
      for (std::size_t i = n_; i > 1; --i) std::swap(boxes[i - 1], boxes[random_.below(i)]);
    return boxes;
  }

private:
  /// The side of a cube in which `count` unit boxes make about two pairs each.
  static double side(std::size_t count) {
    return std::pow(static_cast<double>(count) * (D == 3 ? 2 : 1), 1.0 / D);
  }

  /// Takes the next lattice coordinate off `site`.
  static double digit(std::size_t& site, std::size_t width) {
    return static_cast<double>(std::exchange(site, site / width) % width);
  }

  void start(std::size_t i) {
    axis_ = i % D;
    for (std::size_t d = 0; d < D; ++d) {
      unit_[d] = random_.unit();
      centre_[d] = unit_[d] * room_;
      half_[d] = 0.25 + random_.unit() / 2;
    }
  }

  /// A side-scroller, a conveyor, intervals on a time line.
  void row_x(std::size_t /*i*/) {
    centre_.fill(0);
    centre_[0] = unit_[0] * count_;
  }

  /// Traffic on crossing roads, pipe runs: no one sweep axis suits.
  void cross(std::size_t /*i*/) {
    centre_.fill(0);
    centre_[axis_] = (unit_[axis_] - 0.5) * count_ / D;
  }

  /// A body that fell for ever, and one parked at a "nowhere" value.
  void outlier(std::size_t i) {
    if (i == n_ / 3) centre_[1] = -1e12;
    if (i == n_ / 2) centre_.fill(1e30);
  }

  /// A physics engine's infinite ground plane.
  void ground(std::size_t i) {
    if (i == 0) half_.fill(std::numeric_limits<double>::infinity());
  }

  /// A gravity or sound volume over eight distant towns.
  void world_box(std::size_t i) {
    Random town(100 + i % 8);
    for (std::size_t d = 0; d < D; ++d) centre_[d] = town.between(-1e5, 1e5) + unit_[d] * side(n_ / 8);
    if (i == 0) centre_.fill(0), half_.fill(1e7);
  }

  /// Chip wiring, a timber yard: a stack for each axis, and 1 in 7 a via or a nail.
  void planks(std::size_t i) {
    const auto length = static_cast<double>(stack_width_);
    std::size_t site = i / D;
    for (std::size_t d = 0; d < D; ++d) {
      centre_[d] = d == axis_ ? length / 2 : digit(site, stack_width_);
      half_[d] = d == axis_ ? length / 2 : 0.4;
    }
    if (i % 7 == 6) centre_[axis_] = unit_[axis_] * length, half_.fill(0.7);
    centre_[0] += static_cast<double>(axis_) * (length + 4);
  }

  /// A tile map or voxel chunk, in scan order: edges touch exactly.
  void tiles(std::size_t i) {
    for (double& x : centre_) x = digit(i, width_) + 0.5;
    half_.fill(0.5);
  }

  /// Geocoded addresses, vertices to weld: no size, and about four to a site.
  void points(std::size_t /*i*/) {
    for (std::size_t d = 0; d < D; ++d) centre_[d] = std::floor(unit_[d] * side(n_ / (D == 2 ? 4 : 8)));
    half_.fill(0);
  }

  /// Adaptive meshes, level of detail: alike over 40 octaves.
  void fractal(std::size_t /*i*/) {
    const double radius = std::exp2(40 * random_.unit() - 20);
    for (std::size_t d = 0; d < D; ++d) {
      centre_[d] = (2 * unit_[d] - 1) * radius;
      half_[d] *= 2 * radius / side(n_ / 40 + 1);
    }
    centre_[axis_] = std::copysign(radius, centre_[axis_]);
  }

  /// Nested walls, guard rings, coil windings: long on every axis, seldom touching.
  void frames(std::size_t i) {
    const std::size_t ring = i / (2 * D) + 1;
    const auto radius = static_cast<double>(ring);
    centre_.fill(0), half_.fill(radius + 0.25);
    centre_[axis_] = i / D % 2 == 0 ? radius : -radius, half_[axis_] = 0.25;
  }

  /// A staircase, a GPS track: each axis alone looks evenly filled.
  void diagonal(std::size_t /*i*/) { centre_.fill(unit_[0] * count_); }

  /// The faces of a mesh: a ring or a hollow ball.
  void shell(std::size_t /*i*/) {
    double squared = 0;
    for (double& x : centre_) x = random_.bell(), squared += x * x;
    const double radius = D == 2 ? count_ / 8 : std::sqrt(count_ / 10);
    for (double& x : centre_) x *= radius / std::sqrt(squared);
  }

  /// Dust among boulders a thousand times its size, most of it in one cloud.
  void two_sizes(std::size_t i) {
    if (i % 4 == 0) return;
    for (std::size_t d = 0; d < D; ++d) centre_[d] = room_ / 2 + centre_[d] / 1000, half_[d] /= 1000;
  }

  /// The floors of a tower, each as wide as the world, with things on them.
  void sheets(std::size_t i) {
    centre_[1] = unit_[1] * count_ / 2;
    if (i % 4 != 0) return;
    for (std::size_t d = 0; d < D; ++d)
      if (d != 1) centre_[d] = half_[d] = room_ / 2;
  }

  /// Scaffolding, woven fibres: rods along every axis that pass between each other. In 2D they would all
  /// cross, so there they lie side by side.
  void rods(std::size_t i) {
    const std::size_t along = D == 2 ? 0 : axis_;
    const double length = 4 * static_cast<double>(stack_width_);
    std::size_t site = i / D;
    for (std::size_t d = 0; d < D; ++d) {
      centre_[d] = d == along ? length / 2 : 4 * digit(site, stack_width_) + static_cast<double>(axis_);
      half_[d] = d == along ? length / 2 : 0.4;
    }
  }

  std::size_t n_;
  double count_ = static_cast<double>(n_), room_ = side(n_);
  std::size_t width_ = lattice_width(n_, D), stack_width_ = lattice_width(n_ / D + 1, D - 1);
  Random random_{1};

  // The box being made.
  std::size_t axis_ = 0;
  std::array<double, D> unit_{}, centre_{}, half_{};
};

}  // namespace

template <std::size_t D>
std::vector<Box<D>> make_awkward(std::string_view name, std::size_t n) {
  return Layouts<D>(n).make(name);
}

template std::vector<Box<2>> make_awkward(std::string_view, std::size_t);
template std::vector<Box<3>> make_awkward(std::string_view, std::size_t);

}  // namespace abut::scenes
