#include "io/table/geometry.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "io/table/column_names.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

class Matcher {
public:
  Matcher(const ColumnNames& names, std::size_t dimensions) : names_(names) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      const std::optional<Meaning> meaning = meaning_of(names[column]);
      if (meaning && (meaning->axis != 2 || dimensions != 2)) known_.push_back({*meaning, column});
    }
    const bool has_size = has({size}, 0) && has({size}, 1);
    const bool is_imagej = has_size && has({box_corner}, 0) && has({box_corner}, 1);
    const Part compass_part = has({low}, 0) || has({low}, 1) ? high : vague_position;
    const bool is_clear = has({low, corner_1, position, center}, 0);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      rename({compass}, compass_part, axis);
      rename({vague_position}, is_clear ? nothing : position, axis);
      rename({list, has_size ? list : unused}, nothing, axis);
      if (is_imagej) rename({position, center}, unused, axis);  // they are then the centroid
      rename({box_corner}, is_imagej ? low : nothing, axis);
      settle_sides(axis);
    }
  }

  Geometry match() {
    const bool has_edge = has({low, high}, 0) || has({low, high}, 1);
    const bool has_corners = is_bounded(0) && is_bounded(1);
    const bool has_radius = has({radius, diameter}, 0);
    const bool in_degrees =
        std::ranges::any_of(known_, [](const Known& k) { return k.in_degrees && k.part < list; });
    // Things have a height, and circles and places a width, but beside x and y that suggests a lost column.
    const bool has_sizes =
        has({size, half_size}, 0) && (has({size, half_size}, 1) || !(has_radius || in_degrees));

    if (has_radius && is_placed(0) && is_placed(1) && (has_corners || has_sizes))
      throw std::invalid_argument("the columns describe both a box and a radius");
    // Corners say all there is to say, so beside them a lone z is just an attribute.
    const bool is_box = has_edge || has_sizes;
    if ((is_box && has({low, high}, 2)) || (!has_corners && is_placed(2))) geometry_.dimensions = 3;
    for (std::size_t axis = 0; axis < geometry_.dimensions; ++axis)
      geometry_.axes[axis] =
          is_box ? take_interval(axis) : Axis{Form::point, take({position, center}, axis).column};
    if (has_radius && !is_box) {
      geometry_.radius_is_diameter = !has({radius}, 0);
      geometry_.radius = take({geometry_.radius_is_diameter ? diameter : radius}, 0).column;
    }

    std::ranges::sort(geometry_.columns);
    for (const Known& known : known_)
      if (known.part != nothing && !std::ranges::binary_search(geometry_.columns, known.column))
        geometry_.left_out.push_back(known.column);
    return geometry_;
  }

private:
  using enum Part;
  using Form = Geometry::Form;
  using Axis = Geometry::Axis;
  using Parts = std::initializer_list<Part>;

  struct Known : Meaning {
    std::size_t column;

    [[nodiscard]] bool is(Parts parts, std::size_t on) const {
      return axis == on && std::ranges::count(parts, part) != 0;
    }
  };

  [[nodiscard]] bool has(Parts parts, std::size_t axis) const {
    return std::ranges::any_of(known_, [&](const Known& known) { return known.is(parts, axis); });
  }
  [[nodiscard]] bool is_bounded(std::size_t axis) const { return has({low}, axis) && has({high}, axis); }
  [[nodiscard]] bool is_placed(std::size_t axis) const { return has({position, center}, axis); }

  void rename(Parts from, Part to, std::size_t axis) {
    for (Known& known : known_)
      if (known.is(from, axis)) known.part = to;
  }

  /// Turns the names whose meaning depends on their company into `low` and `high`.
  void settle_sides(std::size_t axis) {
    rename({corner_1}, has({corner_0}, axis) ? high : low, axis);
    rename({corner_0}, low, axis);

    if (has({side}, axis) && has({far_side}, axis)) {
      runs_either_way_[axis] = true;
      rename({side}, low, axis);
      rename({far_side}, high, axis);
    } else if (axis == 1 && has({side, far_side}, axis) && !is_bounded(axis) && !is_placed(axis)) {
      geometry_.assumption =
          has({side}, axis)
              ? "y is taken to run down from top, as in an image; if it runs up, name that column ymax"
              : "y is taken to run up from bottom; if it runs down, name that column ymax";
      rename({side, far_side}, low, axis);
    }
  }

  /// The one column on `axis` that is any of `parts`, which is then in use.
  const Known& take(Parts parts, std::size_t axis) {
    const auto suits = [&](const Known& known) { return known.is(parts, axis); };
    const auto found = std::ranges::find_if(known_, suits);
    if (found == known_.end())
      throw std::invalid_argument(fmt::format("no column gives the position along {}", "xyz"[axis]));
    if (const auto rival = std::find_if(found + 1, known_.end(), suits); rival != known_.end())
      throw std::invalid_argument(fmt::format("columns {} ({}) and {} ({}) compete for one value",
                                              found->column + 1, in_quotes(names_[found->column]),
                                              rival->column + 1, in_quotes(names_[rival->column])));
    geometry_.columns.push_back(found->column);
    geometry_.in_degrees |= found->in_degrees;
    return *found;
  }

  Axis take_interval(std::size_t axis) {
    if (is_bounded(axis))
      return {runs_either_way_[axis] ? Form::sides : Form::corners, take({low}, axis).column,
              take({high}, axis).column};

    const Known& anchor = take({low, high, position, center}, axis);
    const bool is_edge = anchor.is({low, high}, axis);
    if (!has({size, is_edge ? size : half_size}, axis)) {
      constexpr std::array sizes = {"width", "height", "depth"};
      const std::string opposite = fmt::format("{}{} or ", "xyz"[axis], anchor.part == low ? "max" : "min");
      throw std::invalid_argument(fmt::format("column {} has no {}{} to go with it{}",
                                              in_quotes(names_[anchor.column]), is_edge ? opposite : "",
                                              sizes[axis], axis == 2 ? " (--dim 2 ignores z)" : ""));
    }
    const Known& extent = take({size, is_edge ? size : half_size}, axis);
    if (extent.part == half_size) return {Form::sized, anchor.column, extent.column, 1, 1};
    const double below = anchor.part == center ? 0.5 : anchor.part == high ? 1 : 0;
    return {Form::sized, anchor.column, extent.column, below, 1 - below};
  }

  const ColumnNames& names_;
  std::vector<Known> known_;
  std::array<bool, 3> runs_either_way_{};
  Geometry geometry_;
};

}  // namespace

Geometry match_geometry(const ColumnNames& names, std::size_t dimensions) {
  Geometry geometry;
  try {
    geometry = Matcher(names, dimensions).match();
    if (dimensions > geometry.dimensions) geometry.fault = "there are no columns for z, which --dim 3 needs";
  } catch (const std::invalid_argument& error) {
    geometry.fault = error.what();
  }
  return geometry;
}

}  // namespace abut::io
