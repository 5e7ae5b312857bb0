// When two moving shapes meet. Each travels in a straight line, by its delta, as t goes from 0 to 1.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>

#include <abut/detail/export.h>
#include <abut/detail/shape_span.hpp>
#include <abut/options.hpp>

namespace abut {

template <std::size_t D, class T = float>
struct Impact {
  std::uint32_t a, b;  ///< As in a Pair.
  T t;                 ///< In [0, 1]; 0 for shapes that start overlapped.
  /// Of unit length, out of `b`. For shapes that start overlapped it is `a`'s shortest way out.
  std::array<T, D> normal;

  friend bool operator==(const Impact&, const Impact&) = default;
};

/// An impact in a space that wraps around: of `a` with `b` moved by `shift`, as in an ImagePair.
template <std::size_t D, class T = float>
struct ImageImpact {
  std::uint32_t a, b;
  std::array<std::int32_t, D> shift;
  T t;
  std::array<T, D> normal;

  friend bool operator==(const ImageImpact&, const ImageImpact&) = default;
};

/// A delta for each shape. Given to a PairFinder, it asks for impacts in place of overlaps.
template <std::size_t D, class T = float>
struct Motion {
  std::span<const std::array<T, D>> first;
  std::span<const std::array<T, D>> second{};  ///< For the second set, if there is one.
};

template <std::ranges::contiguous_range Deltas, class... Second,
          class Delta = std::ranges::range_value_t<Deltas>>
Motion(const Deltas&, const Second&...) -> Motion<std::tuple_size_v<Delta>, typename Delta::value_type>;

namespace detail {

template <Shape S>
using ImpactOf = Impact<ShapeTraits<S>::dimensions, typename ShapeTraits<S>::Scalar>;
template <Shape S>
using DeltaOf = std::array<typename ShapeTraits<S>::Scalar, ShapeTraits<S>::dimensions>;

/// Each span holds one shape.
template <std::size_t D, class T>
ABUT_API std::optional<Impact<D, T>> impact_between(ShapeSpan<D, T> shape, const std::array<T, D>& delta,
                                                    ShapeSpan<D, T> other,
                                                    const std::array<T, D>& other_delta,
                                                    const Options& options);

}  // namespace detail

/// The first moment at which two shapes overlap, with `a` = 0 and `b` = 1. Each is a Box or a Sphere. It
/// honours `touching` and `margin`, and throws Error for a bad shape or a delta that is not finite.
template <detail::Shape A, detail::Shape B>
[[nodiscard]] std::optional<detail::ImpactOf<A>> impact(const A& shape, const detail::DeltaOf<A>& delta,
                                                        const B& other, const detail::DeltaOf<B>& other_delta,
                                                        const Options& options = {}) {
  using Traits = detail::ShapeTraits<A>;
  return detail::impact_between<Traits::dimensions, typename Traits::Scalar>({&shape, 1}, delta, {&other, 1},
                                                                             other_delta, options);
}

}  // namespace abut
