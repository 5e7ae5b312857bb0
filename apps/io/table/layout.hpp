// Where a table begins, how its rows split, and what its columns are.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/input.hpp"
#include "io/read.hpp"
#include "io/recorder.hpp"
#include "io/table/geometry.hpp"

namespace abut::io {

struct Layout {
  char delimiter = ',';
  bool has_header = true;  ///< If not, the names came from ReadOptions::columns.
  std::vector<std::string> names;
  Geometry geometry;
  std::size_t id = no_column, group = no_column;
};

/// Works it out from the first window, and skips `input` to the first row of data. Throws ReadError.
Layout find_layout(Input& input, const ReadOptions& options, Recorder& recorder);

}  // namespace abut::io
