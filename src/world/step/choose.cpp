#include "world/step/choose.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <span>

#include "support/instantiate.hpp"
#include "world/step/motion.hpp"
#include "world/step/thresholds.hpp"

namespace abut::detail {
namespace {

using namespace thresholds;

struct Workload {
  double objects, pairs, changed, refiltered;

  [[nodiscard]] double cost_around_changes() const {
    return changed * (probe_cost + probe_pair_cost * 2 * pairs / std::max(objects, 1.0));
  }
  [[nodiscard]] double cost_of_everything() const {
    return objects * search_cost + pairs * searched_pair_cost;
  }
  /// Those that a list of near pairs would follow, and the pairs that have one of them.
  [[nodiscard]] double awake() const {
    return changed * min_objects_per_awake <= objects ? changed : objects;
  }
  [[nodiscard]] double awake_pairs() const {
    const double asleep = 1 - awake() / std::max(objects, 1.0);
    return pairs * (1 - asleep * asleep);
  }
  /// No list can be cheaper.
  [[nodiscard]] double floor_of_near_pairs() const {
    return awake() * follow_cost + awake_pairs() * listed_pair_cost;
  }

  /// `jumpers` is how many objects become strays at each step.
  [[nodiscard]] double cost_of_near_pairs(double listed, double lifetime, double jumpers) const {
    const double strays = jumpers * lifetime;
    if (strays * min_objects_per_stray * 2 > objects) return std::numeric_limits<double>::infinity();
    return awake() * follow_cost + (objects + awake()) / 2 * listing_cost / lifetime +
           listed * (listed_pair_cost + listing_pair_cost / lifetime) +
           (strays > 0 ? objects * stray_search_cost + strays * stray_cost : 0);
  }
};

/// How fast and how large the objects that moved are.
template <std::size_t D>
struct MotionSample {
  double top_speed = 0, usual_top_speed = 0;  ///< with and without the outliers
  std::array<double, D> mean_sides{};

