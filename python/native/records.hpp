// Results on their way to NumPy.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

namespace abut::python {

namespace nb = nanobind;

/// A growing list that is filled without the GIL. Python receives its very memory, as an array of bytes to
/// view with the matching dtype. Unlike a vector it grows by realloc, which remaps a large block in place
/// of copying it.
template <class Record>
class Records {
  static_assert(std::is_trivially_copyable_v<Record>);

public:
  using Bytes = nb::ndarray<nb::numpy, std::uint8_t, nb::ndim<1>>;

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Adds `count` records for the caller to fill in.
  std::span<Record> grow(std::size_t count) {
    if (size_ + count > capacity_) reallocate(std::max(size_ + count, 2 * capacity_));
    return {data_.get() + std::exchange(size_, size_ + count), count};
  }

  void push_back(const Record& record) { grow(1)[0] = record; }

  /// Needs the GIL.
  Bytes release() && {
    reallocate(std::max<std::size_t>(size_, 1));
    const nb::capsule owner(data_.get(), [](void* data) noexcept { std::free(data); });
    return Bytes(data_.release(), {size_ * sizeof(Record)}, owner);
  }

private:
  struct Free {
    void operator()(Record* data) const { std::free(data); }
  };

  void reallocate(std::size_t capacity) {
    void* const moved = std::realloc(data_.get(), capacity * sizeof(Record));
    if (!moved) throw std::bad_alloc();
    [[maybe_unused]] const Record* const freed_by_realloc = data_.release();
    data_.reset(static_cast<Record*>(moved));
    capacity_ = capacity;
  }

  std::unique_ptr<Record, Free> data_;
  std::size_t size_ = 0, capacity_ = 0;
};

}  // namespace abut::python

/// Lets a function that runs without the GIL return Records: nanobind converts once it has the GIL back.
template <class Record>
struct nanobind::detail::type_caster<abut::python::Records<Record>> {
  NB_TYPE_CASTER(abut::python::Records<Record>, const_name("numpy.ndarray"))

  static handle from_cpp(Value&& records, rv_policy policy, cleanup_list* cleanup) noexcept {
    try {
      return make_caster<typename Value::Bytes>::from_cpp(std::move(records).release(), policy, cleanup);
    } catch (...) {
      return PyErr_NoMemory();
    }
  }
};
