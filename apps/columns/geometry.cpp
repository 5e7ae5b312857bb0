// Which columns make the shapes. Names whose meaning depends on their company are settled first; then each
// axis takes one column for a point, or two for a box. Where the names allow two readings, none is chosen.
#include <algorithm>
#include <utility>

#include "columns/ascii.hpp"
#include "columns/columns.hpp"

namespace abut::columns {
namespace {

class Matcher {
public:
  Matcher(std::span<const std::string> names, std::size_t dimensions, Expect expect)
      : names_(names), dimensions_(dimensions), expect_(expect) {
    const std::vector<Meaning> meanings = meanings_of(names);
    for (std::size_t column = 0; column < names.size(); ++column)
      if (meanings[column].part != nothing) known_.push_back({meanings[column], column});
  }

  Geometry match() {
    settle_names();
    const bool has_corners = is_bounded(0) && is_bounded(1);
    const bool has_radius = has({radius, diameter}, 0);
    const bool in_degrees = std::ranges::any_of(known_, [](const Known& known) {
      return known.in_degrees && known.part != nothing && known.part != delta;
    });
    // Things have a height, and circles and places a width, but beside x and y that suggests a lost column.
    const bool width_may_be_alone = has_radius || in_degrees || expect_ >= Expect::centers;
    const bool has_sizes = is_sized(0) && (is_sized(1) || !width_may_be_alone);
    const bool is_box = has({low, high}, 0) || has({low, high}, 1) || has_sizes;
    // Only a min and a max are surely the bounds of the whole shape, whatever else is said of it.
    const bool has_bounds = is_imagej_ || (has_corners && !has_vague_corners_);

    if (has_radius && is_box && (!has_bounds || (is_placed(0) && is_placed(1))))
      refuse("the columns describe both a box and a radius");
    if (has({corner_3}, 0) && has({corner_3}, 1))
      refuse("columns such as " + quoted(find({corner_3}, 0)) +
             " give the corners of a polygon, not of a box");
    if (has_sizes && !has_corners && !is_imagej_) check_named_sizes();
    if (dimensions_ != 2 && uses_z(is_box, has_corners)) geometry_.dimensions = 3;
    for (std::size_t axis = 0; axis < geometry_.dimensions; ++axis)
      geometry_.axes[axis] =
          is_box ? take_interval(axis) : Axis{Form::point, take({position, center}, axis).column};
    if (dimensions_ > geometry_.dimensions) refuse("there are no columns for z");

    if (!is_box) take_radius(in_degrees);
    list_other_columns(is_box && !has_bounds);
    return std::move(geometry_);
  }

private:
  using enum Part;
  using Form = Geometry::Form;
  using Axis = Geometry::Axis;
  using Parts = std::initializer_list<Part>;

  struct Known : Meaning {
    std::size_t column = no_column;

    [[nodiscard]] bool is(Parts parts, std::size_t on) const {
      return axis == on && std::ranges::count(parts, part) != 0;
    }
  };

  /// The first such column from `from` on. Its `column` is no_column if there is none.
  [[nodiscard]] Known find(Parts parts, std::size_t axis, std::size_t from = 0) const {
    for (const Known& known : known_)
      if (known.column >= from && known.is(parts, axis)) return known;
    return {};
  }
  [[nodiscard]] bool has(Parts parts, std::size_t axis) const {
    return find(parts, axis).column != no_column;
  }
  [[nodiscard]] bool is_bounded(std::size_t axis) const { return has({low}, axis) && has({high}, axis); }
  [[nodiscard]] bool is_placed(std::size_t axis) const { return has({position, center}, axis); }
  [[nodiscard]] bool is_sized(std::size_t axis) const { return has({size, named_size, half_size}, axis); }

  [[nodiscard]] std::string quoted(const Known& known) const {
    std::string name = known.column == no_column ? "" : names_[known.column];
    std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, ' ');
    return '"' + name + '"';
  }

  /// Beside a point, d may be a diameter, dx a box's size and rx an ellipse's. A place has none.
  [[nodiscard]] bool may_be_size(const Known& known, bool in_degrees) const {
    const std::string& name = names_[known.column];
    if (in_degrees) return known.part == vague_radius && !ascii::is_one_of(name, {"size", "extent", "major"});
    return known.part == vague_radius || known.part == length || ascii::is_one_of(name, {"d", "dx", "rx"});
  }

  /// The first fault is the one that is told.
  void refuse(std::string fault) {
    if (geometry_.fault.empty()) geometry_.fault = std::move(fault);
  }

  void rename(Parts from, Part to, std::size_t axis) {
    for (Known& known : known_)
      if (known.is(from, axis)) known.part = to;
  }

  void settle_names() {
    is_imagej_ = is_sized(0) && is_sized(1) && has({box_corner}, 0) && has({box_corner}, 1);
    has_vague_corners_ = has({corner_1, corner_2, end}, 0);
    const Part compass_part = has({low}, 0) || has({low}, 1) ? high : vague_position;
    const bool is_clear = has({low, start, corner_1, position, center}, 0);
    const bool takes_deltas = expect_ == Expect::deltas && has({delta}, 0);
    if (expect_ == Expect::boxes) rename({radius, diameter}, nothing, 0);
    if (takes_deltas) std::erase_if(known_, [](const Known& known) { return known.part != delta; });
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (takes_deltas) rename({delta}, position, axis);
      rename({compass}, compass_part, axis);
      rename({vague_position}, is_clear ? nothing : position, axis);
      if (is_imagej_) rename({position, center}, vague_position, axis);  // they are then the centroid
      rename({box_corner}, is_imagej_ ? low : nothing, axis);
      settle_sides(axis);
    }
  }

