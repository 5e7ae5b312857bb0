#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>

#include <abut/shapes.hpp>

#include "io/input.hpp"
#include "io/table/layout.hpp"

namespace abut::io {

/// Makes a shape of a row's numbers, which are indexed by column. A bad one throws ReadError, in the
/// table's own terms.
class ShapeMaker {
public:
  ShapeMaker(const Input& input, const Layout& layout) : input_(input), layout_(layout) {}

  template <std::size_t D>
  void make(std::span<const double> values, Box<D, double>& box) {
    for (std::size_t d = 0; d < D; ++d) {
      const Geometry::Axis& axis = layout_.geometry.axes[d];
      const Interval interval = axis.form == Geometry::Form::corners
                                    ? Interval{values[axis.first], values[axis.second]}
                                    : derive_interval(values, d);
      box.min[d] = interval.low;
      box.max[d] = interval.high;
    }
    if (!valid(box)) reject_box(values);
  }

  template <std::size_t D>
  void make(std::span<const double> values, Sphere<D, double>& sphere) const {
    const Geometry& geometry = layout_.geometry;
    for (std::size_t d = 0; d < D; ++d) sphere.center[d] = values[geometry.axes[d].first];
    sphere.radius = values[geometry.radius] * (geometry.radius_is_diameter ? 0.5 : 1);
    if (!valid(sphere)) reject_sphere(values);
  }

private:
  struct Interval {
    double low, high;
  };

  /// Which way an axis given as top and bottom runs, from the first row that shows it.
  struct Direction {
    std::size_t line = 0;
    bool first_is_low = true;
  };

  Interval derive_interval(std::span<const double> values, std::size_t d);
  Interval order_sides(std::span<const double> values, std::size_t d);
  [[noreturn]] void reject_box(std::span<const double> values) const;
  [[noreturn]] void reject_sphere(std::span<const double> values) const;
  [[nodiscard]] std::string describe(std::span<const double> values, std::size_t column) const;

  const Input& input_;
  const Layout& layout_;
  std::array<Direction, 3> directions_{};
};

}  // namespace abut::io
