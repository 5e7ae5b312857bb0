#include "numbers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

namespace abut::python {
namespace {

constexpr long long exact_integers = 1LL << std::numeric_limits<double>::digits;

bool is_exact(long long integer) { return -exact_integers <= integer && integer <= exact_integers; }

bool read_number(PyObject* object, double& number) {
  if (PyFloat_Check(object)) {
    number = PyFloat_AS_DOUBLE(object);
    return true;
  }
  if (!PyLong_CheckExact(object)) return false;
  int overflow = 0;
  const long long integer = PyLong_AsLongLongAndOverflow(object, &overflow);
  number = static_cast<double>(integer);
  return overflow == 0 && is_exact(integer);
}

bool is_sequence(PyObject* object) { return PyList_CheckExact(object) || PyTuple_CheckExact(object); }

/// A list's or a tuple's items, or else the object alone. With no GIL, another thread could change a list.
nb::tuple items_of(nb::handle object) {
  return is_sequence(object.ptr()) ? nb::tuple(object) : nb::make_tuple(object);
}

bool read_row(const nb::tuple& row, double* next) {
  for (const nb::handle item : row)
    if (!read_number(item.ptr(), *next++)) return false;
  return true;
}

std::optional<Numbers> read_lists(nb::handle object) {
  const nb::tuple items = items_of(object);
  if (nb::len(items) == 0) return std::nullopt;
  if (!is_sequence(items[0].ptr())) {
    Numbers row(1, items.size(), true);
    return read_row(items, row.room<double>()) ? std::optional(std::move(row)) : std::nullopt;
  }
  Numbers numbers(items.size(), items_of(items[0]).size(), true);
  auto* next = numbers.room<double>();
  for (const nb::handle item : items) {
    const nb::tuple row = items_of(item);
    if (!is_sequence(item.ptr()) || row.size() != numbers.columns() || !read_row(row, next))
      return std::nullopt;
    next += row.size();
  }
  return numbers;
}

/// Copies an array that is strided or unaligned, or holds integers.
template <class From, class To>
std::optional<Numbers> gathered(const Py_buffer& array, std::size_t rows, std::size_t columns) {
  const Py_ssize_t row_stride = array.ndim == 2 ? array.strides[0] : 0;
  const Py_ssize_t stride = array.ndim > 0 ? array.strides[array.ndim - 1] : 0;
  Numbers numbers(rows, columns, std::is_same_v<To, double>);
  To* next = numbers.room<To>();
  const auto* row = static_cast<const std::byte*>(array.buf);
  for (std::size_t i = 0; i < rows; ++i, row += row_stride) {
    for (std::size_t j = 0; j < columns; ++j) {
      From value;
      std::memcpy(&value, row + static_cast<Py_ssize_t>(j) * stride, sizeof value);
      if constexpr (std::is_integral_v<From>) {
        if (!is_exact(value)) return std::nullopt;
      }
      *next++ = static_cast<To>(value);
    }
  }
  return numbers;
}

}  // namespace

std::optional<Numbers> Numbers::read(nb::handle object) {
  // Not a subclass, which may give its numbers another meaning, as a masked array does.
  const bool is_array = std::string_view(Py_TYPE(object.ptr())->tp_name) == "numpy.ndarray";
  return is_array ? read_array(object) : read_lists(object);
}

std::optional<Numbers> Numbers::read_array(nb::handle array) {
  View view(array, PyBUF_RECORDS_RO);
  if (!view || view->ndim > 2) return std::nullopt;
  const std::size_t rows = view->ndim == 2 ? view->shape[0] : 1;
  const std::size_t columns = view->ndim > 0 ? view->shape[view->ndim - 1] : 1;

  std::string_view format = view->format;
  // NumPy states the byte order of an unaligned array, and of one whose dtype states it, as HDF5's do.
  const char native_order = std::endian::native == std::endian::little ? '<' : '>';
  if (format.starts_with('=') || format.starts_with(native_order)) format.remove_prefix(1);
  if (format == "d" || format == "f") {
    const bool is_double = format == "d";
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(view->buf) % view->itemsize == 0;
    if (is_aligned && PyBuffer_IsContiguous(&*view, 'C'))
      return Numbers(std::move(view), rows, columns, is_double);
    return is_double ? gathered<double, double>(*view, rows, columns)
                     : gathered<float, float>(*view, rows, columns);
  }
  if (format != "i" && format != "l" && format != "q") return std::nullopt;
  return view->itemsize == sizeof(std::int32_t) ? gathered<std::int32_t, double>(*view, rows, columns)
                                                : gathered<std::int64_t, double>(*view, rows, columns);
}

Numbers::Numbers(std::size_t rows, std::size_t columns, bool is_double)
    : rows_(rows), columns_(columns), is_double_(is_double) {
  if (rows > 0 && row_bytes() > std::numeric_limits<std::size_t>::max() / rows) throw std::bad_alloc();
  owned_.reset(new std::byte[rows * row_bytes()]);  // NOLINT(modernize-make-unique): that would clear it
}

Numbers::Numbers(View view, std::size_t rows, std::size_t columns, bool is_double)
    : view_(std::move(view)), rows_(rows), columns_(columns), is_double_(is_double) {}

std::size_t Numbers::first_beyond_float() const {
  if (!is_double_) return size();
  for (std::size_t i = 0; i < size(); ++i) {
    const double value = (*this)[i];
    if (static_cast<float>(value) != value && !std::isnan(value)) return i;
  }
  return size();
}

void Numbers::convert(bool to_double) {
  if (to_double == is_double_) return;
  Numbers converted(rows_, columns_, to_double);
  for (std::size_t i = 0; i < size(); ++i) {
    if (to_double)
      converted.room<double>()[i] = (*this)[i];
    else
      converted.room<float>()[i] = static_cast<float>((*this)[i]);
  }
  owned_ = std::move(converted.owned_);
  is_double_ = to_double;
}

void Numbers::tile(std::size_t copies) {
  Numbers tiled(copies * rows_, columns_, is_double_);
  const std::size_t bytes = rows_ * row_bytes();
  for (std::size_t copy = 0; copy < copies; ++copy)
    std::copy_n(data(), bytes, tiled.room<std::byte>() + copy * bytes);
  owned_ = std::move(tiled.owned_);
  rows_ = tiled.rows_;
}

}  // namespace abut::python
