#include "world/state/state.hpp"

#include <algorithm>
#include <string>

#include <abut/error.hpp>

#include "geometry/validation.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

/// The exact test reads a little past a shape.
constexpr std::size_t shape_padding = 1;

std::size_t whole_words(std::size_t slots) { return words_for(slots) * word_bits; }

/// Slow growth costs more copying, once, and less memory for ever.
std::size_t grown_capacity(std::size_t slots) { return std::min(max_shapes, slots + slots / 4 + 1); }

void require_room_for(std::size_t slots) {
  if (slots > max_shapes)
    fail(Error::Cause::too_many, Error::no_index,
         "a World holds at most " + std::to_string(max_shapes) + " objects");
}

// Each of these calls `visit` with the matching members of one state or of several. Between them they name
// every member that a copy takes, but for the long list of pairs and the stamps. A fold that is under way is
// not copied.

void for_each_basic_list(auto visit, auto&... states) {
  visit(states.objects.now.boxes...);
  visit(states.objects.now.kinds...);
  visit(states.objects.before.boxes...);
  visit(states.objects.before.kinds...);
  visit(states.objects.users...);
  visit(states.contacts.tags...);
  visit(states.contacts.categories...);
}

/// Every list that is indexed by slot, and so is covered by the stamps.
void for_each_slot_list(auto visit, auto&... states) {
  for_each_basic_list(visit, states...);
  visit(states.objects.now.spheres...);
  visit(states.objects.before.spheres...);
  visit(states.objects.now.filters...);
  visit(states.objects.before.filters...);
  visit(states.objects.bare_boxes...);
  visit(states.objects.ids.generations...);
  visit(states.objects.ids.next_free...);
}

/// The lists that hold only what is recent, and are copied whole.
void for_each_short_list(auto visit, auto&... states) {
  visit(states.objects.retagged...);
  visit(states.contacts.pairs.toggled...);
  visit(states.contacts.began...);
  visit(states.contacts.ended...);
  visit(states.contacts.former_categories...);
}

void for_each_value(auto visit, auto&... states) {
  visit(states.objects.rule...);
  visit(states.objects.ids.first_free...);
  visit(states.objects.now.counts...);
  visit(states.objects.before.counts...);
  visit(states.objects.top_speed...);
  visit(states.contacts.pairs.base_stamp...);
  visit(states.contacts.pairs.size...);
  visit(states.contacts.pairs.rewritten...);
  visit(states.last_step...);
  visit(states.before_is_known...);
  visit(states.removals...);
  visit(states.lists...);
}

void for_each_set(auto visit, auto&... states) {
  visit(states.objects.now.occupied...);
  visit(states.objects.before.occupied...);
  visit(states.objects.written...);
  visit(states.objects.changed...);
  visit(states.objects.refiltered...);
  visit(states.objects.is_retagged...);
}

}  // namespace

template <std::size_t D, class T>
void State<D, T>::reserve(std::size_t slots) {
  require_room_for(slots);
  reserve_lists(std::max(capacity, whole_words(slots)), {.spheres = true, .filters = true},
                objects.has_margin());
}

template <std::size_t D, class T>
void State<D, T>::reserve_lists(std::size_t slots, OptionalLists with, bool with_margin) {
  const auto make_room = [&](auto& list) { list.reserve_exactly(slots + shape_padding); };
  for_each_basic_list(make_room, *this);
  make_room(objects.retagged);
  if (with.filters) {
    make_room(objects.now.filters);
    make_room(objects.before.filters);
  }
  if (with.spheres) {
    make_room(objects.now.spheres);
    make_room(objects.before.spheres);
  }
  if (with_margin) make_room(objects.bare_boxes);
  for_each_set([&](SlotSet& set) { set.grow(slots); }, *this);
  objects.ids.reserve(slots);
  stamps.reserve(slots);
  capacity = slots;
}

