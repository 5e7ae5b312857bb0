#include "world/state/pair_set.hpp"

#include <algorithm>
#include <functional>

#include "world/state/pair_merge.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using thresholds::base_per_toggled;

/// Toggles `few` in `list`, which gains at most `max_added`. The list makes way for its own new contents: a
/// second one would double the memory that a fold goes through.
void toggle_in(List<Pair>& list, std::span<const Pair> few, std::size_t max_added) {
  const std::size_t size = list.size(), lead = max_added + merge_lead;
  list.set_size(size + lead);
  std::copy_backward(list.begin(), list.begin() + size, list.end());
  list.set_size(toggle_pairs({list.data() + lead, size}, few, list.data()));
}

}  // namespace

void PairSet::reserve(std::size_t changes, std::size_t added) {
  const std::size_t max_toggled =
      toggled.empty() ? std::min(changes, base.size() / base_per_toggled) : toggled.size() + changes;
  toggled.reserve(room_for_changes(max_toggled, size + added) + merge_lead);

  // To outgrow the long list is to copy it in one frame, so that should be rare. Room that is not used is
  // never touched.
  const std::size_t room = base.size() + toggled.size() + added + merge_lead;
  if (room > base.capacity()) base.reserve_exactly(with_headroom<Pair>(room) + room / 2);
  base.reserve(room);
}

void PairSet::toggle(std::span<const Pair> changes, std::size_t added, Stamp stamp) noexcept {
  if (changes.empty()) return;
  const bool was_empty = size == 0;
  size = size + added - (changes.size() - added);
  if (was_empty) {
    base.assign(changes);
  } else if (toggled.empty() && changes.size() > base.size() / base_per_toggled) {
    toggle_in(base, changes, added);
  } else {
    const std::size_t max_added = toggled.size() + added;
    toggle_in(toggled, changes, changes.size());
    rewritten += toggled.size();
    // It is not folded until it has cost as much as folding does, or has stopped being short.
    if (rewritten <= base.size() && toggled.size() <= base.size() / base_per_toggled) return;
    toggle_in(base, toggled, std::min(max_added, toggled.size()));
  }
  toggled.clear();
  rewritten = 0;
  base_stamp = stamp;
}

void PairSet::validate() const {
  for (const List<Pair>* list : {&base, &toggled}) {
    ABUT_CHECK(std::ranges::adjacent_find(*list, std::greater_equal()) == list->end());
    ABUT_CHECK(std::ranges::all_of(*list, [](Pair pair) { return pair.a < pair.b; }));
  }
  std::size_t in_both = 0;
  for (const Pair pair : toggled) in_both += std::ranges::binary_search(base, pair);
  ABUT_CHECK(size == base.size() + toggled.size() - 2 * in_both);
}

}  // namespace abut::detail
