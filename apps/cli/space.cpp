// Checks that two files can be compared, and that every length has one meaning.
#include "cli/space.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <variant>

#include <fmt/format.h>

#include "cli/measures.hpp"
#include "columns/columns.hpp"
#include "io/globe.hpp"
#include "io/text.hpp"

namespace abut::cli {
namespace {

constexpr double mean_earth_radius_in_metres = 6'371'008.8;

/// A table of x and y says nothing of its system, so beside a map it is in degrees, if it can be.
void adopt_degrees(const std::string& file, io::Dataset& plain, const std::string& map) {
  const bool may_be_degrees = plain.crs.empty() && io::is_one_of(plain.unit, {"", "deg"});
  if (!may_be_degrees || !io::fits_globe(plain))
    throw std::runtime_error(fmt::format(
        "{} is in degrees of longitude and latitude, but {} {}; bring them to one system, as with ogr2ogr "
        "-t_srs. If a table's x and y are degrees, say --columns lon=x,lat=y; if neither file is, say --flat",
        map, file,
        may_be_degrees ? "has coordinates beyond those"
                       : "is in " + (plain.crs.empty() ? plain.unit : plain.crs)));
  if (plain.has_spheres() && plain.unit.empty())
    throw std::runtime_error(fmt::format("beside {}, {}", map, io::needs_a_unit("the radius in " + file)));
  plain.in_degrees = true;
}

void require_same_space(const PairsCommand& command, io::Dataset& first, io::Dataset& second) {
  const std::string &file = command.file, &file2 = *command.file2;
  if (first.dimensions() != second.dimensions())
    throw std::runtime_error(fmt::format("{} is {}D but {} is {}D; --dim 2 compares them by x and y alone",
                                         file, first.dimensions(), file2, second.dimensions()));
  const auto differ = [](const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && a != b;
  };
  if (differ(first.crs, second.crs))
    throw std::runtime_error(
        fmt::format("{} is in {} but {} is in {}; bring them to one system, as with ogr2ogr -t_srs", file,
                    first.crs, file2, second.crs));
  if (first.in_degrees && !second.in_degrees) adopt_degrees(file2, second, file);
  if (second.in_degrees && !first.in_degrees) adopt_degrees(file, first, file2);
  if (!differ(first.unit, second.unit)) return;

  const std::string clash = fmt::format("{} is in {} but {} is in {}", file, io::printable(first.unit, 60),
                                        file2, io::printable(second.unit, 60));
  if (io::is_length(first.unit) && io::is_length(second.unit))
    throw std::runtime_error(fmt::format("{0}; --unit {1} brings both to {1}", clash, first.unit));
  throw std::runtime_error(clash + ", and neither can be turned into the other; convert one of them first");
}

template <std::size_t D>
void bring_within_one_turn(Box<D, double>& box) {
  double &west = box.min[0], &east = box.max[0];
  if (std::isinf(west) && std::isinf(east)) return;
  // A box that is open on one side runs to the edge of the map.
  if (std::isinf(west)) west = std::min(east, -io::half_turn);
  if (std::isinf(east)) east = std::max(west, io::half_turn);
  box = turned(box, -std::floor((west + io::half_turn) / io::full_turn));
}

template <std::size_t D>
void bring_within_one_turn(Sphere<D, double>& sphere) {
  sphere = turned(sphere, -std::floor((sphere.center[0] + io::half_turn) / io::full_turn));
}

/// Throws unless the file holds what the Earth's surface can: places, with or without a radius.
void require_places(const std::string& file, const io::Dataset& dataset, const std::string& unit,
                    bool may_be_boxes) {
  if (dataset.size() == 0) return;
  if (dataset.dimensions() == 3)
    throw std::runtime_error(fmt::format(
        "{} has a z, but distances in {} run over the Earth's surface; --dim 2 ignores z", file, unit));
  if (!may_be_boxes && !dataset.has_spheres() && !dataset.has_only_points())
    throw std::runtime_error(fmt::format(
        "{} has boxes of longitude and latitude, but only points can be paired by a distance in {}; give the "
        "distance in degrees with --unit deg, or project the files, as with ogr2ogr -t_srs",
        file, unit));
  constexpr double rounding = 1e-6;
  for (std::size_t shape = 0; shape < dataset.size(); ++shape) {
    const double latitude =
        std::visit([&](const auto& shapes) { return center_of(shapes[shape])[1]; }, dataset.shapes);
    if (std::isfinite(latitude) && std::abs(latitude) > io::pole + rounding)
      throw std::runtime_error(fmt::format(
          "{}: the latitude of {} is {}, which is beyond the pole; longitude and latitude may be swapped",
          file, io::in_quotes(dataset.name(shape)), latitude));
  }
}

}  // namespace

Space settle_space(const PairsCommand& command, io::Dataset& first, io::Dataset& second) {
  if (first.size() == 0 || second.size() == 0) return {};
  if (command.file2) require_same_space(command, first, second);
  if (!first.in_degrees) return {};

  const bool has_margin = command.search.margin != 0;
  if (has_margin && command.read.unit.empty()) throw std::runtime_error(io::needs_a_unit("--margin"));
  const std::string& unit = first.unit.empty() ? second.unit : first.unit;
  Space space{.wraps = command.period.empty()};
  if (io::is_length(unit)) {
    const auto asks_for = [&](const char* column) { return std::ranges::count(command.with, column) != 0; };
    if (!command.period.empty() || asks_for("iou"))
      throw std::runtime_error(fmt::format(
          "{} cannot be worked out over the Earth in {}; it needs lengths in degrees, and --unit deg",
          asks_for("iou") ? "--with iou" : "--period", unit));
    space.pairs_by_distance = has_margin || first.has_spheres() || second.has_spheres();
    if (space.pairs_by_distance || asks_for("distance")) {
      require_places(command.file, first, unit, !space.pairs_by_distance);
      if (command.file2) require_places(*command.file2, second, unit, !space.pairs_by_distance);
    }
    space.earth_radius = mean_earth_radius_in_metres / columns::unit_called(unit)->metres;
  }
  if (!space.wraps) return space;
  for (io::Dataset* const dataset : {&first, &second})
    std::visit(
        [](auto& shapes) {
          for (auto& shape : shapes) bring_within_one_turn(shape);
        },
        dataset->shapes);
  return space;
}

}  // namespace abut::cli
