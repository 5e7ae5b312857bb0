// abut._core. It trusts the Python side of the package to convert arguments and to check their lengths.
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include <abut/version.h>
#include <abut/method.hpp>

#include "chunks.hpp"
#include "locked_world.hpp"
#include "search.hpp"
#include "shapes.hpp"

namespace abut::python {
namespace {

using namespace nb::literals;

constexpr nb::call_guard<nb::gil_scoped_release> without_gil;

nb::tuple method_names() {
  nb::list names;
  for (const Method method : all_methods) names.append(name(method).data());
  return nb::tuple(names);
}

void bind_search(nb::module_& module) {
  nb::class_<Shapes>(module, "Shapes")
      .def(nb::init<Shapes::Table, bool, std::string>(), "table"_a.noconvert(), "spheres"_a, "name"_a);

  nb::class_<Chunks>(module, "Chunks").def("next", &Chunks::next, without_gil);

  const auto construct = [](Search* self, const Shapes& first, const std::optional<Shapes>& second,
                            std::size_t method, bool touching, double margin, bool sorted, unsigned threads) {
    new (self) Search(first, second,
                      {.method = all_methods.at(method),
                       .touching = touching,
                       .margin = margin,
                       .sorted = sorted,
                       .threads = threads});
  };
  const auto chunks = [](const Search& search, std::size_t size) {
    return std::make_unique<Chunks>([search](const Sink& sink) { search.stream(sink); }, size);
  };
  nb::class_<Search>(module, "Search")
      .def("__init__", construct, "first"_a, "second"_a.none(), "method"_a, "touching"_a, "margin"_a,
           "sorted"_a, "threads"_a)
      .def("find", &Search::find, without_gil)
      .def("count", &Search::count, without_gil)
      .def("chunks", chunks);
}

template <std::size_t D, class T>
void bind_world(nb::module_& module, const char* name) {
  using Bound = LockedWorld<D, T>;
  const auto copy = [](const Bound& world) { return std::make_unique<Bound>(world); };
  nb::class_<Bound>(module, name)
      .def(nb::init<bool, double, unsigned>())
      .def("copy", copy, without_gil)
      .def(
          "__deepcopy__", [copy](const Bound& world, nb::handle /*memo*/) { return copy(world); },
          without_gil)
      .def("add", &Bound::add, without_gil)
      .def("move", &Bound::move, without_gil)
      .def("remove", &Bound::remove, without_gil)
      .def("set_attributes", &Bound::set_attributes, without_gil, "ids"_a, "category"_a = nb::none(),
           "mask"_a = nb::none(), "group"_a = nb::none(), "user"_a = nb::none())
      .def("clear", &Bound::clear, without_gil)
      .def("step", &Bound::step, without_gil)
      .def("size", &Bound::size, without_gil)
      .def("reserve", &Bound::reserve, without_gil)
      .def("shrink_to_fit", &Bound::shrink_to_fit, without_gil)
      .def("stats", &Bound::stats, without_gil)
      .def("contains", &Bound::contains, without_gil)
      .def("bounds", &Bound::bounds, without_gil)
      .def("attributes", &Bound::attributes, without_gil)
      .def("contacts", &Bound::contacts, without_gil, "list"_a, "categories"_a.none(), "users"_a)
      .def("query", &Bound::query, without_gil)
      .def("raycast", &Bound::raycast, without_gil)
      .def("cast", &Bound::cast, without_gil)
      .def("nearest", &Bound::nearest, without_gil);
}

void bind(nb::module_& module) {
  // A daemon thread may rightly still hold a world or an iterator when the interpreter exits.
  nb::set_leak_warnings(false);
  module.attr("version") = ABUT_VERSION;
  module.attr("methods") = method_names();
  bind_search(module);

  nb::enum_<ContactList>(module, "ContactList")
      .value("pairs", ContactList::pairs)
      .value("began", ContactList::began)
      .value("ended", ContactList::ended);
  bind_world<2, float>(module, "World2f");
  bind_world<3, float>(module, "World3f");
  bind_world<2, double>(module, "World2d");
  bind_world<3, double>(module, "World3d");
}

}  // namespace
}  // namespace abut::python

NB_MODULE(_core, module) { abut::python::bind(module); }
