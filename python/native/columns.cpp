// The command's list of column names, for data frames. _frames.py says what Python does with the answers.
#include <cstddef>
#include <string>

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "columns/columns.hpp"

namespace abut::python {
namespace {

/// Where in a row of mins and then maxes a column with this name can stand.
const char* role_of(columns::Part part) {
  using enum columns::Part;
  switch (part) {
    case nothing:
      return "";
    case low:
    case corner_0:
    case start:
      return "min";
    case high:
    case corner_2:
    case end:
    case compass:
      return "max";
    case corner_1:
    case side:
    case far_side:
      return "side";
    case position:
    case vague_position:
    case center:
    case delta:
      return "point";
    case named_size:
      return "size";
    default:
      return "other";
  }
}

const char* form_name(columns::Geometry::Form form) {
  using enum columns::Geometry::Form;
  switch (form) {
    case point:
      return "point";
    case corners:
      return "corners";
    case sides:
      return "sides";
    case ends:
      return "ends";
    default:
      return "sized";
  }
}

nb::list column_meanings(const columns::Names& names) {
  nb::list meanings;
  for (const columns::Meaning& meaning : columns::meanings_of(names))
    meanings.append(nb::make_tuple(role_of(meaning.part), meaning.axis, meaning.in_degrees));
  return meanings;
}

nb::tuple match_columns(const columns::Names& names, std::string_view kind) {
  using enum columns::Expect;
  const columns::Geometry geometry =
      columns::match_geometry(names, 0, kind == "boxes" ? boxes : (kind == "deltas" ? deltas : centers));
  nb::list axes;
  for (std::size_t d = 0; geometry.fault.empty() && d < geometry.dimensions; ++d) {
    const columns::Geometry::Axis& axis = geometry.axes.at(d);
    axes.append(nb::make_tuple(form_name(axis.form), axis.first, axis.second));
  }
  return nb::make_tuple(geometry.fault, axes, geometry.angles);
}

}  // namespace

void bind_columns(nb::module_& module) {
  module.def("column_meanings", column_meanings);
  module.def("match_columns", match_columns);
  module.def("stated_unit", columns::stated_unit);
}

}  // namespace abut::python
