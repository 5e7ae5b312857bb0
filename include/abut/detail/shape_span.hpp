// How any range of boxes or spheres reaches the compiled library.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <ranges>
#include <type_traits>

#include <abut/shapes.hpp>

namespace abut::detail {

template <class Shape>
struct ShapeTraits {};

template <template <std::size_t, class> class Kind, std::size_t D, class T>
  requires std::same_as<Kind<D, T>, Box<D, T>> || std::same_as<Kind<D, T>, Sphere<D, T>>
struct ShapeTraits<Kind<D, T>> {
  static constexpr std::size_t dimensions = D;
  using Scalar = T;
};

template <class S>
concept Shape = requires { typename ShapeTraits<S>::Scalar; };

template <class S, std::size_t D, class T>
concept ShapeOf = std::same_as<S, Box<D, T>> || std::same_as<S, Sphere<D, T>>;

template <class Range>
concept Shapes = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                 Shape<std::ranges::range_value_t<Range>>;

template <class Range, std::size_t D, class T>
concept ShapesOf = Shapes<Range> && ShapeOf<std::ranges::range_value_t<Range>, D, T>;

/// The shape that `ToShape` makes of an element of `Objects`.
template <class Objects, class ToShape>
using Projected =
    std::remove_cvref_t<std::invoke_result_t<ToShape&, std::ranges::range_reference_t<Objects>>>;

/// A list of boxes or a list of spheres.
template <std::size_t D, class T>
struct ShapeSpan {
  const Box<D, T>* boxes = nullptr;
  const Sphere<D, T>* spheres = nullptr;
  std::size_t size = 0;

  ShapeSpan() = default;
  ShapeSpan(const Box<D, T>* data, std::size_t count) : boxes(data), size(count) {}
  ShapeSpan(const Sphere<D, T>* data, std::size_t count) : spheres(data), size(count) {}

  template <ShapesOf<D, T> Range>
  ShapeSpan(const Range& shapes) : ShapeSpan(std::ranges::data(shapes), std::ranges::size(shapes)) {}
};

}  // namespace abut::detail
