// One-off searches. For a search every frame, a PairFinder is faster, because it keeps its memory.
#pragma once

#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <abut/detail/shape_span.hpp>
#include <abut/groups.hpp>
#include <abut/impact.hpp>
#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/pair_finder.hpp>
#include <abut/periodic.hpp>

namespace abut {

namespace detail {

template <Shape S, class... Input>
std::vector<Pair> find_once(const Options& options, Input&&... input) {
  PairFinder<ShapeTraits<S>::dimensions, typename ShapeTraits<S>::Scalar> finder(options);
  const std::span<const Pair> pairs = finder.find(std::forward<Input>(input)...);
  return {pairs.begin(), pairs.end()};
}

template <Shapes Range>
inline constexpr std::size_t dimensions_of = ShapeTraits<std::ranges::range_value_t<Range>>::dimensions;

template <Shapes Range>
using FinderFor =
    PairFinder<dimensions_of<Range>, typename ShapeTraits<std::ranges::range_value_t<Range>>::Scalar>;

template <class Item>
std::vector<Item> to_vector(std::span<const Item> items) {
  return {items.begin(), items.end()};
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

/// The meetings of shapes that each travel by their delta, in ascending (t, a, b). See `impact`.
template <detail::Shapes Shapes>
[[nodiscard]] std::vector<detail::ImpactOf<std::ranges::range_value_t<Shapes>>> find_impacts(
    const Shapes& shapes, typename detail::FinderFor<Shapes>::Deltas deltas, const Options& options = {}) {
  return detail::to_vector(detail::FinderFor<Shapes>(options).find_impacts(shapes, deltas));
}

template <detail::Shapes First, detail::Shapes Second>
[[nodiscard]] std::vector<detail::ImpactOf<std::ranges::range_value_t<First>>> find_impacts(
    const First& first, typename detail::FinderFor<First>::Deltas first_deltas, const Second& second,
    typename detail::FinderFor<First>::Deltas second_deltas, const Options& options = {}) {
  return detail::to_vector(
      detail::FinderFor<First>(options).find_impacts(first, first_deltas, second, second_deltas));
}

/// The overlapping pairs in a space that wraps around. See PairFinder::find_periodic_pairs.
template <detail::Shapes Shapes>
[[nodiscard]] std::vector<ImagePair<detail::dimensions_of<Shapes>>> find_periodic_pairs(
    const Shapes& shapes, const PeriodicCell<detail::dimensions_of<Shapes>>& cell,
    const Options& options = {}) {
  return detail::to_vector(detail::FinderFor<Shapes>(options).find_periodic_pairs(shapes, cell));
}

template <detail::Shapes First, detail::Shapes Second>
[[nodiscard]] std::vector<ImagePair<detail::dimensions_of<First>>> find_periodic_pairs(
    const First& first, const Second& second, const PeriodicCell<detail::dimensions_of<First>>& cell,
    const Options& options = {}) {
  return detail::to_vector(detail::FinderFor<First>(options).find_periodic_pairs(first, second, cell));
}

}  // namespace abut
