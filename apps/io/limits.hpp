// Far above real use. They make a wrong or endless file fail quickly, before it fills the memory.
#pragma once

#include <cstddef>

namespace abut::io::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t line_bytes = 64 * mebibyte;  ///< a row, a line of a mesh or a JSON string
inline constexpr std::size_t columns = 100'000;           ///< and as many lines in a PLY header
inline constexpr std::size_t lines_above_header = 1000;
inline constexpr std::size_t nesting = 256;            ///< JSON arrays and objects
inline constexpr std::size_t records = 1'000'000'000;  ///< and as many vertices
inline constexpr std::size_t corners = 1'000'000;      ///< of one face

}  // namespace abut::io::limits
