#include "io/globe.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "columns/columns.hpp"
#include "io/numbers.hpp"

namespace abut::io {
namespace {

/// Rounding takes many a map a little beyond the poles.
constexpr double overshoot = 1;

/// Of the sizes of a longitude and a latitude, without their signs.
bool is_on_globe(double x, double y) { return x <= full_turn + overshoot && y <= pole + overshoot; }

/// The greatest size of x and of y, among the boxes' finite sides or the spheres' centres. A box that crosses
/// 180 degrees ends beyond it, so only its western side counts.
std::array<double, 2> magnitudes_of(const Dataset& dataset) {
  std::array<double, 2> most{};
  const auto add = [&](std::size_t axis, double value) {
    if (std::isfinite(value)) most[axis] = std::max(most[axis], std::abs(value));
  };
  const auto add_all = [&](const auto& shapes) {
    for (const auto& shape : shapes) {
      if constexpr (requires { shape.center; }) {
        for (const std::size_t axis : {0, 1}) add(axis, shape.center[axis]);
      } else {
        for (const std::size_t axis : {0, 1}) add(axis, shape.min[axis]);
        add(1, shape.max[1]);
        if (shape.max[0] - shape.min[0] > half_turn) add(0, shape.max[0]);
      }
    }
  };
  std::visit(add_all, dataset.shapes);
  return most;
}

}  // namespace

bool is_length(std::string_view unit) {
  const columns::Unit* const known = columns::unit_called(unit);
  return known && known->metres != 0;
}

bool fits_globe(const Dataset& dataset) {
  const auto [x, y] = magnitudes_of(dataset);
  return is_on_globe(x, y);
}

void settle_degrees(const Input& input, Degrees stated, Dataset& dataset) {
  if (stated == Degrees::no) return;
  const auto [x, y] = magnitudes_of(dataset);
  const columns::Unit* const unit = columns::unit_called(dataset.unit);
  const bool is_of_a_plane = unit && unit->metres == 0 && unit->name != "deg";
  if (stated == Degrees::if_they_fit) {
    // Degrees in the wrong order must not pass for metres.
    if (is_of_a_plane || !(fits_globe(dataset) || (x <= pole && y <= half_turn))) return;
  } else if (is_of_a_plane) {
    input.fail_at(0, fmt::format("longitudes and latitudes cannot be turned into {}", dataset.unit));
  } else if (x > full_turn + overshoot) {
    input.fail_at(
        0,
        fmt::format("{} is too large for a longitude; if these are coordinates in a plane, say --flat", x));
  }
  check_unit_on_globe(input, dataset.unit);
  dataset.in_degrees = true;
}

void check_unit_on_globe(const Input& input, std::string_view unit) {
  if (const columns::Unit* const known = columns::unit_called(unit); known && known->name == "nm")
    input.fail_at(0,
                  "beside longitudes and latitudes, nm could be nanometres or nautical miles; write the "
                  "latter as nmi, as in --unit nmi or --columns lon,lat,r_nmi=NAME, or say --flat if these "
                  "are plain x and y");
}

std::optional<std::size_t> stray_from_globe(const Dataset& dataset) {
  std::size_t strays = 0, first = 0;
  const auto count = [&](const auto& shapes) {
    if constexpr (requires { shapes[0].min; })
      for (std::size_t i = 0; i < shapes.size(); ++i) {
        const auto magnitude = [&](std::size_t d) { return std::max(-shapes[i].min[d], shapes[i].max[d]); };
        if (!is_on_globe(magnitude(0), magnitude(1)) && strays++ == 0) first = i;
      }
  };
  std::visit(count, dataset.shapes);
  return strays != 0 && 2 * strays < dataset.size() ? std::optional(first) : std::nullopt;
}

std::string needs_a_unit(std::string_view what) {
  return fmt::format(
      "the coordinates are longitudes and latitudes, so {} needs a unit; say --unit m, or another length, "
      "for "
      "distances over the Earth, --unit deg for plain degrees, or --flat if they are plain x and y",
      what);
}

std::string needs_edges(double from, double to) {
  return fmt::format(
      "a line from longitude {} to {} could go either way round the Earth; say --edges shortest if it "
      "crosses "
      "180 degrees, or --edges straight if it does not",
      from, to);
}

LongitudeSpan span_of_line(std::span<const double> longitudes, Edges edges) {
  LongitudeSpan span{longitudes[0], longitudes[0]};
  // Each end is kept as written, beside its turns, since a sum with 360 and back may round.
  double turns = 0, west_turns = 0, east_turns = 0;
  for (std::size_t i = 1; i < longitudes.size(); ++i) {
    const double at = longitudes[i], step = at - longitudes[i - 1];
    if (edges == Edges::shortest && std::abs(step) > half_turn) turns -= std::round(step / full_turn);
    if (at + (turns - west_turns) * full_turn < span.west)
      std::tie(span.west, west_turns) = std::pair(at, turns);
    if (at + (turns - east_turns) * full_turn > span.east)
      std::tie(span.east, east_turns) = std::pair(at, turns);
  }
  if (east_turns != west_turns) span.east = decimal_sum(span.east, (east_turns - west_turns) * full_turn);
  return span;
}

LongitudeSpan shortest_cover(std::vector<LongitudeSpan>& parts) {
  const double start = std::ranges::min(parts, {}, &LongitudeSpan::west).west;
  for (LongitudeSpan& part : parts)
    if (part.west > start + full_turn)
      part = {decimal_sum(part.west, -full_turn), decimal_sum(part.east, -full_turn)};
  std::ranges::sort(parts, {}, &LongitudeSpan::west);

  // The cover is all but the widest gap. That is the one behind the last part, unless one between is wider.
  const double end = std::ranges::max(parts, {}, &LongitudeSpan::east).east;
  LongitudeSpan cover{start, end};
  double widest_gap = std::max(start + full_turn - end, 0.0);
  double reached = std::max(start, end - full_turn);
  for (const LongitudeSpan& part : parts) {
    if (part.west - reached > widest_gap) {
      widest_gap = part.west - reached;
      cover = {part.west, std::max(end, decimal_sum(reached, full_turn))};
    }
    reached = std::max(reached, part.east);
  }
  return cover.east - cover.west >= full_turn ? LongitudeSpan{-half_turn, half_turn} : cover;
}

}  // namespace abut::io
