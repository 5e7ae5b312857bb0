#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <abut/error.hpp>
#include <abut/groups.hpp>
#include <abut/overlaps.hpp>

#include "bindings.hpp"

namespace abut::python {
namespace {

using Kind = Table::Kind;

/// As Python writes it. The C++ runtime of macOS before 13.3 has no std::to_chars for doubles.
std::string shortest_text(double value) {
  const nb::gil_scoped_acquire gil;
  return nb::repr(nb::float_(value)).c_str();
}

/// Whether the rows have a width that suits 2D or 3D, or are the bare [].
bool has_width(const Numbers& numbers, std::size_t for_each_axis) {
  const std::size_t columns = numbers.columns();
  return columns == 2 * for_each_axis || columns == 3 * for_each_axis || numbers.rows() + columns == 0;
}

std::optional<Table> plain_boxes(nb::handle boxes, std::string_view name) {
  std::optional<Numbers> numbers = Numbers::read(boxes);
  if (!numbers || !has_width(*numbers, 2)) return std::nullopt;
  return Table(std::move(*numbers), Kind::boxes, name);
}

std::optional<Table> plain_vectors(nb::handle vectors, std::size_t dimensions, std::string_view name) {
  std::optional<Numbers> numbers = Numbers::read(vectors);
  if (!numbers || !has_width(*numbers, 1)) return std::nullopt;
  if (dimensions != 0 && numbers->columns() != 0 && numbers->columns() != dimensions) return std::nullopt;
  return Table(std::move(*numbers), Kind::vectors, name);
}

template <class T>
Numbers side_by_side(const Numbers& centers, const Numbers& radii) {
  const std::size_t dimensions = centers.columns(), radius_step = radii.size() == 1 ? 0 : 1;
  Numbers spheres(centers.rows(), dimensions + 1, std::is_same_v<T, double>);
  T* next = spheres.room<T>();
  for (std::size_t row = 0; row < centers.rows(); ++row) {
    for (std::size_t d = 0; d < dimensions; ++d) *next++ = static_cast<T>(centers[row * dimensions + d]);
    *next++ = static_cast<T>(radii[row * radius_step]);
  }
  return spheres;
}

std::optional<Table> plain_spheres(nb::handle center_rows, nb::handle radius_list, std::string_view name) {
  const std::optional<Numbers> centers = Numbers::read(center_rows), radii = Numbers::read(radius_list);
  if (!centers || !radii || !has_width(*centers, 1)) return std::nullopt;
  const bool is_one_number = PyFloat_Check(radius_list.ptr()) || PyLong_Check(radius_list.ptr());
  const bool is_one_a_row =
      radii->size() == centers->rows() && std::min(radii->rows(), radii->columns()) <= 1;
  if (!(is_one_number ? (*radii)[0] >= 0 : is_one_a_row)) return std::nullopt;

  // A radius such as 2 or 0.5 is no reason to widen float32 centres.
  const bool is_narrow = !centers->is_double() && radii->first_beyond_float() == radii->size();
  return Table(is_narrow ? side_by_side<float>(*centers, *radii) : side_by_side<double>(*centers, *radii),
               Kind::spheres, name);
}

/// Why the library refuses a shape.
template <class Shape>
std::string fault_of(const Shape& bad) {
  try {
    static_cast<void>(overlaps(bad, bad));
  } catch (const Error& error) {
    const std::string_view item_and_cause = error.what();
    return std::string(item_and_cause.substr(item_and_cause.find(": ") + 2));
  }
  throw std::logic_error("a shape changed while it was being read");
}

}  // namespace

void reject_row(std::size_t row, std::string_view name, std::string_view cause) {
  throw std::invalid_argument(
      ("row " + std::to_string(row)).append(" of ").append(name).append(": ").append(cause));
}

Table::Table(Numbers numbers, Kind kind, std::string_view name)
    : numbers_(std::move(numbers)), kind_(kind), name_(name) {}

std::size_t Table::dimensions() const {
  if (kind_ == Kind::boxes) return numbers_.columns() / 2;
  return numbers_.columns() - (kind_ == Kind::spheres ? 1 : 0);
}

Block Table::values() const {
  return Block::of(std::vector(numbers_.data(), numbers_.data() + size() * numbers_.row_bytes()));
}

void Table::conform(std::size_t wanted_dimensions, bool to_double) {
  if (dimensions() != 0 && dimensions() != wanted_dimensions)
    throw std::invalid_argument(name_ + " must be " + std::to_string(wanted_dimensions) + "D here, not " +
                                std::to_string(dimensions()) + "D");
  if (const std::size_t index = to_double ? numbers_.size() : numbers_.first_beyond_float();
      index < numbers_.size())
    reject_row(index / numbers_.columns(), name_,
               shortest_text(numbers_[index]) +
                   " is not exactly a float32; to accept rounding, convert with astype('float32') first");
  numbers_.convert(to_double);
}

bool Table::is_missing(std::size_t row) const {
  const std::size_t columns = numbers_.columns();
  for (std::size_t column = 0; column < (kind_ == Kind::spheres ? dimensions() : columns); ++column)
    if (!std::isnan(numbers_[row * columns + column])) return false;
  return true;
}

Block Table::missing_rows() const {
  Records<bool> flags;
  for (std::size_t row = 0; row < size(); ++row) flags.push_back(is_missing(row));
  return flags.release();
}

void Table::require_valid(std::span<const std::uint32_t> labels) const {
  if (kind_ == Kind::vectors) {
    for (std::size_t i = 0; i < numbers_.size(); ++i)
      if (!std::isfinite(numbers_[i]))
        reject_row(i / dimensions(), name_, shortest_text(numbers_[i]) + " is not finite");
    return;
  }
  in_space(dimensions(), is_double(), [&]<std::size_t D, class T>() {
    visit<D, T>([&](auto shapes) {
      for (std::size_t row = 0; row < shapes.size(); ++row)
        if (!valid(shapes[row]) && (labels.empty() || labels[row] != no_group))
          reject_row(row, name_, fault_of(shapes[row]));
    });
  });
}

void Table::require_row_bytes(std::size_t bytes) const {
  if (size() > 0 && numbers_.row_bytes() != bytes)
    throw std::logic_error(name_ + " has the wrong dtype or number of columns");
}

void bind_tables(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Table>(module, "Table")
      .def("__len__", &Table::size)
      .def("dimensions", &Table::dimensions)
      .def("is_double", &Table::is_double)
      .def("fits_float", &Table::fits_float)
      .def("values", &Table::values, without_gil)
      .def("missing_rows", &Table::missing_rows, without_gil)
      .def("require_valid", [](const Table& table) { table.require_valid(); }, without_gil);
  module.def("plain_boxes", plain_boxes, "boxes"_a.none(), "name"_a);
  module.def("plain_spheres", plain_spheres, "centers"_a.none(), "radii"_a.none(), "name"_a);
  module.def("plain_vectors", plain_vectors, "vectors"_a.none(), "dimensions"_a, "name"_a);
}

}  // namespace abut::python
