#include "io/table/layout.hpp"

#include <fmt/format.h>

#include "io/text.hpp"

namespace abut::io {
namespace {

/// As "r (pc)" does beside "x (m)" or "x (kpc)", though no such unit is known here.
bool may_name_another_unit(std::string_view name, std::string_view x_name, const Unit* unit_of_x) {
  const std::string_view stated = brackets_of(name), of_x = brackets_of(x_name);
  return !stated.empty() && (unit_of_x || !of_x.empty()) && !same_ignoring_case(stated, of_x);
}

}  // namespace

Conversions match_units(const Input& input, const ReadOptions& options, const Layout& layout,
                        std::vector<const Unit*> units, Recorder& recorder) {
  const Geometry& geometry = layout.geometry;
  for (const std::size_t column : geometry.columns) {
    if (!units[column] && meaning_of(layout.roles[column])->in_degrees) units[column] = unit_called("deg");
    units[column] = unit_after(layout.roles[column], unit_after(layout.names[column], units[column]));
  }
  const std::string_view x_name = layout.names[geometry.axes[0].first];
  const std::string x = in_quotes(x_name);
  const Unit* common = options.unit.empty() ? units[geometry.axes[0].first] : unit_called(options.unit);
  // Whoever has named the columns or the unit has answered the questions below.
  const bool is_settled = !options.unit.empty() || !options.columns.empty();

  Conversions conversions;
  for (const std::size_t column : geometry.columns) {
    const Meaning meaning = *meaning_of(layout.roles[column]);
    const Unit* const unit = units[column];
    const std::string name = in_quotes(layout.names[column]);
    const bool is_altitude =
        meaning.axis == 2 && geometry.radius == no_column && !(common && common->metres != 0);
    const bool is_size_in_doubt = !unit && meaning.part > Part::center && !is_settled;
    if (is_size_in_doubt && may_name_another_unit(layout.names[column], x_name, common))
      input.fail_at(
          0, fmt::format("{} may be in another unit than {}; if not, name both in --columns", name, x));
    if (is_size_in_doubt && geometry.in_degrees && !is_altitude)
      recorder.note(0, fmt::format("{} is taken to be in degrees, as {} is", name, x));
    if (!unit || unit == common || is_altitude) continue;

    if (!common) {
      if (!is_settled && !is_one_of(unit->name, {"m", "px"}))
        input.fail_at(
            0, fmt::format("{} is in {}, but {} names no unit; say which it has, as in --unit m or --unit {}",
                           name, unit->name, x, unit->name));
      recorder.note(
          0, fmt::format("{} is taken to be in {}, as {} is; --unit names another", x, unit->name, name));
      common = unit;
    } else if (unit->metres == 0 || common->metres == 0) {
      input.fail_at(
          0, fmt::format(
                 "{} is in {}, which cannot be turned into {}; convert it, or leave it out with --columns",
                 name, unit->name, common->name));
    } else {
      recorder.note(0, fmt::format("{} is converted from {} to {}", name, unit->name, common->name));
      conversions.emplace_back(column, unit->metres / common->metres);
    }
  }
  if (common) recorder.dataset().unit = common->name;
  if (geometry.in_degrees) recorder.dataset().crs = longitude_and_latitude;
  return conversions;
}

}  // namespace abut::io
