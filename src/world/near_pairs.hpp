#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "support/list.hpp"
#include "world/events.hpp"
#include "world/filtered_search.hpp"
#include "world/forest.hpp"
#include "world/motion.hpp"
#include "world/objects.hpp"

namespace abut::detail {

/// For a world in which everything moves, but slowly. Each object gets a cell larger than itself, and the
/// pairs whose cells meet are listed once (a Verlet list). While objects keep to their cells, a step tests
/// that list and searches nothing. One that leaves its cell is a stray.
///
/// Objects that only tremble, as in a settling heap, get thin cells that may last for ever, and their few
/// strays are searched for apart. Objects that travel get cells that last a few steps.
template <std::size_t D, class T>
class NearPairs {
public:
  /// Call it at each step that this might serve. If it returns true, call `add_events` next; if the step
  /// then fails, or at a step without this call, call `drop`.
  bool prepare(const Objects<D, T>& objects, std::size_t pairs, FilteredSearch<D, T>& search,
               Nursery<D, T>& nursery, const Workers& workers);

  /// Adds every event between two objects that are not strays, and perhaps some others.
  void add_events(const Objects<D, T>& objects, const Workers& workers, Events& events);

  void drop() noexcept;

  [[nodiscard]] std::span<const Slot> strays() const { return strays_.members(); }
  /// The cells of all the other objects.
  [[nodiscard]] ForestView<D, T> cells() const { return forest_.view(); }

private:
  bool make_cells(const Objects<D, T>& objects);
  bool still_serves(const Objects<D, T>& objects);
  bool list_pairs(const Objects<D, T>& objects, std::size_t pairs, FilteredSearch<D, T>& search,
                  const Workers& workers);
  void plant_cells(const Objects<D, T>& objects, Nursery<D, T>& nursery);
  void note_strays(const Objects<D, T>& objects);

  std::optional<Lookahead> lookahead_;
  StepCosts costs_{};
  List<Box<D, T>> cells_;  // by slot
  Forest<D, T> forest_;
  SlotSet strays_;
  List<Pair> pairs_;
  List<std::uint64_t> paired_, paired_next_;  // a bit for each of pairs_
  List<std::uint64_t> inside_;                // a bit for each of cells_
  bool planted_ = false;                      // the forest is needed only once there is a stray
  bool in_use_ = false, trembling_ = false, filters_changed_ = false;
  std::size_t steps_served_ = 0, steps_to_wait_ = 0, last_wait_ = 0;
};

}  // namespace abut::detail
