// The choice of a step's strategy. It is a function of the objects and of how the last steps went.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include <abut/stats.hpp>

#include "world/state/objects.hpp"

namespace abut::detail {

/// How a list of near pairs is kept.
struct ListPlan {
  std::size_t lifetime = 0;  ///< The steps for which a part of the list serves.
  double speed_limit = 0;    ///< How far a bound may go in one step, before its object counts as an outlier.
  std::size_t length = 0;    ///< The pairs that it is expected to have.
  /// It is not begun if it would be longer than the first of these, and is given up beyond the second.
  double max_first_length = std::numeric_limits<double>::infinity(), max_length = max_first_length;
  std::size_t max_outliers = std::numeric_limits<std::size_t>::max();  ///< It is given up beyond this.
};

struct StepChoice {
  StepStrategy strategy = StepStrategy::around_changes;
  ListPlan plan{};                          ///< For near_pairs.
  std::optional<std::size_t> stands_for{};  ///< If the motion was sampled: the steps until it is again.
  StepStrategy without_list = StepStrategy::everything;  ///< What to do if near_pairs gives up.
  /// For around_changes, which gives up after this many nodes and candidates.
  std::ptrdiff_t budget = std::numeric_limits<std::ptrdiff_t>::max();
  bool sweeps_pairs = false;  ///< For around_changes: the objects that were removed do not probe.
};

struct StepHistory {
  StepChoice last;
  /// Until then, the last choice between near_pairs and everything stands.
  std::size_t steps_until_review = 0;
  std::size_t steps_since_load = 0;
  std::size_t list_age = 0;      ///< The steps that the list in use has served.
  std::size_t new_outliers = 0;  ///< The objects that became outliers at its last step.
  std::size_t last_wait = 0;     ///< Imposed after the last list that did not pay.

  /// `used` differs from the choice if that gave up.
  void record(const StepChoice& choice, StepStrategy used, std::size_t outliers_added);
  /// The next step cannot carry on with the list.
  void drop_list();
};

template <std::size_t D, class T>
StepChoice choose(const Objects<D, T>& objects, std::size_t pairs, const StepHistory& history);

/// A world calls `choose` through this. Any choice gives the same events, so the tests put in their own.
template <std::size_t D, class T>
using Chooser = StepChoice (*)(const Objects<D, T>&, std::size_t, const StepHistory&);

}  // namespace abut::detail
