// The strategy that searches all the objects afresh.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "search/sort_pairs.hpp"
#include "world/state/pair_set.hpp"
#include "world/step/workspace.hpp"

namespace abut::detail {

/// The strategy that needs no cache and cannot give up: the last step's pairs are tested again for those that
/// ended, and everything is searched for those that began.
template <std::size_t D, class T>
void step_everything(const PairSet& pairs, Workspace<D, T>& workspace) {
  workspace.add_failing(pairs);
  workspace.search_for_began(workspace.objects().now.occupied);
}

/// The same, for when `before` cannot be trusted to say which pairs the last step found. Every pair of that
/// step ends and every pair now begins, unless it would do both.
template <std::size_t D, class T>
void step_from_scratch(const PairSet& pairs, Workspace<D, T>& workspace, List<Pair>& scratch) {
  Events& events = workspace.events;
  workspace.search_for_all();
  sort_pairs(events, scratch.overwrite(events.size()), workspace.workers());
  const std::size_t found = events.size();
  events.reserve(found + pairs.size);
  pairs.for_each([&](Pair pair) { events.push_back(event_of(pair, false)); });
  const std::span<const Pair> begins(events.data(), found), ends(events.data() + found, pairs.size);
  Pair* const changes = scratch.overwrite(events.size());
  events.assign(
      {changes, std::ranges::set_symmetric_difference(begins, ends, changes, {}, pair_of, pair_of).out});
}

}  // namespace abut::detail
