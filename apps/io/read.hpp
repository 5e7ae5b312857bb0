// Reads the shapes in a table, a Wavefront OBJ or GeoJSON. docs/cli.md describes the formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "io/dataset.hpp"

namespace abut::io {

enum class Format { detect, table, obj, geojson };

struct ReadOptions {
  Format format = Format::detect;
  std::size_t dimensions = 0;  ///< 2 ignores z, 3 insists on it, and 0 follows the file.
  std::string id{};            ///< The column or property that names records; if empty, one called "id".
  bool id_required = true;     ///< Whether it is an error for the file to lack `id`.
  bool keep_ids = true;
  std::string group_by{};

  // For tables.
  std::vector<std::string>
      columns{};               ///< Every column in order, or some of the header's as NAME or ROLE=NAME.
  bool prefer_header = false;  ///< Use `columns` only if the table's own header is not enough.
  char delimiter = 0;          ///< ' ' is any run of spaces and tabs; 0 detects it.
  char decimal_mark = 0;       ///< '.' or ','; 0 detects it.

  /// Called now and then with the bytes read so far.
  std::function<void(std::uint64_t)> on_progress{};
};

/// A file that cannot be read, or bad data in it. `what()` is "file, line N: cause".
class ReadError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The path is in UTF-8, and "-" is standard input.
[[nodiscard]] Dataset read_file(const std::string& path, const ReadOptions& options = {});

/// The same for a file that is already in memory. `name` stands for it in messages.
[[nodiscard]] Dataset read_bytes(std::string_view bytes, const std::string& name,
                                 const ReadOptions& options = {});

}  // namespace abut::io
