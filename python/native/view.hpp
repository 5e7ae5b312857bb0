#pragma once

#include <span>
#include <stdexcept>
#include <utility>

#include "bindings.hpp"

namespace abut::python {

/// A Python object's memory, borrowed through the buffer protocol, which costs a tenth of what DLPack does.
/// It may be read without the GIL, but must be made and destroyed with it.
class View {
public:
  View() = default;
  /// Empty if the object cannot lend its memory as `flags` ask.
  View(nb::handle object, int flags) noexcept {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, flags) != 0) PyErr_Clear();
  }
  View(View&& other) noexcept : buffer_(std::exchange(other.buffer_, {})) {}
  View& operator=(View&& other) noexcept {
    std::swap(buffer_, other.buffer_);
    return *this;
  }
  ~View() {
    if (*this) PyBuffer_Release(&buffer_);
  }

  explicit operator bool() const { return buffer_.obj != nullptr; }
  const Py_buffer* operator->() const { return &buffer_; }
  const Py_buffer& operator*() const { return buffer_; }

  /// The memory must be packed.
  template <class Item>
  [[nodiscard]] std::span<Item> items() const {
    return {static_cast<Item*>(buffer_.buf), buffer_.len / sizeof(Item)};
  }

private:
  Py_buffer buffer_{};
};

/// A packed array's memory, or none for None.
inline View packed_view(nb::handle array, int flags) {
  if (array.is_none()) return {};
  View view(array, flags);
  if (!view) throw std::invalid_argument("an array is not packed");
  return view;
}

}  // namespace abut::python
