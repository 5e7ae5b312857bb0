// Formats that are not read, but that people try: what each is called, and how to get at its shapes.
#pragma once

#include <string>
#include <string_view>

namespace abut::io {

struct Foreign {
  std::string_view what, way;  ///< In the latter, FILE stands for the file.
};

inline constexpr Foreign topojson{"TopoJSON", "convert it, as in: ogr2ogr -f GeoJSON out.geojson FILE"};

/// What a file is, by its start; null if it is none that is known.
const Foreign* foreign_binary(std::string_view bytes);
const Foreign* foreign_text(std::string_view text);

/// Whether the first rows have a cell such as "POINT (1 2)".
bool holds_wkt(std::string_view text);

/// The same as `advice_on`, for a table that starts with `text` and holds WKT.
std::string advice_on_wkt(std::string_view text, std::string_view file_name);

/// One line that says what the file is and what to do.
std::string advice_on(const Foreign& format, std::string_view file_name);

}  // namespace abut::io
