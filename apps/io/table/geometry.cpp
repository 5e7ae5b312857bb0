#include "io/table/geometry.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "io/table/column_names.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

using Form = Geometry::Form;
using Axis = Geometry::Axis;

constexpr std::string_view axis_names = "xyz";

class Matcher {
public:
  Matcher(const std::vector<std::string>& names, std::size_t dimensions)
      : names_(names), wanted_dimensions_(dimensions) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      const std::optional<Meaning> meaning = meaning_of(names[column]);
      if (meaning && (meaning->axis != 2 || dimensions != 2)) known_.push_back({column, *meaning});
    }
    for (std::size_t axis = 0; axis < 3; ++axis) settle_sides(axis);
  }

  Geometry match() {
    const bool has_edge = has(Part::low, 0) || has(Part::high, 0) || has(Part::low, 1) || has(Part::high, 1);
    const bool has_corners = is_bounded(0) && is_bounded(1);
    const bool has_radius = has(Part::radius, 0) || has(Part::diameter, 0);
    // One size alone is an attribute of a circle or a place, but beside x and y it suggests a lost column.
    const bool has_sizes =
        has_radius || in_degrees() ? has_size(0) && has_size(1) : has_size(0) || has_size(1);

    if (has_radius && is_placed(0) && is_placed(1) && (has_corners || has_sizes))
      throw ColumnError("the columns describe both a box and a radius");
    if (has_edge || has_sizes)
      match_boxes(has_corners);
    else
      match_centers(has_radius);
    if (wanted_dimensions_ == 3 && geometry_.dimensions != 3)
      throw ColumnError("there are no columns for z, which --dim 3 needs");

    std::ranges::sort(geometry_.columns);
    note_unused();
    return geometry_;
  }

