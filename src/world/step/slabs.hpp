#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>

#include "world/state/snapshot.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {

/// All of space, cut across one axis.
template <class T>
struct SlabLayout {
  static constexpr T infinity = std::numeric_limits<T>::infinity();

  std::size_t axis = 0, count = 1;
  std::array<T, thresholds::max_slabs + 1> edges{-infinity,
                                                 infinity};  ///< Slab i runs from edge i to the next.
};

/// Cuts space into `count` slabs with about as many objects in each, across the axis on which the fewest come
/// within `reach` of a cut. If too many do on every axis, it is left whole.
template <std::size_t D, class T>
SlabLayout<T> cut_into_slabs(const Snapshot<D, T>& moment, std::size_t count, T reach) {
  SlabLayout<T> best;
  if (count == 1) return best;
  std::array<Box<D, T>, thresholds::slab_sample> storage;
  std::size_t size = 0;
  moment.occupied.sample(std::min(storage.size(), moment.occupied.size()),
                         [&](Slot slot) { storage[size++] = moment.boxes[slot]; });
  const std::span sample(storage.data(), size);

  auto fewest_crossings =
      static_cast<std::size_t>((thresholds::max_slabs_per_object - 1) * static_cast<double>(size));
  for (std::size_t axis = 0; axis < D && size > 0; ++axis) {
    const auto centre = [&](const Box<D, T>& box) {  // an endless side is taken to end at 0
      const auto finite = [](T x) { return std::isinf(x) ? 0 : x; };
      return finite(box.min[axis]) / 2 + finite(box.max[axis]) / 2;
    };
    std::ranges::sort(sample, {}, centre);
    SlabLayout<T> layout{axis, count};
    layout.edges[count] = layout.infinity;
    std::size_t crossings = 0;
    for (std::size_t i = 1; i < count; ++i) {
      const T edge = layout.edges[i] = centre(sample[i * size / count]);
      for (const Box<D, T>& box : sample)
        crossings += box.min[axis] - reach <= edge && edge <= box.max[axis] + reach;
    }
    if (crossings >= fewest_crossings) continue;
    fewest_crossings = crossings;
    best = layout;
  }
  return best;
}

}  // namespace abut::detail
