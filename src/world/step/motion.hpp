// Passes over the boxes of many slots, for a list of near pairs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include <abut/shapes.hpp>

#include "support/list.hpp"
#include "world/state/slot_set.hpp"

namespace abut::detail {

/// How far any bound has gone. One that is infinite and stays so has not moved.
template <std::size_t D, class T>
T speed_of(const Box<D, T>& before, const Box<D, T>& now) {
  T speed = 0;
  for (std::size_t d = 0; d < D; ++d)  // in this order, `max` passes over the NaN of infinity less itself
    speed =
        std::max(std::max(speed, std::abs(now.min[d] - before.min[d])), std::abs(now.max[d] - before.max[d]));
  return speed;
}

// In both, the arrays cover whole words of slots, and `found` is overwritten in ascending order.

/// Finds those of `slots` whose speed is above `limit`.
template <std::size_t D, class T>
void find_speeding(const SlotSet& slots, const Box<D, T>* before, const Box<D, T>* now, T limit,
                   List<Slot>& found);

/// Finds those of `slots` whose boxes meet the stretch of `axis` from `low` to `high`.
template <std::size_t D, class T>
void find_in_slab(const SlotSet& slots, const Box<D, T>* boxes, std::size_t axis, T low, T high,
                  List<Slot>& found);

}  // namespace abut::detail