template <std::size_t D, class T>
void State<D, T>::grow_to(std::size_t slots) {
  require_room_for(slots);
  if (slots > capacity)
    reserve_lists(whole_words(std::max(slots, grown_capacity(capacity))), lists, objects.has_margin());
}

template <std::size_t D, class T>
void State<D, T>::reserve_to_add(std::size_t count) {
  const IdPool<>& ids = objects.ids;
  std::size_t slots = 0;
  for (Slot free = ids.first_free; count > 0 && free != ids.no_slot; free = ids.next_free[free], --count)
    slots = std::max<std::size_t>(slots, free + 1);
  require_room_for(count);
  grow_to(count > 0 ? ids.generations.size() + count : slots);
}

template <std::size_t D, class T>
void State<D, T>::extend_to(std::size_t slots) {
  const std::size_t old_extent = objects.extent();
  grow_to(slots);
  if (slots <= old_extent) return;
  objects.set_extent(whole_words(slots), lists);
  // These pages may have been used before and dropped, so their old stamps no longer describe them.
  stamps.stamp_range(old_extent, objects.extent(), stamps.draw());
}

template <std::size_t D, class T>
void State<D, T>::prepare_ids(std::size_t slots) {
  objects.ids.reserve(whole_words(slots));
  objects.ids.generations.resize(slots);
  objects.ids.next_free.resize(slots, objects.ids.no_slot);
  stamps.reserve(slots);
  stamps.stamp_range(0, whole_words(slots), stamps.draw());
}

template <std::size_t D, class T>
void State<D, T>::add_lists(OptionalLists more) {
  reserve_lists(capacity, lists | more, objects.has_margin());
  lists = lists | more;
  objects.set_extent(objects.extent(), lists);
}

template <std::size_t D, class T>
void State<D, T>::apply_step(Events& events, List<Pair>& scratch, const Workers& workers) {
  const Stamp stamp = stamps.draw();
  contacts.reserve_to_retag(objects);
  contacts.publish(events, stamp, scratch, workers);

  // Nothing below can fail.
  removals += objects.refiltered.size();
  // The next object's slot is kept too, or the lists might be lengthened again at once.
  const std::size_t extent = std::max(slots_in_use(), whole_words(objects.ids.next_slot()));
  if (extent < objects.extent() &&
      objects.extent() - extent <= removals * thresholds::slots_dropped_per_removal) {
    objects.set_extent(extent, lists);
    removals = 0;
  }
  contacts.retag(objects);
  stamps.stamp(objects.written, stamp);
  objects.finish_step(workers);
}

template <std::size_t D, class T>
void State<D, T>::prepare_assign(const State& other) {
  const std::size_t slots = other.objects.extent();
  // A world that is saved as it grows should not allocate at every save.
  const std::size_t room = slots <= capacity ? capacity
                           : capacity == 0   ? slots
                                             : whole_words(grown_capacity(slots));
  reserve_lists(room, lists | other.lists, objects.has_margin() || other.objects.has_margin());
  objects.ids.reserve(other.stamps.slots());
  stamps.reserve(other.stamps.slots());

  const ContactStore& theirs = other.contacts;
  contacts.tags.reserve_exactly(theirs.tags.size());
  contacts.categories.reserve_exactly(theirs.categories.size());
  contacts.pairs.base.reserve(theirs.pairs.base.size());
  contacts.pairs.toggled.reserve(room_for_changes(theirs.pairs.toggled.size(), theirs.pairs.size));
  contacts.began.reserve(room_for_changes(theirs.began.size(), theirs.pairs.size));
  contacts.ended.reserve(room_for_changes(theirs.ended.size(), theirs.pairs.size));
  contacts.former_categories.reserve(theirs.former_categories.size());
}

template <std::size_t D, class T>
void State<D, T>::for_each_differing_run(const State& other, auto visit) const {
  const auto unstamped = [&](std::size_t index) {
    return objects.written.word(index) | other.objects.written.word(index);
  };
  stamps.for_each_difference(other.stamps, unstamped, visit);
}