  /// How many times as many pairs there are among boxes that each reach this much further.
  [[nodiscard]] double pair_growth(double reach) const {
    double growth = 1;
    for (const double side : mean_sides) growth *= 1 + 2 * reach / std::max(side, reach / 16);
    return growth;
  }
};

template <std::size_t D, class T>
MotionSample<D> sample_motion(const Objects<D, T>& objects) {
  const std::size_t changed = objects.changed.size();
  const std::size_t wanted =
      std::clamp(changed / objects_per_motion_sample, min_motion_sample, max_motion_sample);
  std::array<double, max_motion_sample> speeds;
  std::size_t count = 0;
  MotionSample<D> sample;
  objects.changed.sample(std::min(changed, wanted), [&](Slot slot) {
    if (objects.refiltered.contains(slot)) return;
    const Box<D, T>& now = objects.now.boxes[slot];
    speeds[count++] = speed_of(objects.before.boxes[slot], now);
    for (std::size_t d = 0; d < D; ++d)  // an endless side would hide all the others
      if (const double side = double{now.max[d]} - double{now.min[d]}; std::isfinite(side))
        sample.mean_sides[d] += side;
  });
  if (count == 0) return sample;

  for (double& side : sample.mean_sides) side /= static_cast<double>(count);
  const std::size_t outliers = count / sampled_per_outlier;
  std::partial_sort(speeds.begin(), speeds.begin() + outliers + 1, speeds.begin() + count, std::greater());
  sample.top_speed = speeds[0];
  sample.usual_top_speed = speeds[outliers];
  return sample;
}

/// A limit is a normal number of T, with room below it for rounding and above it for a lifetime's reach.
template <class T>
double limit_for(double speed, double present_limit) {
  if (present_limit > 0 && speed <= present_limit &&
      speed * speed_headroom >= present_limit * min_share_of_limit)
    return present_limit;
  return static_cast<T>(std::clamp<double>(speed * speed_headroom, std::numeric_limits<T>::min() * 0x1p20,
                                           std::numeric_limits<T>::max() * 0x1p-20));
}

struct CostedPlan {
  ListPlan plan;
  double cost = std::numeric_limits<double>::infinity();
};

template <std::size_t D, class T>
CostedPlan cheapest_plan(const Objects<D, T>& objects, const Workload& work, const ListPlan& present) {
  const MotionSample<D> sample = sample_motion(objects);
  const double fattened = (1 + work.awake() / work.objects) / 2;  // of the two boxes of a pair
  CostedPlan best;
  for (const double speed : {sample.top_speed, sample.usual_top_speed}) {
    const double limit = limit_for<T>(speed, present.speed_limit);
    const double jumpers =
        work.refiltered + (sample.top_speed > limit ? work.changed / sampled_per_outlier : 0);
    for (const std::size_t lifetime : lifetimes) {
      const auto steps = static_cast<double>(lifetime);
      const double listed = (work.awake_pairs() + work.awake() / objects_per_chance_pair) *
                            sample.pair_growth(limit * (steps - 1) * fattened);
      const double cost = work.cost_of_near_pairs(listed, steps, jumpers) *
                          (lifetime == present.lifetime ? incumbent_share : 1);
      if (cost < best.cost) best = {{lifetime, limit}, cost};
    }
  }
  return best;
}

/// One that keeps the list short whatever the motion, by letting any number of objects stray.
template <std::size_t D, class T>
ListPlan forced_plan(const Objects<D, T>& objects, const ListPlan& present) {
  const MotionSample<D> sample = sample_motion(objects);
  const double speed =
      std::min(sample.usual_top_speed, std::ranges::min(sample.mean_sides) / (4 * forced_lifetime));
  return {forced_lifetime, limit_for<T>(speed, present.speed_limit)};
}

}  // namespace

template <std::size_t D, class T>
StepChoice choose(const Objects<D, T>& objects, std::size_t pairs, const StepHistory& history) {
  const Workload work{static_cast<double>(objects.size()), static_cast<double>(pairs),
                      static_cast<double>(objects.changed.size()),
                      static_cast<double>(objects.refiltered.size())};
  const ListPlan present = history.list_age > 0 ? history.last.plan : ListPlan{};
  if (history.forced == StepStrategy::near_pairs)
    return {StepStrategy::near_pairs, forced_plan(objects, present)};
  if (history.forced) return {*history.forced};

  const auto weight = [&](StepStrategy strategy) {
    return strategy == history.last.strategy ? incumbent_share : 1;
  };
  const double around = work.cost_around_changes() * weight(StepStrategy::around_changes);
  const double everything = work.cost_of_everything() * weight(StepStrategy::everything);
  if (around <= std::min(work.floor_of_near_pairs(), everything)) return {StepStrategy::around_changes};

  const StepStrategy without_list =
      around <= everything ? StepStrategy::around_changes : StepStrategy::everything;
  if (objects.size() < min_objects_for_list) return {without_list};
  if (history.steps_until_review > 0)
    return history.list_age > 0 ? StepChoice{StepStrategy::near_pairs, present} : StepChoice{without_list};

  const CostedPlan list = cheapest_plan(objects, work, present);
  // A step in which much came or went says nothing about the steps to come.
  const bool is_typical = work.refiltered * 2 < work.changed;
  return {list.cost < std::min(around, everything) ? StepStrategy::near_pairs : without_list, list.plan,
          is_typical};
}

void StepHistory::record(const StepChoice& choice, bool finished, bool has_strays) {
  const bool listing = choice.strategy == StepStrategy::near_pairs;
  steps_until_review =
      choice.reviewed ? steps_between_reviews : std::max<std::size_t>(steps_until_review, 1) - 1;
  if (listing) ++list_age;
  if (!listing || !finished) {
    drop_list();
  } else {
    if (list_age >= steps_to_pay) last_wait = 0;
    if (has_strays) steps_until_review = 0;
  }
  last = finished ? choice : StepChoice{StepStrategy::everything};
}

void StepHistory::drop_list() {
  if (list_age > 0 && list_age < steps_to_pay) {
    last_wait = std::clamp(2 * last_wait, min_wait, max_wait);
    steps_until_review = last_wait;
  }
  list_age = 0;
}

#define ABUT_INSTANTIATE(D, T) \
  template StepChoice choose(const Objects<D, T>&, std::size_t, const StepHistory&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail

std::string_view abut::name(StepStrategy strategy) noexcept {
  switch (strategy) {
    case StepStrategy::around_changes:
      return "around_changes";
    case StepStrategy::near_pairs:
      return "near_pairs";
    case StepStrategy::everything:
      return "everything";
  }
  return "unknown";
}
