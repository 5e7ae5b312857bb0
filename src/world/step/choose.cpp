#include "world/step/choose.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "support/instantiate.hpp"
#include "world/step/near_pairs/motion_sample.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using namespace thresholds;

double cost_of_a_listed_pair(double lifetime) { return listed_pair_cost + listing_pair_cost / lifetime; }

struct Workload {
  double objects, pairs, changed, refiltered, removed;
  double last_new_outliers;  ///< Under the list in use, for reasons that no sample shows too.

  [[nodiscard]] double cost_of_probes(double count) const {
    return count * (probe_cost + probe_pair_cost * 2 * pairs / std::max(objects + removed, 1.0));
  }
  /// The removed objects may have no pairs, however many the others have.
  [[nodiscard]] bool sweep_pays() const { return pairs * swept_pair_cost < removed * probe_cost; }
  [[nodiscard]] double cost_around_changes() const {
    return sweep_pays() ? cost_of_probes(changed - removed) + pairs * swept_pair_cost
                        : cost_of_probes(changed);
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
  /// Without the pairs. A sleeper is half the work of an object that is awake.
  [[nodiscard]] double cost_of_listing() const { return (objects + awake()) / 2 * listing_cost; }
  /// No list can be cheaper.
  [[nodiscard]] double floor_of_near_pairs() const {
    return awake() * follow_cost + awake_pairs() * listed_pair_cost;
  }

  /// `new_outliers` is how many objects become outliers at each step.
  [[nodiscard]] double cost_of_near_pairs(double listed, double lifetime, double new_outliers) const {
    const double outliers = new_outliers * lifetime;
    if (outliers * min_objects_per_expected_outlier > objects) return std::numeric_limits<double>::infinity();
    return awake() * follow_cost + cost_of_listing() / lifetime + listed * cost_of_a_listed_pair(lifetime) +
           (outliers > 0 ? objects * outlier_search_cost + outliers * outlier_cost : 0);
  }
};

struct CostedPlan {
  ListPlan plan;
  double cost = std::numeric_limits<double>::infinity();
};

template <std::size_t D, class T>
CostedPlan cheapest_plan(const Objects<D, T>& objects, const Workload& work, const ListPlan& present) {
  const MotionSample<D> sample = sample_motion(objects);
  const double fattened = (1 + work.awake() / work.objects) / 2;  // of the two boxes of a pair
  CostedPlan best;
  // A batch of boxes tells the true top speed, which a sample misses where the fast objects are few.
  const double top_speed = objects.top_speed;
  const bool is_known = top_speed != Objects<D, T>::unknown_speed;
  const std::array speeds{sample.top_speed, sample.usual_top_speed, top_speed};
  for (const double speed : std::span(speeds).first(is_known ? 3 : 2)) {
    const double limit = limit_for<T>(speed, present.speed_limit);
    const double speeders = sample.top_speed > limit        ? work.changed / sampled_per_outlier
                            : is_known && top_speed > limit ? 1
                                                            : 0;
    const bool has_no_surprises = top_speed <= limit && work.awake() == work.objects;
    const double new_outliers =
        std::max(work.refiltered + speeders, has_no_surprises ? 0 : work.last_new_outliers);
    for (const std::size_t lifetime : lifetimes) {
      const auto life = static_cast<double>(lifetime);
      const double listed = (work.awake_pairs() + work.awake() / objects_per_chance_pair) *
                            sample.pair_growth(limit * (life - 1) * fattened);
      const double cost = work.cost_of_near_pairs(listed, life, new_outliers) *
                          (lifetime == present.lifetime ? incumbent_share : 1);
      if (cost < best.cost) best = {{lifetime, limit, static_cast<std::size_t>(listed)}, cost};
    }
  }
  return best;
}

template <std::size_t D, class T>
StepChoice cheapest_choice(const Objects<D, T>& objects, const Workload& work, const StepHistory& history) {
  const ListPlan present = history.list_age > 0 ? history.last.plan : ListPlan{};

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
    return history.list_age > 0 ? StepChoice{StepStrategy::near_pairs, present, {}, without_list}
                                : StepChoice{without_list};

  const double slowest =
      work.floor_of_near_pairs() +
      work.cost_of_listing() * (history.list_age > 0 ? 1.0 / max_slabs : first_listing_share);
  if (slowest > around * max_unevenness) return {without_list};

  CostedPlan list = cheapest_plan(objects, work, present);
  const double saving = std::min(around, everything) - list.cost;
  const auto length = static_cast<double>(list.plan.length);
  if (saving > 0) {
    const double paying_length =
        length + saving / cost_of_a_listed_pair(static_cast<double>(list.plan.lifetime));
    list.plan.max_length = paying_length * max_share_to_keep;
    list.plan.max_first_length =
        paying_length *
        (history.steps_since_load < steps_to_settle ? max_share_while_settling : max_share_to_begin);
  }
  const bool pays = saving > 0 && (history.list_age > 0 || length <= list.plan.max_first_length);
  // A step in which much came or went says nothing about the steps to come.
  const bool is_typical = work.refiltered < work.changed - work.refiltered;
  return {pays ? StepStrategy::near_pairs : without_list, list.plan,
          is_typical ? std::min(objects_between_reviews / objects.size(), max_steps_between_reviews) : 0,
          without_list};
}

}  // namespace

template <std::size_t D, class T>
StepChoice choose(const Objects<D, T>& objects, std::size_t pairs, const StepHistory& history) {
  std::size_t removed = 0;
  objects.refiltered.for_each_word([&](std::size_t word, std::uint64_t bits) {
    removed += count_bits(bits & ~objects.now.occupied.word(word));
  });
  const Workload work{static_cast<double>(objects.size()),
                      static_cast<double>(pairs),
                      static_cast<double>(objects.changed.size()),
                      static_cast<double>(objects.refiltered.size()),
                      static_cast<double>(removed),
                      static_cast<double>(history.new_outliers)};
  StepChoice choice = cheapest_choice(objects, work, history);
  choice.sweeps_pairs = work.sweep_pays();
  choice.budget = static_cast<std::ptrdiff_t>(min_probe_budget + probe_budget_per_object * objects.size() +
                                              probe_budget_per_pair * pairs);
  choice.plan.max_outliers = objects.size() / min_objects_per_outlier;
  return choice;
}

void StepHistory::record(const StepChoice& choice, StepStrategy used, std::size_t outliers_added) {
  const bool finished = used == choice.strategy;
  const bool listing = choice.strategy == StepStrategy::near_pairs;
  steps_until_review = choice.stands_for.value_or(std::max<std::size_t>(steps_until_review, 1) - 1);
  if (listing) ++list_age;
  if (!listing || !finished) {
    drop_list();
  } else {
    if (list_age >= steps_to_pay) last_wait = 0;
    new_outliers = outliers_added;
    if (new_outliers > 0) steps_until_review = 0;
  }
  last = finished ? choice : StepChoice{used};
}

void StepHistory::drop_list() {
  if (list_age > 0 && list_age < steps_to_pay) {
    last_wait = std::clamp(2 * last_wait, min_wait, max_wait);
    steps_until_review = last_wait;
  }
  list_age = new_outliers = 0;
}

ABUT_INSTANTIATE_FUNCTION(choose);

}  // namespace abut::detail
