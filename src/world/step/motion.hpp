// Passes over the boxes of many slots, for a list of near pairs.
#pragma once

#include <cstddef>

#include <abut/shapes.hpp>

#include "support/list.hpp"
#include "world/state/overwrite.hpp"
#include "world/state/slot_set.hpp"

namespace abut::detail {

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
