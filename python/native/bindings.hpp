// The parts of abut._core, each of which has a file of its own.
#pragma once

#include <nanobind/nanobind.h>

namespace abut::python {

namespace nb = nanobind;

inline constexpr nb::call_guard<nb::gil_scoped_release> without_gil;

void bind_tables(nb::module_& module);
void bind_columns(nb::module_& module);
void bind_labels(nb::module_& module);
void bind_search(nb::module_& module);
void bind_neighbors(nb::module_& module);
void bind_tree(nb::module_& module);
void bind_world(nb::module_& module);

}  // namespace abut::python
