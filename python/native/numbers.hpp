#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "bindings.hpp"
#include "view.hpp"

namespace abut::python {

/// Rows of floats or of doubles, back to back: an array's own memory if it is laid out so, and else a copy.
class Numbers {
public:
  /// Reads the plain forms: a number, lists or tuples of them, and an ndarray of float32, float64, int32 or
  /// int64. A number or a flat list is one row. Anything else, and any integer that a double might round, is
  /// left for the Python side to convert or to refuse.
  static std::optional<Numbers> read(nb::handle object);

  /// Room for the caller to fill in.
  Numbers(std::size_t rows, std::size_t columns, bool is_double);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t size() const { return rows_ * columns_; }
  [[nodiscard]] bool is_double() const { return is_double_; }
  [[nodiscard]] std::size_t row_bytes() const {
    return columns_ * (is_double_ ? sizeof(double) : sizeof(float));
  }
  [[nodiscard]] const std::byte* data() const {
    return owned_ ? owned_.get() : static_cast<const std::byte*>(view_->buf);
  }

  /// Counts along the rows.
  double operator[](std::size_t index) const {
    return is_double_ ? reinterpret_cast<const double*>(data())[index]
                      : reinterpret_cast<const float*>(data())[index];
  }

  /// The index of the first number that a float cannot hold, or size().
  [[nodiscard]] std::size_t first_beyond_float() const;

  // These keep hold of a borrowed array, and so need no GIL.

  void convert(bool to_double);
  /// Replaces the rows by that many copies of them, in memory of this object's own.
  void tile(std::size_t copies);

  template <class T>
  [[nodiscard]] T* room() {
    return reinterpret_cast<T*>(owned_.get());
  }

private:
  Numbers(View view, std::size_t rows, std::size_t columns, bool is_double);
  static std::optional<Numbers> read_array(nb::handle array);

  View view_;
  std::unique_ptr<std::byte[]> owned_;  // takes the place of the view's memory
  std::size_t rows_, columns_;
  bool is_double_;
};

}  // namespace abut::python
