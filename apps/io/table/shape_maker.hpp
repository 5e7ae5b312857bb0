#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "io/numbers.hpp"
#include "io/table/layout.hpp"
#include "io/text.hpp"

namespace abut::io {

/// Makes a shape of the numbers in `values`, by column. A bad one throws ReadError, in the table's own terms.
class ShapeMaker {
public:
  /// With `wraps`, x is a longitude, and a box may cross 180 degrees.
  ShapeMaker(const Input& input, const Layout& layout, std::span<const double> values, bool wraps,
             std::optional<Edges> edges)
      : input_(input),
        names_(layout.names),
        geometry_(layout.geometry),
        values_(values),
        wraps_(wraps),
        edges_(edges) {}

  template <std::size_t D>
  [[gnu::always_inline]] void make(Box<D, double>& box) {
    bool is_placed = true;
    for (std::size_t d = 0; d < D; ++d) {
      const Geometry::Axis& axis = geometry_.axes[d];
      const double first = values_[axis.first];
      const double second = axis.form == Geometry::Form::point ? first : values_[axis.second];
      box.min[d] = first;
      box.max[d] = second;
      if (axis.form == Geometry::Form::sized) {
        if (second < 0) input_.fail(describe(axis.second) + " is negative");
        if (axis.below != 0) box.min[d] = decimal_sum(first, -axis.below * second);
        box.max[d] = axis.above != 0 ? decimal_sum(first, axis.above * second) : first;
      } else if (axis.form == Geometry::Form::sides && first != second) {
        check_direction(d, first < second);
        if (first > second) std::swap(box.min[d], box.max[d]);
      } else if (first > second || axis.form == Geometry::Form::ends) {
        std::tie(box.min[d], box.max[d]) = turn_round(d, first, second);
      }
      is_placed &= box.min[d] < HUGE_VAL && box.max[d] > -HUGE_VAL;
    }
    if (is_placed) return;
    std::string infinite;
    for (const std::size_t column : geometry_.columns)
      if (std::isinf(values_[column])) infinite += describe(column) + ", ";
    input_.fail("with " + infinite + "the box has no place: only a min may be -inf, and only a max inf");
  }

  template <std::size_t D>
  void make(Sphere<D, double>& sphere) const {
    for (std::size_t d = 0; d < D; ++d) sphere.center[d] = values_[geometry_.axes[d].first];
    sphere.radius = values_[geometry_.radius] * (geometry_.radius_is_diameter ? 0.5 : 1);
    if (valid(sphere)) return;
    if (sphere.radius < 0) input_.fail(describe(geometry_.radius) + " is negative");
    const auto magnitude = [&](std::size_t column) { return std::abs(values_[column]); };
    input_.fail(describe(std::ranges::max(geometry_.columns, {}, magnitude)) +
                " is beyond 1e150, the limit for a circle or a sphere");
  }

  [[nodiscard]] bool has_crossed() const { return has_crossed_; }

private:
  /// The min and max for the ends of a segment, or for corners that are the wrong way round.
  std::pair<double, double> turn_round(std::size_t d, double first, double second) {
    const Geometry::Axis& axis = geometry_.axes[d];
    const bool are_ends = axis.form == Geometry::Form::ends;
    const double low = std::min(first, second), high = std::max(first, second);
    if (d == 0 && wraps_ && high - low > half_turn && high - low < full_turn &&
        std::max(-low, high) <= full_turn) {
      // A western side that is east of the eastern one is how maps write a box across 180 degrees.
      if (are_ends && !edges_) input_.fail(needs_edges(first, second));
      if (!are_ends || edges_ == Edges::shortest) {
        has_crossed_ = true;
        return {high, decimal_sum(low, full_turn)};
      }
    }
    if (!are_ends)
      input_.fail(describe(axis.first) + " is greater than " + describe(axis.second) +
                  (d == 0 && wraps_ ? "; if the box crosses 180 degrees, add 360 to its eastern side" : "") +
                  "; if these are the ends of a segment, say so with --columns, as in xstart=x1,xend=x2");
    return {low, high};
  }

  /// Images have top below bottom and maps above it, but one file must keep to one way.
  void check_direction(std::size_t d, bool ascends) {
    if (lines_by_direction_[d][ascends] == 0) lines_by_direction_[d][ascends] = input_.line();
    if (const std::size_t other = lines_by_direction_[d][!ascends])
      input_.fail(fmt::format("{} is {} than {}, but on line {} it is the other way round",
                              describe(geometry_.axes[d].first), ascends ? "less" : "greater",
                              describe(geometry_.axes[d].second), other));
  }

  [[nodiscard]] std::string describe(std::size_t column) const {
    return fmt::format("{} ({})", printable(names_[column], 60), values_[column]);
  }

  const Input& input_;
  const columns::Names& names_;
  const Geometry& geometry_;
  std::span<const double> values_;
  bool wraps_, has_crossed_ = false;
  std::optional<Edges> edges_;
  std::array<std::array<std::size_t, 2>, 3> lines_by_direction_{};  // the first that shows each, by axis
};

}  // namespace abut::io
