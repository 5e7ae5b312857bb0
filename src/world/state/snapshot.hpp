// A world's shapes and filters at one moment, in arrays that are indexed by slot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <abut/shapes.hpp>

#include "geometry/exact_test.hpp"
#include "geometry/filters.hpp"
#include "support/list.hpp"
#include "world/state/slot_set.hpp"

namespace abut::detail {

/// The shapes of a slot that has no object. They meet nothing, not even an infinite box.
template <std::size_t D, class T>
inline constexpr Box<D, T> no_box = [] {
  Box<D, T> box{};
  box.min.fill(std::numeric_limits<T>::quiet_NaN());
  box.max = box.min;
  return box;
}();
template <std::size_t D, class T>
inline constexpr Sphere<D, T> no_sphere{no_box<D, T>.min, no_box<D, T>.min[0]};

/// How many objects call for more than a test of boxes. Where a count is 0, that work is skipped.
struct ObjectCounts {
  std::size_t spheres = 0;
  std::size_t custom_filters = 0;     ///< not the default
  std::size_t selective_filters = 0;  ///< see is_selective
  std::size_t without_category = 0;   ///< which no query sees
  std::size_t flat_shapes = 0;        ///< see PairFilter::flat_axes

  friend bool operator==(const ObjectCounts&, const ObjectCounts&) = default;
};

/// The lists that a world has only once it has needed them.
struct OptionalLists {
  bool spheres = false, filters = false;

  friend OptionalLists operator|(OptionalLists a, OptionalLists b) {
    return {a.spheres || b.spheres, a.filters || b.filters};
  }
  friend bool operator==(OptionalLists, OptionalLists) = default;
};

/// All that decides which objects pair, at one moment. The lists are indexed by slot.
template <std::size_t D, class T>
struct Snapshot {
  SlotSet occupied;
  List<Box<D, T>> boxes;  ///< Search boxes: each contains its object's shape and the margin.
  List<ShapeKind> kinds;
  List<Sphere<D, T>> spheres;  ///< Empty until there has been one. A box's entry means nothing.
  List<PairFilter> filters;    ///< Empty until there has been one that is not the default.
  ObjectCounts counts;

  [[nodiscard]] bool is_sphere(Slot slot) const {
    return counts.spheres > 0 && kinds[slot] == ShapeKind::sphere;
  }

  [[nodiscard]] PairFilter filter(Slot slot) const {
    return counts.custom_filters > 0 ? filters[slot] : PairFilter{};
  }

  /// `filters`, or null if all may pair.
  [[nodiscard]] const PairFilter* selective_filters() const {
    return counts.selective_filters > 0 ? filters.data() : nullptr;
  }

  [[nodiscard]] ShapeArrays<D, T> shapes() const {
    const bool mixed = counts.spheres > 0 && counts.spheres < occupied.size();
    return {boxes.data(), counts.spheres > 0 ? spheres.data() : nullptr, mixed ? kinds.data() : nullptr,
            boxes.size(), true};
  }

  [[nodiscard]] bool overlap(Pair pair, OverlapRule rule) const {
    std::uint64_t result = 0;
    test_pairs<D, T>({&pair, 1}, shapes(), shapes(), rule, &result);
    return (result & 1) != 0;
  }

  void vacate(Slot slot) noexcept {
    occupied.erase(slot);
    boxes[slot] = no_box<D, T>;
    if (!spheres.empty()) spheres[slot] = no_sphere<D, T>;
    set_kind(slot, ShapeKind::box);
    set_filter(slot, {});
  }

  void set_kind(Slot slot, ShapeKind kind) noexcept {
    counts.spheres = counts.spheres - (kinds[slot] == ShapeKind::sphere) + (kind == ShapeKind::sphere);
    kinds[slot] = kind;
  }

  void set_filter(Slot slot, const PairFilter& filter) noexcept {
    const PairFilter old = this->filter(slot);
    if (filter == old) return;
    counts.custom_filters = counts.custom_filters - (old != PairFilter{}) + (filter != PairFilter{});
    counts.selective_filters = counts.selective_filters - is_selective(old) + is_selective(filter);
    counts.without_category = counts.without_category - (old.category == 0) + (filter.category == 0);
    counts.flat_shapes = counts.flat_shapes - (old.flat_axes != 0) + (filter.flat_axes != 0);
    filters[slot] = filter;
  }
};

}  // namespace abut::detail
