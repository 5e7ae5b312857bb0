#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "bindings.hpp"
#include "view.hpp"

namespace abut::python {

/// A 64-bit word for each row, or one for them all. Python passes an int, or a packed array of uint64.
class Column {
public:
  /// False for anything else.
  bool read(nb::handle object) noexcept {
    if (PyLong_Check(object.ptr())) {
      single_ = PyLong_AsUnsignedLongLongMask(object.ptr());
      return true;
    }
    view_ = View(object, PyBUF_ND);
    return view_ && view_->itemsize == sizeof(std::uint64_t);
  }

  [[nodiscard]] std::span<const std::uint64_t> words() const {
    if (!view_) return {&single_, 1};
    return view_.items<const std::uint64_t>();
  }
  [[nodiscard]] std::size_t size() const { return words().size(); }
  std::uint64_t operator[](std::size_t row) const { return words()[size() == 1 ? 0 : row]; }

  void require_rows(std::size_t rows, const char* name) const {
    if (size() == 1 || size() == rows) return;
    throw std::invalid_argument(std::string(name) + " must be one integer or have shape (" +
                                std::to_string(rows) + ",), not (" + std::to_string(size()) + ",)");
  }

private:
  View view_;
  std::uint64_t single_ = 0;
};

}  // namespace abut::python

/// nanobind keeps a caster outside the part of a call that has no GIL, as a View requires.
template <>
struct nanobind::detail::type_caster<abut::python::Column> {
  NB_TYPE_CASTER(abut::python::Column, const_name("int | numpy.ndarray"))

  bool from_python(handle source, std::uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    return value.read(source);
  }
};
