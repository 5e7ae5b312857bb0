#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "search/sort_pairs.hpp"
#include "support/workers.hpp"
#include "world/events.hpp"
#include "world/filtered_search.hpp"
#include "world/index.hpp"
#include "world/near_pairs.hpp"
#include "world/objects.hpp"
#include "world/pair_set.hpp"

namespace abut::detail {

/// Finds a step's events. A pair began if it holds in the world's `now` and not in its `before`, and ended
/// if the reverse, so no pair is ever looked up. There are three ways to come by the pairs worth asking
/// about:
///
///  - where little has changed, search around that;
///  - where everything moves slowly, test a list of pairs that are near each other;
///  - otherwise search everything, and test the last step's pairs again.
///
/// All give the same events, and all that is kept here can be thrown away.
template <std::size_t D, class T>
class EventFinder {
public:
  struct Step {
    Objects<D, T>& objects;
    Index<D, T>& index;
    Nursery<D, T>& nursery;
    PairSet& pairs;  ///< of the last step
    Workers workers;
  };

  /// In ascending order, and valid until the next call.
  const Events& find(const Step& step);

  /// Must be called unless the next `find` is for the step that follows the last one.
  void forget() noexcept { near_.drop(); }

private:
  using Moment = Snapshot<D, T>;

  bool find_around_changes(const Step& step);
  bool find_among_near_pairs(const Step& step);
  void find_everywhere(const Step& step);

  bool probe(const Step& step, std::span<const Slot> slots, const ForestView<D, T>& forest, bool at_rest);
  void search_among(const Step& step, std::span<const Slot> slots);
  void search_for_events(const Step& step, const Moment& in, const Moment& not_in, List<Pair>& found,
                         auto search);

  FilteredSearch<D, T> search_;
  NearPairs<D, T> near_;
  List<Pair> candidates_;
  List<std::uint64_t> bits_;
  PairSorter sorter_;
  Events events_;
};

}  // namespace abut::detail
