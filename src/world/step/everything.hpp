// The strategy that searches all the objects afresh.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "search/sort_pairs.hpp"
#include "world/state/pair_set.hpp"
#include "world/step/workspace.hpp"

namespace abut::detail {

/// Replaces the events by the pairs that are in just one of two ascending runs: those before `middle`, and
/// the rest.
inline void cancel_repeats(Events& events, std::size_t middle, List<Pair>& scratch) {
  const std::span<const Pair> all = events;
  Pair* const out = scratch.overwrite(all.size());
  events.assign({out, std::ranges::set_symmetric_difference(all.first(middle), all.subspan(middle), out, {},
                                                            pair_of, pair_of)
                          .out});
}

/// The strategy that needs no cache and cannot give up: the last step's pairs are tested again for those that
/// ended, and everything is searched for those that began.
template <std::size_t D, class T>
void step_everything(const PairSet& pairs, Workspace<D, T>& workspace, List<Pair>& scratch) {
  workspace.add_failing(pairs.base);
  if (!pairs.toggled.empty()) {  // as in the set itself, a pair that is in both lists is in neither
    const std::size_t from_base = workspace.events.size();
    workspace.add_failing(pairs.toggled);
    cancel_repeats(workspace.events, from_base, scratch);
  }
  workspace.search_for_began(workspace.objects().now.occupied);
}

/// The same, for when `before` cannot be trusted to say which pairs the last step found. Every pair of that
/// step ends and every pair now begins, unless it would do both.
template <std::size_t D, class T>
void step_from_scratch(const PairSet& pairs, Workspace<D, T>& workspace, List<Pair>& scratch) {
  Events& events = workspace.events;
  workspace.search_for_all();
  sort_pairs(events, scratch.overwrite(events.size()));
  const std::size_t found = events.size();
  const std::span last(events.extend(pairs.size), pairs.size);
  std::ranges::set_symmetric_difference(pairs.base, pairs.toggled, last.begin());
  for (Pair& pair : last) pair = event_of(pair, false);
  cancel_repeats(events, found, scratch);
}

}  // namespace abut::detail