private:
  struct Known {
    std::size_t column;
    Meaning meaning;
  };

  [[nodiscard]] bool has(Part part, std::size_t axis) const {
    return std::ranges::any_of(
        known_, [&](const Known& k) { return k.meaning.part == part && k.meaning.axis == axis; });
  }
  [[nodiscard]] bool in_degrees() const {
    return std::ranges::any_of(known_, [](const Known& known) { return known.meaning.in_degrees; });
  }
  [[nodiscard]] bool is_bounded(std::size_t axis) const {
    return has(Part::low, axis) && has(Part::high, axis);
  }
  [[nodiscard]] bool is_placed(std::size_t axis) const {
    return has(Part::position, axis) || has(Part::center, axis);
  }
  [[nodiscard]] bool has_size(std::size_t axis) const {
    return has(Part::size, axis) || has(Part::half_size, axis);
  }

  void rename(Part from, Part to, std::size_t axis) {
    for (Known& known : known_)
      if (known.meaning.part == from && known.meaning.axis == axis) known.meaning.part = to;
  }

  /// Turns the names whose meaning depends on their company into `low` and `high`.
  void settle_sides(std::size_t axis) {
    rename(Part::corner_1, has(Part::corner_0, axis) ? Part::high : Part::low, axis);
    rename(Part::corner_0, Part::low, axis);

    const bool has_side = has(Part::side, axis), has_far_side = has(Part::far_side, axis);
    if (has_side && has_far_side) {
      runs_either_way_[axis] = true;
      rename(Part::side, Part::low, axis);
      rename(Part::far_side, Part::high, axis);
    } else if (axis == 1 && (has_side || has_far_side) && !is_bounded(axis) && !is_placed(axis)) {
      rename(has_side ? Part::side : Part::far_side, Part::low, axis);
      geometry_.notes.emplace_back(
          has_side ? "y is taken to run down from top, as in an image; if it runs up, name that column ymax"
                   : "y is taken to run up from bottom; if it runs down, name that column ymax");
    }
  }

  /// The one column on `axis` that is any of `parts`, which is then in use.
  const Known* take(std::initializer_list<Part> parts, std::size_t axis) {
    const Known* found = nullptr;
    for (const Known& known : known_) {
      if (known.meaning.axis != axis || std::ranges::find(parts, known.meaning.part) == parts.end()) continue;
      if (found)
        throw ColumnError(fmt::format("columns {} ({}) and {} ({}) compete for one value", found->column + 1,
                                      in_quotes(names_[found->column]), known.column + 1,
                                      in_quotes(names_[known.column])));
      found = &known;
    }
    if (!found) throw ColumnError(fmt::format("no column gives the position along {}", axis_names[axis]));
    geometry_.columns.push_back(found->column);
    return found;
  }

  Axis take_interval(std::size_t axis) {
    if (is_bounded(axis))
      return {runs_either_way_[axis] ? Form::sides : Form::corners, take({Part::low}, axis)->column,
              take({Part::high}, axis)->column};

    const Known* const anchor = take({Part::low, Part::high, Part::position, Part::center}, axis);
    const Part part = anchor->meaning.part;
    const bool is_edge = part == Part::low || part == Part::high;
    if (is_edge ? !has(Part::size, axis) : !has_size(axis)) {
      constexpr std::array sizes = {"width", "height", "depth"};
      const std::string opposite =
          fmt::format("{}{} or ", axis_names[axis], part == Part::low ? "max" : "min");
      throw ColumnError(fmt::format("column {} has no {}{} to go with it{}",
                                    in_quotes(names_[anchor->column]), is_edge ? opposite : "", sizes[axis],
                                    axis == 2 ? " (--dim 2 ignores z)" : ""));
    }
    const Known* const size = is_edge ? take({Part::size}, axis) : take({Part::size, Part::half_size}, axis);
    const Form form = size->meaning.part == Part::half_size ? Form::center_and_half
                      : part == Part::center                ? Form::center_and_size
                      : part == Part::high                  ? Form::high_and_size
                                                            : Form::low_and_size;
    return {form, anchor->column, size->column};
  }

  /// Corners say all there is to say, so beside them a lone z is just an attribute.
  void match_boxes(bool has_corners) {
    if (has(Part::low, 2) || has(Part::high, 2) || (!has_corners && is_placed(2))) geometry_.dimensions = 3;
    for (std::size_t axis = 0; axis < geometry_.dimensions; ++axis)
      geometry_.axes[axis] = take_interval(axis);
  }

  void match_centers(bool has_radius) {
    if (is_placed(2)) geometry_.dimensions = 3;
    for (std::size_t axis = 0; axis < geometry_.dimensions; ++axis)
      geometry_.axes[axis] = {Form::point, take({Part::position, Part::center}, axis)->column};
    if (!has_radius) return;

    const Known* const radius = take({has(Part::radius, 0) ? Part::radius : Part::diameter}, 0);
    geometry_.radius = radius->column;
    geometry_.radius_is_diameter = radius->meaning.part == Part::diameter;
    if (in_degrees())
      geometry_.notes.emplace_back("the radius is taken to be in degrees, as the centres are");
  }

  void note_unused() {
    std::vector<std::string> used, unused;
    for (const Known& known : known_)
      (std::ranges::binary_search(geometry_.columns, known.column) ? used : unused)
          .push_back(names_[known.column]);
    if (!unused.empty())
      geometry_.notes.push_back(
          fmt::format("the shapes are read from {}, without {}; --columns chooses others", in_quotes(used),
                      in_quotes(unused)));
  }

  const std::vector<std::string>& names_;
  std::size_t wanted_dimensions_;
  std::vector<Known> known_;
  std::array<bool, 3> runs_either_way_{};
  Geometry geometry_;
};

}  // namespace

Geometry match_geometry(const std::vector<std::string>& names, std::size_t dimensions) {
  return Matcher(names, dimensions).match();
}

std::optional<std::string> fault_in_columns(const std::vector<std::string>& names) {
  try {
    match_geometry(names, 2);
    return std::nullopt;
  } catch (const ColumnError& error) {
    return error.what();
  }
}

}  // namespace abut::io
