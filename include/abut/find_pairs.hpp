// One-off searches. For a search every frame, a PairFinder is faster, because it keeps its memory.
#pragma once

#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <abut/detail/shape_span.hpp>
#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/pair_finder.hpp>

namespace abut {

namespace detail {

template <Shape S, class... Input>
std::vector<Pair> find_once(const Options& options, Input&&... input) {
  PairFinder<ShapeTraits<S>::dimensions, typename ShapeTraits<S>::Scalar> finder(options);
  const std::span<const Pair> pairs = finder.find(std::forward<Input>(input)...);
  return {pairs.begin(), pairs.end()};
}

}  // namespace detail

/// The overlapping pairs within a contiguous range of boxes or of spheres.
template <detail::Shapes Shapes>
[[nodiscard]] std::vector<Pair> find_pairs(const Shapes& shapes, const Options& options = {}) {
  return detail::find_once<std::ranges::range_value_t<Shapes>>(options, shapes);
}

/// The overlapping pairs with one shape from each range. Boxes may go against spheres.
template <detail::Shapes First, detail::Shapes Second>
[[nodiscard]] std::vector<Pair> find_pairs(const First& first, const Second& second,
                                           const Options& options = {}) {
  return detail::find_once<std::ranges::range_value_t<First>>(options, first, second);
}

/// The overlapping pairs among the caller's own objects. `to_shape` is a function or a pointer to a member.
template <std::ranges::input_range Objects, class ToShape>
  requires detail::Shape<detail::Projected<Objects, ToShape>>
[[nodiscard]] std::vector<Pair> find_pairs(Objects&& objects, ToShape to_shape, const Options& options = {}) {
  return detail::find_once<detail::Projected<Objects, ToShape>>(options, objects, std::move(to_shape));
}

}  // namespace abut
