// A user's argument seen as a list of boxes, spheres or vectors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <abut/shapes.hpp>

#include "numbers.hpp"
#include "records.hpp"

namespace abut::python {

/// Raises ValueError, as in "row 7 of boxes: min.x is NaN".
[[noreturn]] void reject_row(std::size_t row, std::string_view name, std::string_view cause);

/// Calls `action.operator()<D, T>()`.
template <class Action>
decltype(auto) in_space(std::size_t dimensions, bool is_double, Action&& action) {
  if (dimensions == 2)
    return is_double ? action.template operator()<2, double>() : action.template operator()<2, float>();
  return is_double ? action.template operator()<3, double>() : action.template operator()<3, float>();
}

/// Rows that are laid out as Box, as Sphere or as an array. A table serves one call, which may change it.
class Table {
public:
  enum class Kind { boxes, spheres, vectors };

  /// `name` is the user's argument, for messages.
  Table(Numbers numbers, Kind kind, std::string_view name);

  [[nodiscard]] std::size_t size() const { return numbers_.rows(); }
  /// 0 for a bare [], which fits any.
  [[nodiscard]] std::size_t dimensions() const;
  [[nodiscard]] bool is_double() const { return numbers_.is_double(); }
  [[nodiscard]] bool has_vectors() const { return kind_ == Kind::vectors; }
  [[nodiscard]] bool fits_float() const { return numbers_.first_beyond_float() == numbers_.size(); }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// A copy of the numbers.
  [[nodiscard]] Block values() const;

  /// Checks the dimensions, and converts the numbers. Throws for one that would be rounded.
  void conform(std::size_t wanted_dimensions, bool to_double);
  template <std::size_t D, class T>
  void conform() {
    conform(D, std::is_same_v<T, double>);
  }

  /// From now on, the user may change the array.
  void copy() { numbers_.tile(1); }
  /// Makes `rows` of the only row.
  void repeat(std::size_t rows) { numbers_.tile(rows); }

  /// Whether a box, or a sphere's centre, is all NaN.
  [[nodiscard]] bool is_missing(std::size_t row) const;
  /// That, as a bool for each row.
  [[nodiscard]] Block missing_rows() const;

  /// Throws for the first bad shape, with the library's cause but the user's names, or for the first vector
  /// that is not finite. Rows whose label is `no_group` are passed over.
  void require_valid(std::span<const std::uint32_t> labels = {}) const;

  // The table must conform to D and T.

  /// Calls `visitor` with a span of Box<D, T> or of Sphere<D, T>.
  template <std::size_t D, class T, class Visitor>
  auto visit(Visitor visitor) const {
    return kind_ == Kind::spheres ? visitor(as<Sphere<D, T>>()) : visitor(as<Box<D, T>>());
  }

  template <std::size_t D, class T>
  [[nodiscard]] std::span<const std::array<T, D>> vectors() const {
    return as<std::array<T, D>>();
  }

private:
  template <class Row>
  [[nodiscard]] std::span<const Row> as() const {
    require_row_bytes(sizeof(Row));
    return {reinterpret_cast<const Row*>(numbers_.data()), size()};
  }

  void require_row_bytes(std::size_t bytes) const;

  Numbers numbers_;
  Kind kind_;
  std::string name_;
};

}  // namespace abut::python
