// Whether a file's coordinates are longitudes and latitudes, and where its features lie in longitude.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "io/dataset.hpp"
#include "io/input.hpp"
#include "io/read.hpp"

namespace abut::io {

/// In degrees. A full turn either way lets in both -180 to 180 and 0 to 360.
inline constexpr double full_turn = 360, half_turn = 180, pole = 90;

/// Whether it is a unit that can be turned into metres.
bool is_length(std::string_view unit);

/// Whether every x could be a longitude, and every y a latitude.
bool fits_globe(const Dataset& dataset);

/// What a file says of its coordinates.
enum class Degrees {
  no,
  if_they_fit,  ///< GeoJSON without a "crs", and columns such as west and east
  yes,
};

/// Sets Dataset::in_degrees. Throws ReadError if the coordinates or the unit rule out what the file says.
void settle_degrees(const Input& input, Degrees stated, Dataset& dataset);

/// Refuses "nm", which sailors and pilots write for nautical miles.
void check_unit_on_globe(const Input& input, std::string_view unit);

/// The first box that cannot be in degrees, if most of the others can.
std::optional<std::size_t> stray_from_globe(const Dataset& dataset);

/// The cause to give where `what`, such as "--radius", stands beside degrees and has no unit.
std::string needs_a_unit(std::string_view what);

/// The cause to give where ReadOptions::edges is needed.
std::string needs_edges(double from, double to);

/// Runs east, so `east` is above 180 if it crosses that meridian.
struct LongitudeSpan {
  double west, east;
};

/// The span of a line through these longitudes. With `Edges::shortest`, each edge goes the short way round.
LongitudeSpan span_of_line(std::span<const double> longitudes, Edges edges);

/// The shortest span that covers all of `parts`, which it reorders. There must be one at least.
LongitudeSpan shortest_cover(std::vector<LongitudeSpan>& parts);

}  // namespace abut::io
