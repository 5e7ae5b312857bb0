// Formats that are not read, but that people try: what each is called, and how to get at its shapes.
#pragma once

#include <string>
#include <string_view>

namespace abut::io {

// Each of these returns one line that says what the file is and what to do. The first two go by the start of
// the file, and return nothing if it is of no format that they know.
std::string advice_on_binary(std::string_view bytes, std::string_view file_name);
std::string advice_on_text(std::string_view text, std::string_view file_name);
std::string advice_on_wkt(std::string_view text, std::string_view file_name);
std::string advice_on_topojson(std::string_view file_name);

/// Whether the first rows have a cell such as "POINT (1 2)", and whether they have one that is no point.
bool holds_wkt(std::string_view text);
bool holds_wkt_outline(std::string_view text);

}  // namespace abut::io
