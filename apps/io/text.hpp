// Small string helpers. None depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>

#include <string>
#include <string_view>
#include <vector>

#include "columns/ascii.hpp"

namespace abut::io {

using namespace ascii;

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Without the spaces, control characters, no-break spaces and byte-order marks at either end.
std::string_view trim(std::string_view text);

/// Takes the first line off `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

bool is_utf8(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Text from a file, made fit for a message: short, and with \xNN for a control character or a byte that
/// is not UTF-8.
std::string printable(std::string_view text, std::size_t most_bytes);
std::string in_quotes(std::string_view text);
std::string in_quotes(const std::vector<std::string>& names);

/// "1 box", "2 boxes".
std::string counted(std::size_t count, std::string_view one, std::string_view many);

}  // namespace abut::io
