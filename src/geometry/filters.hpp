// The definition of which objects may pair, wherever they are.
#pragma once

#include <compare>
#include <cstdint>

#include <abut/filter.hpp>

namespace abut::detail {

/// A caller's Filter, and one more reason why two objects can never pair. It has no padding.
struct PairFilter {
  std::uint64_t category = Filter{}.category;
  std::uint64_t mask = Filter{}.mask;
  std::uint32_t group = 0;
  /// Without `touching`, a bit for each axis on which the shape has no extent. Two shapes that share one
  /// cannot overlap, so a heap of points is no more work than a heap of bullets that ignore each other.
  std::uint32_t flat_axes = 0;

  [[nodiscard]] Filter given() const { return {category, mask, group}; }

  friend auto operator<=>(const PairFilter&, const PairFilter&) = default;
};

inline bool may_pair(const PairFilter& a, const PairFilter& b) {
  return ((a.category & b.mask) != 0) & ((b.category & a.mask) != 0) &
         ((a.group == 0) | (a.group != b.group)) & ((a.flat_axes & b.flat_axes) == 0);
}

/// A filter that may pair with whatever either of these may. It stands for a whole set of objects.
inline PairFilter either(const PairFilter& a, const PairFilter& b) {
  return {a.category | b.category, a.mask | b.mask, a.group == b.group ? a.group : 0,
          a.flat_axes & b.flat_axes};
}

/// Filters that are not selective all pair with each other, so a world of those needs no filtering.
inline bool is_selective(const PairFilter& filter) {
  return (filter.category & filter.mask & 1) == 0 || filter.group != 0 || filter.flat_axes != 0;
}

}  // namespace abut::detail
