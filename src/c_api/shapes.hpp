// The caller's floats as boxes and spheres.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <abut/abut.h>
#include <abut/shapes.hpp>

#include "c_api/boundary.hpp"
#include "geometry/validation.hpp"

namespace abut::c_api {

/// A shape or a vector.
template <class Floats>
Floats read(const float* floats, std::string_view name) {
  Floats result;
  std::memcpy(&result, &required(floats, name), sizeof result);
  return result;
}

/// Vectors that lie back to back.
template <std::size_t D>
std::span<const std::array<float, D>> vectors_from(const float* floats, std::size_t count,
                                                   std::string_view name) {
  detail::require_indexable(count);
  return required(reinterpret_cast<const std::array<float, D>*>(floats), count, name);
}

inline bool is_box(abut_kind kind) {
  if (kind != ABUT_BOX && kind != ABUT_SPHERE)
    reject_argument("kind (" + std::to_string(kind) + ") must be ABUT_BOX or ABUT_SPHERE");
  return kind == ABUT_BOX;
}

/// Calls `visitor` with a Box<D> or a Sphere<D>.
template <std::size_t D, class Visitor>
auto with_shape(abut_kind kind, const float* shape, Visitor visitor) {
  return is_box(kind) ? visitor(read<Box<D>>(shape, "shape")) : visitor(read<Sphere<D>>(shape, "shape"));
}

/// Reads lists of shapes: in place if they are back to back, and otherwise into memory that it keeps.
class ShapeReader {
public:
  /// Calls `visitor` with a span of Box<D> or of Sphere<D>, which lasts until the next visit.
  template <std::size_t D, class Visitor>
  void visit(const abut_shapes& shapes, Visitor visitor) {
    if (is_box(shapes.kind)) return visitor(span_of<Box<D>>(shapes));
    visitor(span_of<Sphere<D>>(shapes));
  }

  [[nodiscard]] std::size_t bytes() const { return gathered_.capacity() * sizeof(float); }

  /// Reads the list as that type, whatever its `kind`. `name` is its data's, for the message if that is null.
  template <class Shape>
  std::span<const Shape> span_of(const abut_shapes& shapes, std::string_view name = "data") {
    if (shapes.count > detail::max_shapes)
      reject_argument("count (" + std::to_string(shapes.count) + ") is above the most shapes in a list, " +
                      std::to_string(detail::max_shapes));
    if (shapes.stride != 0 && shapes.stride < sizeof(Shape))
      reject_argument("stride (" + std::to_string(shapes.stride) + ") is in bytes, and a shape takes " +
                      std::to_string(sizeof(Shape)));
    const float* data = required(shapes.data, shapes.count, name).data();
    if (shapes.stride > sizeof(Shape)) data = gather<Shape>(shapes);
    return {reinterpret_cast<const Shape*>(data), shapes.count};
  }

private:
  template <class Shape>
  const float* gather(const abut_shapes& shapes) {
    constexpr std::size_t floats = sizeof(Shape) / sizeof(float);
    gathered_.resize(shapes.count * floats);
    const auto* const bytes = reinterpret_cast<const std::byte*>(shapes.data);
    for (std::size_t i = 0; i < shapes.count; ++i)
      std::memcpy(&gathered_[i * floats], bytes + i * shapes.stride, sizeof(Shape));
    return gathered_.data();
  }

  std::vector<float> gathered_;
};

}  // namespace abut::c_api
