#include "world/step/stepper.hpp"

#include <algorithm>
#include <utility>

#include "support/instantiate.hpp"
#include "world/step/around_changes.hpp"
#include "world/step/everything.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {

template <std::size_t D, class T>
void Stepper<D, T>::step(State<D, T>& state, Index<D, T>& index, const Workers& workers,
                         Canceller* canceller) {
  const Objects<D, T>& objects = state.objects;
  if (!std::exchange(in_step_with_state_, false)) history_.drop_list();
  workspace_.tests = 0;
  index.regroup(objects);

  const bool from_scratch = !state.before_is_known && !objects.before.occupied.empty();
  const StepChoice choice = from_scratch ? StepChoice{StepStrategy::everything}
                                         : chooser_(objects, state.contacts.pairs.size, history_);

  workspace_.start(objects, state.contacts.pairs.size, workers);
  workspace_.search.listen_to(canceller);
  StepStrategy used = choice.strategy;
  if (from_scratch) {
    step_from_scratch(state.contacts.pairs, workspace_, scratch_);
  } else {
    while (!find_events(used, choice, state, index)) {
      used = used == StepStrategy::near_pairs ? choice.without_list : StepStrategy::everything;
      workspace_.events.clear();
    }
  }
  // A world that has just doubled is most likely a level that has just been loaded. Its tree is better built
  // now than in the middle of play, and if it is the largest yet, no later step is likely to need as much
  // scratch memory.
  const bool is_loading = objects.size() > 2 * objects.before.occupied.size() + thresholds::min_level_size;
  const bool is_largest_load = is_loading && objects.size() > 2 * peak_size_;
  if (is_loading) index.prepare(objects, workers);
  if (is_largest_load) index.release_scratch();

  const WorldStats stats{0, used, objects.changed.size(), workspace_.tests};
  state.apply_step(workspace_.events, scratch_, workers);
  state.last_step = stats;
  state.before_is_known = true;
  // A step in which nothing changed leaves the list of near pairs as good as it was.
  if (stats.changed > 0 || choice.strategy != StepStrategy::around_changes)
    history_.record(choice, used, near_pairs_.new_outliers());
  history_.steps_since_load = is_loading ? 0 : history_.steps_since_load + 1;
  if (is_largest_load) {
    workspace_ = {};
    scratch_ = {};
  }
  peak_size_ = std::max(peak_size_, objects.size());
  in_step_with_state_ = true;
}

/// False if the strategy gave up.
template <std::size_t D, class T>
bool Stepper<D, T>::find_events(StepStrategy strategy, const StepChoice& choice, const State<D, T>& state,
                                Index<D, T>& index) {
  switch (strategy) {
    case StepStrategy::around_changes:
      return step_around_changes(choice, state.contacts.pairs, index, workspace_);
    case StepStrategy::near_pairs:
      return near_pairs_.step(choice.plan, history_.list_age > 0, workspace_);
    case StepStrategy::everything:
      step_everything(state.contacts.pairs, workspace_);
  }
  return true;
}

template <std::size_t D, class T>
void Stepper<D, T>::validate(const State<D, T>& state) const {
  if (in_step_with_state_ && history_.list_age > 0) near_pairs_.validate(state.objects);
}

ABUT_INSTANTIATE_CLASS(Stepper);

}  // namespace abut::detail
