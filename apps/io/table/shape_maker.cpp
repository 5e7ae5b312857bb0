#include "io/table/shape_maker.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "io/text.hpp"

namespace abut::io {

ShapeMaker::Interval ShapeMaker::derive_interval(std::span<const double> values, std::size_t d) {
  const Geometry::Axis& axis = layout_.geometry.axes[d];
  const double anchor = values[axis.first];
  if (axis.form == Geometry::Form::point) return {anchor, anchor};
  if (axis.form == Geometry::Form::sides) return order_sides(values, d);

  const double size = values[axis.second];
  if (size < 0) input_.fail(describe(values, axis.second) + " is negative");
  if (axis.form == Geometry::Form::low_and_size) return {anchor, anchor + size};
  if (axis.form == Geometry::Form::high_and_size) return {anchor - size, anchor};
  const double half = axis.form == Geometry::Form::center_and_half ? size : size / 2;
  return {anchor - half, anchor + half};
}

/// Images have top below bottom and maps above it, but one file must keep to one way.
ShapeMaker::Interval ShapeMaker::order_sides(std::span<const double> values, std::size_t d) {
  const Geometry::Axis& axis = layout_.geometry.axes[d];
  const double first = values[axis.first], second = values[axis.second];
  Direction& direction = directions_[d];
  if (first != second && direction.line == 0) direction = {input_.line(), first < second};
  if (first != second && direction.first_is_low != (first < second))
    input_.fail(fmt::format("{} is {} than {}, but on line {} it is the other way round",
                            describe(values, axis.first), first < second ? "less" : "greater",
                            describe(values, axis.second), direction.line));
  return {std::min(first, second), std::max(first, second)};
}

void ShapeMaker::reject_box(std::span<const double> values) const {
  const Geometry& geometry = layout_.geometry;
  for (const Geometry::Axis& axis : std::span(geometry.axes).first(geometry.dimensions))
    if (axis.form == Geometry::Form::corners && values[axis.first] > values[axis.second])
      input_.fail(
          fmt::format("{} is greater than {}", describe(values, axis.first), describe(values, axis.second)));

  std::string infinite;
  for (const std::size_t column : geometry.columns)
    if (std::isinf(values[column])) infinite += describe(values, column) + ", ";
  input_.fail(
      fmt::format("with {}the box has no place: only a min may be -inf, and only a max inf", infinite));
}

void ShapeMaker::reject_sphere(std::span<const double> values) const {
  const Geometry& geometry = layout_.geometry;
  if (values[geometry.radius] < 0) input_.fail(describe(values, geometry.radius) + " is negative");
  const std::size_t largest =
      std::ranges::max(geometry.columns, {}, [&](std::size_t column) { return std::abs(values[column]); });
  input_.fail(describe(values, largest) + " is beyond 1e150, the limit for a circle or a sphere");
}

std::string ShapeMaker::describe(std::span<const double> values, std::size_t column) const {
  return fmt::format("{} ({})", printable(layout_.names[column], 60), values[column]);
}

}  // namespace abut::io