template <std::size_t D, class T>
void State<D, T>::for_each_difference(const State& other, FunctionRef<void(Slot, Change)> visit) const {
  ABUT_ASSERT(stamps.is_related_to(other.stamps));
  const std::size_t extent = std::max(objects.extent(), other.objects.extent());
  const auto compare = [&](std::size_t begin, std::size_t end) {
    for (auto slot = static_cast<Slot>(begin); slot < std::min(end, extent); ++slot)
      if (const Change change = objects.difference(slot, other.objects); change != Change::none)
        visit(slot, change);
  };
  for_each_differing_run(other, compare);
  compare(std::min(stamps.slots(), other.stamps.slots()), extent);
}

template <std::size_t D, class T>
void State<D, T>::assign(const State& other) noexcept {
  for_each_differing_run(other, [&](std::size_t begin, std::size_t end) {
    const auto copy_run = [&](auto& to, const auto& from) {
      if (const std::size_t last = std::min({end, to.size(), from.size()}); begin < last)
        std::copy(from.data() + begin, from.data() + last, to.data() + begin);
    };
    for_each_slot_list(copy_run, *this, other);
  });
  const auto copy_rest = [](auto& to, const auto& from) {
    const std::size_t kept = std::min(to.size(), from.size());
    to.set_size(kept);
    to.append({from.data() + kept, from.size() - kept});
  };
  for_each_slot_list(copy_rest, *this, other);
  for_each_short_list([](auto& to, const auto& from) { to.assign(from); }, *this, other);
  for_each_set([](SlotSet& to, const SlotSet& from) { to.assign(from); }, *this, other);

  if (!shares_base_pairs_with(other)) contacts.pairs.base.assign(other.contacts.pairs.base);
  contacts.pairs.fold.clear();
  contacts.pairs.is_quiet = false;
  contacts.pairs.fold.was_rolled_back = stamps.is_related_to(other.stamps);
  for_each_value([](auto& to, const auto& from) { to = from; }, *this, other);
  stamps.assign(other.stamps);
}

template <std::size_t D, class T>
void State<D, T>::shrink_to_fit() {
  // A tag that is dropped is no longer what its stamp says.
  stamps.start_family();
  objects.set_extent(slots_in_use(), lists);
  std::size_t tagged = objects.before.occupied.limit();
  for (const Pair pair : contacts.ended) tagged = std::max<std::size_t>(tagged, pair.b + 1);
  contacts.tags.set_size(whole_words(tagged));
  contacts.categories.set_size(whole_words(tagged));

  State copy(objects.rule);
  copy.prepare_assign(*this);
  copy.assign(*this);
  *this = std::move(copy);
}

/// The least extent that covers both moments.
template <std::size_t D, class T>
std::size_t State<D, T>::slots_in_use() const {
  return whole_words(std::max(objects.now.occupied.limit(), objects.written.limit()));
}

template <std::size_t D, class T>
void State<D, T>::validate() const {
  objects.validate();
  contacts.validate();
  ABUT_CHECK(objects.extent() <= capacity && objects.extent() <= stamps.slots());
  ABUT_CHECK(objects.ids.generations.size() <= stamps.slots());
  ABUT_CHECK(objects.now.spheres.size() == (lists.spheres ? objects.extent() : 0));
  ABUT_CHECK(objects.now.filters.size() == (lists.filters ? objects.extent() : 0));

  // Every pair overlapped at the last step, and was allowed to.
  const Snapshot<D, T>& before = objects.before;
  contacts.pairs.for_each([&](Pair pair) {
    ABUT_CHECK(before.occupied.contains(pair.a) && before.occupied.contains(pair.b));
    ABUT_CHECK(!before_is_known || may_pair(before.filter(pair.a), before.filter(pair.b)));
    ABUT_CHECK(!before_is_known || before.overlap(pair, objects.rule));
  });
}

#define ABUT_INSTANTIATE(D, T) template struct State<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
