// Where a table begins, how its rows split, and what its columns are.
#pragma once

#include <utility>

#include "columns/columns.hpp"
#include "io/globe.hpp"
#include "io/recorder.hpp"

namespace abut::io {

using columns::Geometry;
using columns::no_column;

struct Layout {
  char delimiter = ',';
  bool has_header = true;  ///< If not, the names came from ReadOptions::columns.
  columns::Names names{};
  columns::Names roles{};  ///< For each column, the name that it is read by; empty if it is not geometry.
  std::vector<columns::Names> synonyms{};  ///< Further rows of the header, which name the same columns again.
  Geometry geometry{};
  std::vector<std::size_t> labels{};  ///< The column of each of Recorder::label_names, or no_column.

  /// The column that holds a whole box, whose four numbers count as columns from `width` on.
  std::size_t list = no_column;
  std::size_t width = names.size();
  std::size_t named_width = 0;  ///< without the bare delimiters that a header may end in

  /// The --columns that would choose just the columns in use.
  [[nodiscard]] std::string used_names() const;
};

/// Works it out from the first window, and skips `input` to the row under the header. Throws ReadError.
Layout find_layout(Input& input, const ReadOptions& options, Recorder& recorder);

/// What a table's columns say of their units.
class Units {
public:
  /// The factor that brings a column to the table's one unit, where that is not 1.
  std::vector<std::pair<std::size_t, double>> conversions;
  Degrees degrees = Degrees::no;

  /// `in_rows` are the units in the rows under the header, by column. Throws ReadError, as does `settle`.
  Units(const Input& input, const ReadOptions& options, const Layout& layout, columns::Names in_rows,
        Recorder& recorder);

  /// Sets the dataset's unit and system, which for some tables the coordinates must confirm.
  void settle(Dataset& dataset) const;

private:
  void find_degrees(columns::Names& stated);
  void convert(std::size_t column, const std::string& unit, Recorder& recorder);

  const Input& input_;
  const Layout& layout_;
  std::string common_;
  std::size_t lender_ = no_column;  // the column that gave `common_`, if x and --unit did not
};

}  // namespace abut::io
