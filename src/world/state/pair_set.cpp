#include "world/state/pair_set.hpp"

#include <algorithm>
#include <functional>

#include "world/state/pair_merge.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using thresholds::base_per_toggled;

/// Toggles `few` in `list`, by way of `spare`.
void toggle_in(List<Pair>& list, std::span<const Pair> few, List<Pair>& spare) {
  spare.set_size(toggle_pairs(list, few, spare.data()));
  list.swap(spare);
  spare.clear();
}

}  // namespace

void PairSet::reserve(std::size_t changes, std::size_t added, Scratch& scratch) {
  const std::size_t max_size = size + added;
  // The lists that trade places grow together, or the second would allocate a step after the first.
  for (List<Pair>* list : {&base, &scratch.base})
    list->reserve(max_size + std::max(toggled.size(), max_size / base_per_toggled));
  const std::size_t max_toggled =
      toggled.empty() ? std::min(changes, base.size() / base_per_toggled) : toggled.size() + changes;
  for (List<Pair>* list : {&toggled, &scratch.toggled})
    list->reserve(room_for_changes(max_toggled, max_size));
}

void PairSet::toggle(std::span<const Pair> changes, std::size_t added, Stamp stamp,
                     Scratch& scratch) noexcept {
  if (changes.empty()) return;
  const bool was_empty = size == 0;
  size = size + added - (changes.size() - added);
  if (was_empty) {
    base.assign(changes);
  } else if (toggled.empty() && changes.size() > base.size() / base_per_toggled) {
    toggle_in(base, changes, scratch.base);
  } else {
    toggle_in(toggled, changes, scratch.toggled);
    rewritten += toggled.size();
    // It is not folded until it has cost as much as folding does, or has stopped being short.
    if (rewritten <= base.size() && toggled.size() <= base.size() / base_per_toggled) return;
    toggle_in(base, toggled, scratch.base);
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
