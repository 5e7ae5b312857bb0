// Far above real use. They make a wrong or endless file fail quickly, before it fills the memory.
#pragma once

#include <cstddef>

namespace abut::io::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t line_bytes = 64 * mebibyte;  ///< a row, an OBJ statement or a JSON string
inline constexpr std::size_t columns = 100'000;
inline constexpr std::size_t lines_above_header = 1000;
inline constexpr std::size_t nesting = 256;            ///< JSON arrays and objects
inline constexpr std::size_t records = 1'000'000'000;  ///< and as many OBJ vertices

}  // namespace abut::io::limits
