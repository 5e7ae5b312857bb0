#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <abut/filter.hpp>
#include <abut/pair.hpp>
#include <abut/shapes.hpp>

#include "geometry/casts.hpp"
#include "geometry/filters.hpp"
#include "geometry/predicates.hpp"
#include "support/bit_lists.hpp"
#include "support/workers.hpp"
#include "world/slot_set.hpp"

namespace abut::detail {

/// The search box of a slot that holds no object. It meets nothing, not even an infinite box.
template <std::size_t D, class T>
inline constexpr Box<D, T> nowhere = [] {
  Box<D, T> box{};
  box.min.fill(std::numeric_limits<T>::quiet_NaN());
  box.max = box.min;
  return box;
}();

template <std::size_t D, class T>
bool is_somewhere(const Box<D, T>& box) {
  return !std::isnan(box.min[0]);
}

/// All that decides which objects pair, at one moment: each slot's shape and filter.
template <std::size_t D, class T>
class Snapshot {
public:
  explicit Snapshot(OverlapRule rule) : rule_(rule) {}

  void grow(std::size_t capacity);

  /// Both return whether the slot's shape is now different.
  bool set_shape(Slot slot, const Box<D, T>& box) noexcept {
    return set_any_shape(slot, Kind::box, box, rule_.margin == 0 ? box : rule_.search_box(box));
  }
  bool set_shape(Slot slot, const Sphere<D, T>& sphere) noexcept {
    return set_any_shape(slot, Kind::sphere, {sphere.center, {sphere.radius}},
                         enclosure(sphere, rule_.margin));
  }

  /// Writes the slots whose shapes are now different to `moved`, and returns how many they are.
  std::size_t set_shapes(std::span<const Id> ids, const Box<D, T>* boxes, Slot* moved) noexcept;
  std::size_t set_shapes(std::span<const Id> ids, const Sphere<D, T>* spheres, Slot* moved) noexcept;

  /// Sets the shapes of the slots from `first` on, if it is quick to see that all differ and to copy them.
  bool replace_shapes(Slot first, std::span<const Box<D, T>> boxes) noexcept;
  bool replace_shapes(Slot /*first*/, std::span<const Sphere<D, T>> /*spheres*/) noexcept { return false; }

  void set_filter(Slot slot, const Filter& filter) noexcept {
    picky_ = picky_ - is_picky(filters_[slot]) + is_picky(filter);
    filters_[slot] = filter;
  }

  void vacate(Slot slot) noexcept {
    set_any_shape(slot, Kind::box, nowhere<D, T>, nowhere<D, T>);
    set_filter(slot, {});
  }

  /// Takes the shapes of `other`, which differs only in the slots `changed` and uses none from `slots` on.
  void copy_shapes(const Snapshot& other, std::span<const Slot> changed, Slot slots) noexcept;

  [[nodiscard]] OverlapRule rule() const { return rule_; }
  /// Each slot's search box, which holds its shape and the margin.
  [[nodiscard]] const Box<D, T>* boxes() const { return boxes_.data(); }
  [[nodiscard]] const Filter* filters() const { return filters_.data(); }
  [[nodiscard]] bool occupied(Slot slot) const { return is_somewhere(boxes_[slot]); }

  /// `filters`, or null if none is picky.
  [[nodiscard]] const Filter* picky_filters() const { return picky_ > 0 ? filters() : nullptr; }
  [[nodiscard]] bool boxes_are_shapes() const { return spheres_ == 0 && rule_.margin == 0; }
  /// Whether any two objects overlap if their search boxes meet.
  [[nodiscard]] bool meeting_is_enough() const { return spheres_ == 0 && rule_.touching; }

  /// Calls `visit` with the slot's box or sphere. A caller that has the search box saves a cache miss.
  auto with_shape(Slot slot, const Box<D, T>& search_box, auto visit) const {
    if (spheres_ > 0 && kinds_[slot] == Kind::sphere)
      return visit(Sphere<D, T>{shapes_[slot].min, shapes_[slot].max[0]});
    return visit(rule_.margin == 0 ? search_box : shapes_[slot]);
  }
  auto with_shape(Slot slot, auto visit) const { return with_shape(slot, boxes_[slot], visit); }

  [[nodiscard]] bool paired(Pair pair) const {
    return meet(boxes_[pair.a], boxes_[pair.b]) && (picky_ == 0 || filters_agree(pair)) &&
           shapes_overlap(pair);
  }

  /// Sets bit i of `bits` to `paired(pairs[i])`. A caller that knows the filters to agree can skip them.
  void judge(std::span<const Pair> pairs, bool check_filters, std::uint64_t* bits,
             const Workers& workers = {}) const;

  /// As `judge`, and calls `use(part, first_word)` for each part of the list while it is still in cache.
  void judge_in_parts(std::span<const Pair> pairs, bool check_filters, std::uint64_t* bits,
                      const Workers& workers, auto use) const {
    const std::size_t length = workers.count() > 1 ? pairs.size() : 64 * word_bits;
    for (std::size_t first = 0; first < pairs.size(); first += length) {
      const std::span<const Pair> part = pairs.subspan(first, std::min(length, pairs.size() - first));
      judge(part, check_filters, bits + first / word_bits, workers);
      use(part, first / word_bits);
    }
  }

private:
  enum class Kind : std::uint8_t { box, sphere };

  bool set_any_shape(Slot slot, Kind kind, const Box<D, T>& shape, const Box<D, T>& search_box) noexcept {
    const bool own_box = kind == Kind::box && rule_.margin == 0;
    const bool differs = kinds_[slot] != kind || !(shape == (own_box ? boxes_ : shapes_)[slot]);
    spheres_ = spheres_ - (kinds_[slot] == Kind::sphere) + (kind == Kind::sphere);
    kinds_[slot] = kind;
    boxes_[slot] = search_box;
    if (!own_box) shapes_[slot] = shape;
    return differs;
  }

  void judge_part(std::span<const Pair> pairs, bool check_filters, std::uint64_t* bits) const;

  [[nodiscard]] bool filters_agree(Pair pair) const { return may_pair(filters_[pair.a], filters_[pair.b]); }

  /// For a pair whose search boxes meet.
  [[nodiscard]] bool shapes_overlap(Pair pair) const {
    return meeting_is_enough() || with_shape(pair.a, [&](const auto& a) {
             return with_shape(pair.b, [&](const auto& b) { return rule_(a, b); });
           });
  }

  OverlapRule rule_;
  std::vector<Box<D, T>> boxes_;
  /// Only for shapes that are not their own search box. A sphere's centre is in min, its radius in max[0].
  std::vector<Box<D, T>> shapes_;
  std::vector<Kind> kinds_;
  std::vector<Filter> filters_;
  std::size_t spheres_ = 0, picky_ = 0;
};

}  // namespace abut::detail
