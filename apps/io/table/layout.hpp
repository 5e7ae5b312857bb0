// Where a table begins, how its rows split, and what its columns are.
#pragma once

#include "io/recorder.hpp"
#include "io/table/column_names.hpp"
#include "io/table/geometry.hpp"

namespace abut::io {

struct Layout {
  char delimiter = ',';
  bool has_header = true;  ///< If not, the names came from ReadOptions::columns.
  ColumnNames names{};
  ColumnNames roles{};  ///< For each column, the name that it is read by; empty if it is not geometry.
  Geometry geometry{};
  std::size_t id = no_column, group = no_column;

  /// The column that holds a whole box, whose four numbers count as columns from `width` on.
  std::size_t list = no_column;
  std::size_t width = names.size();
};

/// Works it out from the first window, and skips `input` to the first row of data. Throws ReadError.
Layout find_layout(Input& input, const ReadOptions& options, Recorder& recorder);

/// The factor that brings each column to the table's one unit, where that is not 1. `units` are those of a
/// row under the header, by column. Throws ReadError.
using Conversions = std::vector<std::pair<std::size_t, double>>;
Conversions match_units(const Input& input, const ReadOptions& options, const Layout& layout,
                        std::vector<const Unit*> units, Recorder& recorder);

}  // namespace abut::io
