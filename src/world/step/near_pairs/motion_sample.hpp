// How fast and how large the objects that moved are, judged from a few of them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <limits>
#include <span>

#include "world/state/objects.hpp"
#include "world/state/overwrite.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {

template <std::size_t D>
struct MotionSample {
  /// Its coefficients, from the constant up.
  using Polynomial = std::array<double, D + 1>;

  double top_speed = 0, usual_top_speed = 0;  ///< with and without the outliers
  /// The chance that two boxes meet goes by the volume of a box whose sides are the sums of theirs. This is
  /// the total of that over some pairs, as a function of a length that is added to each side.
  Polynomial volume{};

  /// How many times as many pairs there are among boxes that each reach this much further.
  [[nodiscard]] double pair_growth(double reach) const {
    if (volume[D] == 0) return 1;
    double grown = 0;
    for (std::size_t k = D + 1; k-- > 0;) grown = grown * 4 * reach + volume[k];
    return grown / std::max(volume[0], grown / thresholds::max_pair_growth);
  }

  template <class T>
  static Polynomial volume_of(const Box<D, T>& a, const Box<D, T>& b) {
    Polynomial product{1};
    for (std::size_t d = 0; d < D; ++d) {
      const double side =
          std::min<double>((a.max[d] - a.min[d]) + (b.max[d] - b.min[d]), thresholds::max_side);
      for (std::size_t k = d + 1; k > 0; --k) product[k] = product[k] * side + product[k - 1];
      product[0] *= side;
    }
    return product;
  }
};

template <std::size_t D, class T>
MotionSample<D> sample_motion(const Objects<D, T>& objects) {
  using namespace thresholds;
  const std::size_t changed = objects.changed.size();
  const std::size_t wanted =
      std::clamp(changed / objects_per_motion_sample, min_motion_sample, max_motion_sample);
  std::array<Slot, max_motion_sample> slots;
  std::size_t count = 0;
  objects.changed.sample(std::min(changed, wanted), [&](Slot slot) {
    if (!objects.refiltered.contains(slot)) slots[count++] = slot;
  });
  MotionSample<D> sample;
  if (count == 0) return sample;

  std::array<double, max_motion_sample> storage;
  const std::span values(storage.data(), count);
  const auto nth = [&](std::size_t n) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(n));
    return values[n];
  };
  const List<Box<D, T>>&before = objects.before.boxes, &now = objects.now.boxes;
  for (std::size_t i = 0; i < count; ++i) values[i] = speed_of(before[slots[i]], now[slots[i]]);
  sample.top_speed = std::ranges::max(values);
  sample.usual_top_speed = nth(count - 1 - count / sampled_per_outlier);

  const auto volume_at = [&](std::size_t i) {
    return sample.volume_of(now[slots[i]], now[slots[(i + 1) % count]]);
  };
  for (std::size_t i = 0; i < count; ++i) values[i] = volume_at(i)[0];
  const double max_volume = nth(count / 2) * giant_volume;
  for (std::size_t i = 0; i < count; ++i)
    if (const auto volume = volume_at(i); volume[0] <= max_volume)
      std::ranges::transform(sample.volume, volume, sample.volume.begin(), std::plus());
  return sample;
}

/// A limit is a normal number of T, with room below it for rounding and above it for a lifetime's reach.
template <class T>
double limit_for(double speed, double present_limit) {
  using namespace thresholds;
  if (present_limit > 0 && speed <= present_limit &&
      speed * speed_headroom >= present_limit * min_share_of_limit)
    return present_limit;
  return static_cast<T>(std::clamp<double>(speed * speed_headroom, std::numeric_limits<T>::min() * 0x1p20,
                                           std::numeric_limits<T>::max() * 0x1p-20));
}

}  // namespace abut::detail
