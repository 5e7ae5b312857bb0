#include "world/event_finder.hpp"

#include <algorithm>
#include <array>

#include "geometry/filters.hpp"
#include "support/bit_lists.hpp"
#include "support/instantiate.hpp"
#include "world/forest_walks.hpp"

namespace abut::detail {
namespace {

/// Searching around one changed object costs about as much as this many objects do in a search of everything.
constexpr std::size_t cost_of_a_change = 6;

/// Moves the pairs that do not hold at `moment` to the front, and returns how many they are.
template <std::size_t D, class T>
std::size_t keep_unpaired(std::span<Pair> pairs, const Snapshot<D, T>& moment, bool check_filters) {
  std::array<std::uint64_t, 64> bits;
  std::size_t kept = 0;
  for (std::span<Pair> rest = pairs; !rest.empty();) {
    const std::span<Pair> part = rest.first(std::min(rest.size(), bits.size() * word_bits));
    moment.judge(part, check_filters, bits.data());
    for_each_bit(
        part.size(), [&](std::size_t word) { return ~bits[word]; },
        [&](std::size_t i) { pairs[kept++] = part[i]; });
    rest = rest.subspan(part.size());
  }
  return kept;
}

/// `at_rest` says that the forest holds the very boxes of objects that have not changed.
template <std::size_t D, class T>
Probe<D, T> probe_for(Slot slot, const Snapshot<D, T>& now, const Snapshot<D, T>& before, bool at_rest) {
  Probe<D, T> probe{.item = slot,
                    .before = before.boxes()[slot],
                    .now = now.boxes()[slot],
                    .filter = {},
                    .skip_if_both = at_rest && now.meeting_is_enough() && before.meeting_is_enough()};
  if (now.picky_filters() || before.picky_filters()) {
    const Filter& first = (before.occupied(slot) ? before : now).filters()[slot];
    const Filter& last = (now.occupied(slot) ? now : before).filters()[slot];
    probe.filter = either(first, last);
    probe.skip_if_both &= first == last;
  }
  return probe;
}

}  // namespace

template <std::size_t D, class T>
const Events& EventFinder<D, T>::find(const Step& step) {
  search_.reserve(step.objects.capacity());
  for (List<Pair>* list : {&events_.began, &events_.ended, &candidates_}) {
    list->clear();
    list->reserve(room_for_changes(0, step.pairs.size()));
  }
  sorter_.reserve(room_for_changes(0, step.pairs.size()));
  bits_.reserve(2 * words_for(step.pairs.size() + step.objects.capacity()));

  if (!find_around_changes(step) && !find_among_near_pairs(step)) find_everywhere(step);

  // A world that has just doubled is most likely a level that has just been loaded. Its tree is better
  // built now than in the middle of play.
  if (step.objects.ids().size() > 2 * step.objects.size_before())
    step.index.rest_all(step.objects, step.nursery);
  return events_;
}

template <std::size_t D, class T>
bool EventFinder<D, T>::find_around_changes(const Step& step) {
  const std::span<const Slot> changed = step.objects.changed();
  const std::size_t cost = changed.size() * cost_of_a_change, budget = step.objects.ids().slots();
  if (cost > budget) return false;

  step.index.prepare_step(step.objects, step.nursery);
  if (changed.empty()) return true;
  if (cost + step.index.awake().size() > budget || !probe(step, changed, step.index.resting(), true))
    return false;
  near_.drop();
  search_among(step, step.index.awake());
  return true;
}

template <std::size_t D, class T>
bool EventFinder<D, T>::find_among_near_pairs(const Step& step) {
  if (!near_.prepare(step.objects, step.pairs.size(), search_, step.nursery, step.workers)) return false;
  if (near_.strays().empty()) {
    near_.add_events(step.objects, step.workers, events_);
    sorter_.sort(events_.began);
    sorter_.sort(events_.ended);
    return true;
  }
  if (!probe(step, near_.strays(), near_.cells(), false)) return near_.drop(), false;
  near_.add_events(step.objects, step.workers, events_);
  search_among(step, near_.strays());
  // An event of a stray may have been in the list too.
  for (List<Pair>* list : {&events_.began, &events_.ended})
    list->set_size(static_cast<std::size_t>(std::unique(list->begin(), list->end()) - list->begin()));
  return true;
}

template <std::size_t D, class T>
void EventFinder<D, T>::find_everywhere(const Step& step) {
  const Objects<D, T>& objects = step.objects;
  const std::span<const Pair> last = step.pairs.flatten();
  std::uint64_t* const bits = bits_.reserve(words_for(last.size()));
  const auto add_ended = [&](std::span<const Pair> part, std::size_t first_word) {
    for_each_bit(
        part.size(), [&](std::size_t word) { return ~bits[first_word + word]; },
        [&](std::size_t i) { events_.ended.push_back(part[i]); });
  };
  objects.now().judge_in_parts(last, objects.filters_changed(), bits, step.workers, add_ended);

  search_for_events(step, objects.now(), objects.before(), events_.began, [&](const auto& request) {
    search_.among_all(objects.ids().slots(), objects.ids().size(), request);
  });
}

/// Finds the events between `slots` and the members of `forest`. If that proves more work than a search of
/// everything, as it can with filters that the forest's summaries blur, it finds none and returns false.
template <std::size_t D, class T>
bool EventFinder<D, T>::probe(const Step& step, std::span<const Slot> slots, const ForestView<D, T>& forest,
                              bool at_rest) {
  const Moment &now = step.objects.now(), &before = step.objects.before();
  const auto propose = [&](Slot a, Slot b) { candidates_.push_back({std::min(a, b), std::max(a, b)}); };
  auto budget =
      static_cast<std::ptrdiff_t>(1024 + 4 * std::size_t{step.objects.ids().slots()} + step.pairs.size());
  candidates_.clear();
  std::array<Probe<D, T>, 128> probes;
  while (!slots.empty()) {
    const std::size_t count = std::min(slots.size(), probes.size());
    for (std::size_t i = 0; i < count; ++i) probes[i] = probe_for(slots[i], now, before, at_rest);
    if (!walk_probes<D, T>(forest, {probes.data(), count}, budget, propose)) return false;
    slots = slots.subspan(count);
  }

  const std::size_t words = words_for(candidates_.size());
  std::uint64_t* const bits = bits_.reserve(2 * words);
  before.judge(candidates_, true, bits, step.workers);
  now.judge(candidates_, true, bits + words, step.workers);
  events_.add_changes(candidates_, bits, bits + words);
  return true;
}

/// Adds the events between two of `slots`, and leaves both lists sorted.
template <std::size_t D, class T>
void EventFinder<D, T>::search_among(const Step& step, std::span<const Slot> slots) {
  const auto search = [&](const auto& request) { search_.among(slots, request); };
  search_for_events(step, step.objects.now(), step.objects.before(), events_.began, search);
  search_for_events(step, step.objects.before(), step.objects.now(), events_.ended, search);
}

/// Adds to `found` the pairs that `search` finds at one moment and that do not hold at the other, and sorts
/// it.
template <std::size_t D, class T>
void EventFinder<D, T>::search_for_events(const Step& step, const Moment& in, const Moment& not_in,
                                          List<Pair>& found, auto search) {
  const auto refine = [&](std::span<Pair> pairs) {
    pairs = pairs.first(keep_unpaired(pairs, not_in, step.objects.filters_changed()));
    if (in.meeting_is_enough()) return pairs.size();
    return pairs.size() - std::ranges::remove_if(pairs, [&](Pair pair) { return !in.paired(pair); }).size();
  };
  const auto collect = [&](std::span<const Pair> pairs) {
    found.append(pairs);
    return true;
  };
  search(typename FilteredSearch<D, T>::Request{in.boxes(), in.picky_filters(), step.workers, refine, collect,
                                                not_in.boxes()});
  sorter_.sort(found);
}

#define ABUT_INSTANTIATE(D, T) template class EventFinder<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
