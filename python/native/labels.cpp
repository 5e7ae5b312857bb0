// Numbers the labels of `group_by` that are Python objects. With a dictionary, that would take longer than
// the search.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "records.hpp"
#include "view.hpp"

namespace abut::python {
namespace {

/// Gives equal labels equal numbers, from 0, over all its calls. For one caller at a time.
class LabelNumbers {
public:
  /// A uint32 for each item of a 1D array of objects. Throws for a label that is not hashable or does not
  /// equal itself.
  Block number(nb::handle array) {
    const View view(array, PyBUF_RECORDS_RO);
    if (!view || view->ndim != 1 || std::string_view(view->format) != "O")
      throw std::invalid_argument("labels must be a 1D array of objects");
    Records<std::uint32_t> numbers;
    const auto* item = static_cast<const std::byte*>(view->buf);
    nb::object last;
    std::uint32_t last_number = 0;
    for (std::uint32_t& number : numbers.grow(view->shape[0])) {
      PyObject* label = nullptr;
      std::memcpy(static_cast<void*>(&label), item, sizeof(PyObject*));
      item += view->strides[0];
      if (label != last.ptr()) {  // the rows of a group usually come together
        const nb::object before = std::exchange(last, nb::borrow(label));
        if (!before || !are_equal_texts(before, last)) last_number = find_or_add(last);
      }
      number = last_number;
    }
    return numbers.release();
  }

  /// In the order of their numbers.
  [[nodiscard]] nb::list labels() const {
    nb::list list;
    for (const nb::object& label : labels_) list.append(label);
    return list;
  }

private:
  static constexpr std::uint32_t vacant = ~std::uint32_t{0};

  struct Slot {
    std::uint32_t hash = 0, number = vacant;
  };

  /// This spares a text its hash.
  static bool are_equal_texts(nb::handle a, nb::handle b) {
    return PyUnicode_CheckExact(a.ptr()) && PyUnicode_CheckExact(b.ptr()) && a.equal(b);
  }

  std::uint32_t find_or_add(nb::handle label) {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;  // an integer is its own hash
    const auto hash = static_cast<std::uint32_t>(golden_ratio * nb::hash(label) >> 32);
    if (2 * labels_.size() >= slots_.size()) grow();
    Slot& slot = find(hash, [&](std::uint32_t number) { return labels_[number].equal(label); });
    if (slot.number == vacant) {
      if (!PyUnicode_CheckExact(label.ptr()) && !equals_itself(label))
        throw std::invalid_argument("a label does not equal itself");
      labels_.push_back(nb::borrow(label));
      slot = {hash, static_cast<std::uint32_t>(labels_.size() - 1)};
    }
    return slot.number;
  }

  /// As `label == label`, which does not go by identity.
  static bool equals_itself(nb::handle label) {
    const nb::object is_equal = nb::steal(PyObject_RichCompare(label.ptr(), label.ptr(), Py_EQ));
    if (!is_equal) throw nb::python_error();
    return static_cast<bool>(nb::bool_(is_equal));
  }

  /// The slot whose number `matches`, or else a vacant one.
  Slot& find(std::uint32_t hash, auto matches) {
    for (std::size_t place = hash;; ++place) {
      Slot& slot = slots_[place & (slots_.size() - 1)];
      if (slot.number == vacant || (slot.hash == hash && matches(slot.number))) return slot;
    }
  }

  void grow() {
    for (const Slot slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size())))
      if (slot.number != vacant) find(slot.hash, [](std::uint32_t) { return false; }) = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);  // a power of two
  std::vector<nb::object> labels_;
};

}  // namespace

void bind_labels(nb::module_& module) {
  nb::class_<LabelNumbers>(module, "LabelNumbers")
      .def(nb::init<>())
      .def("number", &LabelNumbers::number)
      .def("labels", &LabelNumbers::labels);
}

}  // namespace abut::python
