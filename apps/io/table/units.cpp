// Brings a table's columns to one unit: that of --unit, or else that of x. Longitudes and latitudes stay in
// degrees, and the unit is then that of the radius.
#include <cmath>

#include <fmt/format.h>

#include "io/table/layout.hpp"

namespace abut::io {
namespace {

using columns::unit_called;

/// Whole numbers of degrees would place nothing to within a radius in metres.
bool could_be_degrees(const Dataset& dataset) {
  const auto has_fraction = [](const auto& shapes) {
    return std::ranges::any_of(shapes, [](const auto& shape) {
      if constexpr (requires { shape.center; })
        return shape.center[0] != std::round(shape.center[0]);
      else
        return shape.min[0] != std::round(shape.min[0]);
    });
  };
  return fits_globe(dataset) && std::visit(has_fraction, dataset.shapes);
}

}  // namespace

Units::Units(const Input& input, const ReadOptions& options, const Layout& layout, columns::Names in_rows,
             Recorder& recorder)
    : input_(input), layout_(layout) {
  const Geometry& geometry = layout.geometry;
  columns::Names stated = std::move(in_rows);
  for (const std::size_t column : geometry.columns)
    for (const std::string& name : {layout.names[column], layout.roles[column]})
      if (std::string unit = columns::stated_unit(name);
          !unit.empty() && (unit_called(unit) || stated[column].empty()))
        stated[column] = std::move(unit);
  if (!options.flat) find_degrees(stated);

  // Brackets around something unknown are a unit only if x and y agree on it: "x (east)" has none.
  const std::size_t x = geometry.axes[0].first;
  if (unit_called(stated[x]) || stated[x] == stated[geometry.axes[1].first]) common_ = stated[x];
  if (!options.unit.empty()) common_ = unit_called(options.unit)->name;

  const std::vector<columns::Meaning> meanings = columns::meanings_of(layout.roles);
  for (const std::size_t column : geometry.columns) {
    const std::string& unit = stated[column];
    const bool is_altitude = meanings[column].axis == 2 && geometry.radius == no_column &&
                             (degrees != Degrees::no || !is_length(common_));
    const bool is_size = meanings[column].part > columns::Part::center;
    if (unit.empty() || is_altitude) continue;
    if (unit_called(unit))
      convert(column, unit, recorder);
    else if (is_size && unit != stated[x] &&
             (degrees != Degrees::no || !common_.empty() || !stated[x].empty()))
      input.fail_at(0, fmt::format("{} may be in another unit than {}; convert it, or give its unit with "
                                   "--columns, as in \"r (m)=NAME\"",
                                   in_quotes(layout.names[column]), in_quotes(layout.names[x])));
  }
}

/// Takes the degrees off the positions in `stated`, which leaves the units that must agree.
void Units::find_degrees(columns::Names& stated) {
  const Geometry& geometry = layout_.geometry;
  const std::size_t x = geometry.axes[0].first, y = geometry.axes[1].first;
  const columns::Meaning x_by_name = columns::meaning_of(layout_.names[x]);
  const bool is_named_so = x_by_name.in_degrees && columns::meaning_of(layout_.names[y]).in_degrees;
  const auto is_role = [&](std::size_t column, std::string_view word) {
    return column != no_column && same_ignoring_case(layout_.roles[column].substr(0, word.size()), word);
  };
  if (is_named_so && x_by_name.axis != 0)
    input_.fail_at(0, "--columns takes the latitude for x; choose the columns as in lon=NAME,lat=NAME");
  if (geometry.in_degrees)
    degrees = Degrees::yes;
  else if (is_named_so || (is_role(x, "west") && is_role(geometry.axes[0].second, "east")))
    degrees = Degrees::if_they_fit;
  if (unit_called(stated[x]) && stated[x] != "deg") degrees = Degrees::no;
  if (degrees == Degrees::no) return;

  for (const Geometry::Axis& axis : {geometry.axes[0], geometry.axes[1]})
    for (const std::size_t column :
         {axis.first, axis.form == Geometry::Form::sized ? no_column : axis.second})
      if (column != no_column && (stated[column] == "deg" || !unit_called(stated[column])))
        stated[column].clear();
}

void Units::convert(std::size_t column, const std::string& unit, Recorder& recorder) {
  if (degrees == Degrees::yes) check_unit_on_globe(input_, unit);
  if (common_.empty()) {
    common_ = unit;
    lender_ = column;
  }
  if (unit == common_) return;
  const std::string name = in_quotes(layout_.names[column]);
  if (!is_length(unit) || !is_length(common_))
    input_.fail_at(0, fmt::format("{} is in {}, which cannot be turned into {}; convert it, or leave it out "
                                  "with --columns",
                                  name, unit, printable(common_, 60)));
  recorder.note(0, fmt::format("{} is converted from {} to {}", name, unit, common_));
  conversions.emplace_back(column, unit_called(unit)->metres / unit_called(common_)->metres);
}

void Units::settle(Dataset& dataset) const {
  const Geometry& geometry = layout_.geometry;
  dataset.unit = common_;
  settle_degrees(input_, degrees, dataset);
  if (!dataset.in_degrees) {
    // A table that states only metres or pixels is in them. Sizes in other lengths often stand beside metres.
    if (lender_ != no_column && common_ != "px" && (common_ != "m" || could_be_degrees(dataset)))
      input_.fail_at(
          0, fmt::format("{} is in {}, but {} names no unit; say which it has, as in --unit m{}",
                         in_quotes(layout_.names[lender_]), common_,
                         in_quotes(layout_.names[geometry.axes[0].first]),
                         common_ == "m" ? ", or call it a longitude, as in --columns lon=x,lat=y,r=NAME"
                                        : " or --unit " + common_));
    return;
  }
  if (geometry.radius != no_column && common_.empty())
    input_.fail_at(0, needs_a_unit(in_quotes(layout_.names[geometry.radius])));
  for (const Geometry::Axis& axis : {geometry.axes[0], geometry.axes[1]})
    if (axis.form == Geometry::Form::sized && common_ != "deg")
      input_.fail_at(0,
                     fmt::format("beside longitudes and latitudes, {} can only be in degrees; if it is, say "
                                 "--unit deg, and if not, give the box by its corners",
                                 in_quotes(layout_.names[axis.second])));
}

}  // namespace abut::io
