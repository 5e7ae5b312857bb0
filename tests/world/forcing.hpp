// Makes a world take one strategy at every step, however slow, and never give it up.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <optional>

#include "world/core.hpp"
#include "world/step/near_pairs/motion_sample.hpp"

namespace abut::testing {

template <StepStrategy strategy, std::size_t D, class T>
detail::StepChoice always(const detail::Objects<D, T>& objects, std::size_t /*pairs*/,
                          const detail::StepHistory& history) {
  if (strategy != StepStrategy::near_pairs)
    return {.strategy = strategy, .sweeps_pairs = history.steps_since_load % 2 == 0};

  // The list is kept short whatever the motion, by letting any number of objects break the speed limit.
  constexpr std::size_t lifetime = 8;
  constexpr double max_growth = 4;
  const detail::MotionSample<D> sample = detail::sample_motion(objects);
  double speed = std::min(sample.usual_top_speed, double{std::numeric_limits<float>::max()});
  while (speed > 0 && sample.pair_growth(speed * lifetime) > max_growth) speed /= 2;
  return {strategy,
          {lifetime, detail::limit_for<T>(speed, history.list_age > 0 ? history.last.plan.speed_limit : 0)}};
}

/// With no strategy, the world chooses as usual.
template <std::size_t D, class T>
void force(World<D, T>& world, std::optional<StepStrategy> strategy) {
  using enum StepStrategy;
  detail::WorldAccess::core(world).choose_steps_by(strategy == around_changes ? always<around_changes, D, T>
                                                   : strategy == near_pairs   ? always<near_pairs, D, T>
                                                   : strategy == everything   ? always<everything, D, T>
                                                                              : detail::choose<D, T>);
}

}  // namespace abut::testing
