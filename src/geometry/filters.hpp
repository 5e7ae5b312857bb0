// The definition of which filters may pair.
#pragma once

#include <abut/filter.hpp>

namespace abut::detail {

inline bool may_pair(const Filter& a, const Filter& b) {
  return ((a.category & b.mask) != 0) & ((b.category & a.mask) != 0) &
         ((a.group == 0) | (a.group != b.group));
}

/// A filter that may pair with whatever either of these may. It stands for a whole set of objects.
inline Filter either(const Filter& a, const Filter& b) {
  return {a.category | b.category, a.mask | b.mask, a.group == b.group ? a.group : 0};
}

/// Filters that are not picky all pair with each other, so a world without picky ones needs no filtering.
inline bool is_picky(const Filter& filter) {
  return (filter.category & filter.mask & 1) == 0 || filter.group != 0;
}

}  // namespace abut::detail
