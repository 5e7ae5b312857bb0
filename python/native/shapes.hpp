// NumPy arrays seen as lists of boxes or spheres, without a copy.
#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <abut/error.hpp>
#include <abut/overlaps.hpp>
#include <abut/shapes.hpp>

namespace abut::python {

namespace nb = nanobind;

/// Raises ValueError, as in "row 7 of boxes: min.x is NaN".
[[noreturn]] inline void reject_row(std::size_t row, const std::string& name, std::string_view cause) {
  throw std::invalid_argument("row " + std::to_string(row) + " of " + name + ": " + std::string(cause));
}

/// A table whose rows are laid out as Box or as Sphere. The Python side converts whatever the user gave.
class Shapes {
public:
  using Table = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

  /// `name` is the user's argument, for messages.
  Shapes(Table table, bool spheres, std::string name)
      : table_(std::move(table)), spheres_(spheres), name_(std::move(name)) {}

  [[nodiscard]] std::size_t size() const { return table_.shape(0); }
  [[nodiscard]] std::size_t dimensions() const {
    return spheres_ ? table_.shape(1) - 1 : table_.shape(1) / 2;
  }
  [[nodiscard]] bool is_double() const { return table_.dtype() == nb::dtype<double>(); }

  /// Calls `visitor` with a span of Box<D, T> or of Sphere<D, T>.
  template <std::size_t D, class T, class Visitor>
  auto visit(Visitor visitor) const {
    return spheres_ ? visitor(as<Sphere<D, T>, T>()) : visitor(as<Box<D, T>, T>());
  }

  /// Throws for the first bad shape, with the library's cause but the user's names.
  template <std::size_t D, class T>
  void require_valid() const {
    visit<D, T>([&](auto shapes) {
      for (std::size_t row = 0; row < shapes.size(); ++row)
        if (!valid(shapes[row])) explain(row, shapes[row]);
    });
  }

private:
  template <class Shape, class T>
  [[nodiscard]] std::span<const Shape> as() const {
    if (table_.dtype() != nb::dtype<T>() || table_.shape(1) * sizeof(T) != sizeof(Shape))
      throw std::invalid_argument(name_ + " has the wrong dtype or number of columns");
    return {static_cast<const Shape*>(table_.data()), size()};
  }

  template <class Shape>
  void explain(std::size_t row, const Shape& bad) const {
    try {
      static_cast<void>(overlaps(bad, bad));
    } catch (const Error& error) {
      const std::string_view item_and_cause = error.what();
      reject_row(row, name_, item_and_cause.substr(item_and_cause.find(": ") + 2));
    }
  }

  Table table_;
  bool spheres_;
  std::string name_;
};

}  // namespace abut::python