  /// Turns each way of naming the two sides of an axis into `low` and `high`.
  void settle_sides(std::size_t axis) {
    rename({corner_1}, has({corner_0}, axis) ? high : low, axis);
    rename({corner_0}, low, axis);
    if (has({end}, axis) && !has({low}, axis)) forms_[axis] = Form::ends;
    rename({start}, low, axis);
    rename({corner_2, end}, high, axis);

    if (has({side}, axis) && has({far_side}, axis)) {
      forms_[axis] = Form::sides;
      rename({side}, low, axis);
      rename({far_side}, high, axis);
    } else if (axis == 1 && !is_bounded(axis) && !is_placed(axis)) {
      rename({side, far_side}, low, axis);  // an image is measured from its top, and a plot from its bottom
    }
    if (has({high}, axis) && !has({low}, axis) && !is_sized(axis) && (axis < 2 || is_bounded(0))) {
      has_vague_corners_ = true;
      rename({position}, low, axis);  // as in x, y, x2, y2
    }
  }

  /// Width, height and depth are along x, y and z on a screen, but where z is up, height is along z.
  void check_named_sizes() {
    const Known width = find({named_size}, 0), height = find({named_size}, 1), depth = find({named_size}, 2);
    const std::string advice = "; call the sizes size_x, size_y and size_z";
    if (width.column != no_column && has({length}, 0))
      refuse("the names do not say along which axes " + quoted(find({length}, 0)) + " and " + quoted(width) +
             " lie" + advice);
    if (height.column == no_column || depth.column == no_column) return;
    const std::size_t y = find({low, high, position, center}, 1).column;
    const std::size_t z = find({low, high, position, center}, 2).column;
    const bool depth_is_first = depth.column < height.column;
    if (z == no_column ? depth_is_first && width.column < depth.column : depth_is_first != (z < y))
      refuse(quoted(height) + " is along y by its name, but along z by its place beside " + quoted(depth) +
             advice);
  }

  /// Corners say all there is to say, so beside them a lone z is just an attribute.
  bool uses_z(bool is_box, bool has_corners) {
    if (is_box && has({low, high}, 2)) return true;
    if (has_corners && is_placed(2) && is_sized(2))
      refuse("column " + quoted(find({position, center}, 2)) +
             " may be the low side of each box along z, or its middle");
    return !has_corners && is_placed(2);
  }

  /// Without one the shapes are points, unless another column may give their size.
  void take_radius(bool in_degrees) {
    if (has({radius, diameter}, 0)) {
      geometry_.radius_is_diameter = !has({radius}, 0);
      geometry_.radius = take({geometry_.radius_is_diameter ? diameter : radius}, 0).column;
    } else if (expect_ == Expect::anything) {
      for (const Known& known : known_)
        if (may_be_size(known, in_degrees))
          refuse("column " + quoted(known) + " may or may not give the size of each shape");
    }
  }

  /// The one column on `axis` that is any of `parts`, which is then in use.
  Known take(Parts parts, std::size_t axis) {
    const Known found = find(parts, axis);
    if (found.column == no_column) {
      refuse(std::string("no column gives the position along ") + "xyz"[axis]);
    } else if (const Known rival = find(parts, axis, found.column + 1); rival.column != no_column) {
      refuse("columns " + std::to_string(found.column + 1) + " (" + quoted(found) + ") and " +
             std::to_string(rival.column + 1) + " (" + quoted(rival) + ") compete for one value");
    }
    geometry_.columns.push_back(found.column);
    geometry_.in_degrees |= found.in_degrees;
    return found;
  }

  Axis take_interval(std::size_t axis) {
    if (is_bounded(axis)) return {forms_[axis], take({low}, axis).column, take({high}, axis).column};

    const Known anchor = take({low, high, position, center}, axis);
    const bool is_edge = anchor.is({low, high}, axis);
    const Parts extents = {size, named_size, is_edge ? size : half_size};
    if (!has(extents, axis)) {
      constexpr std::array sizes = {"width", "height", "depth"};
      const std::string opposite = "xyz"[axis] + std::string(anchor.part == low ? "max or " : "min or ");
      refuse("column " + quoted(anchor) + " has no " + (is_edge ? opposite : "") + sizes[axis] +
             " to go with it");
    }
    const Known extent = take(extents, axis);
    if (extent.part == half_size) return {Form::sized, anchor.column, extent.column, 1, 1};
    const double below = anchor.part == center ? 0.5 : anchor.part == high ? 1 : 0;
    return {Form::sized, anchor.column, extent.column, below, 1 - below};
  }

  void list_other_columns(bool may_be_rotated) {
    std::ranges::sort(geometry_.columns);
    for (const Known& known : known_) {
      if (known.part == angle && may_be_rotated) geometry_.angles.push_back(known.column);
      const bool is_geometry = known.part != nothing && known.part != delta && known.part <= diameter;
      if (is_geometry && (known.axis != 2 || dimensions_ != 2) &&
          !std::ranges::binary_search(geometry_.columns, known.column))
        geometry_.left_out.push_back(known.column);
    }
  }

  std::span<const std::string> names_;
  std::size_t dimensions_;
  Expect expect_;
  std::vector<Known> known_;
  std::array<Form, 3> forms_ = {Form::corners, Form::corners, Form::corners};  // of an axis with two sides
  bool is_imagej_ = false, has_vague_corners_ = false;
  Geometry geometry_;
};

}  // namespace

Geometry match_geometry(std::span<const std::string> names, std::size_t dimensions, Expect expect) {
  return Matcher(names, dimensions, expect).match();
}

}  // namespace abut::columns
