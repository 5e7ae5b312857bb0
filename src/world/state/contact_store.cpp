#include "world/state/contact_store.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>

#include "search/sort_pairs.hpp"
#include "support/prefetch.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using Which = ContactCursor::List;

/// What is left of one of the lists: the pairs that are in just one of two ascending runs.
class Rest {
public:
  explicit Rest(ContactCursor& cursor) : cursor_(cursor) {
    const ContactStore& store = *cursor.store;
    if (cursor.list == Which::pairs) {
      const PairSet& pairs = cursor.both_ways ? *cursor.both_ways : store.pairs;
      base_ = std::span(pairs.base).first(std::min(pairs.base.size(), cursor.end[0]));
      toggled_ = std::span(pairs.toggled).first(std::min(pairs.toggled.size(), cursor.end[1]));
    } else {
      base_ = cursor.list == Which::began ? store.began : store.ended;
    }
  }

  /// Takes up to `count` pairs that lie side by side. There are none only at the end.
  std::span<const Pair> take(std::size_t count) {
    auto& [in_base, in_toggled] = cursor_.position;
    for (; in_toggled < toggled_.size(); ++in_toggled, ++in_base) {
      const std::int64_t next = key_of(toggled_[in_toggled]);
      if (in_base == base_.size() || next < key_of(base_[in_base])) return toggled_.subspan(in_toggled++, 1);
      if (next == key_of(base_[in_base])) continue;
      const Pair* const run = &base_[in_base];
      count = std::min(count, base_.size() - in_base);
      if (key_of(run[count - 1]) < next) break;
      count = static_cast<std::size_t>(
          std::count_if(run, run + count, [=](Pair pair) { return key_of(pair) < next; }));
      break;
    }
    const std::span<const Pair> run = base_.subspan(in_base, std::min(count, base_.size() - in_base));
    in_base += run.size();
    return run;
  }

  /// Most of the next `count` pairs.
  [[nodiscard]] std::span<const Pair> coming(std::size_t count) const {
    return base_.subspan(cursor_.position[0], std::min(count, base_.size() - cursor_.position[0]));
  }

private:
  ContactCursor& cursor_;
  std::span<const Pair> base_, toggled_;
};

ContactRow row_of(Slot a, Slot b, const ContactStore::UserTag* tags) {
  return {tags[a].id.bits, tags[b].id.bits, tags[a].user, tags[b].user};
}

std::size_t read_all(ContactCursor& cursor, std::span<ContactRow> rows) {
  const ContactStore::UserTag* const tags = cursor.store->tags.data();
  Rest rest(cursor);
  std::size_t count = 0;
  while (count < rows.size()) {
    const std::span<const Pair> run = rest.take(rows.size() - count);
    if (run.empty()) break;
    for (const Pair pair : run) rows[count++] = row_of(pair.a, pair.b, tags);
  }
  // The second objects lie all over memory, and can arrive while the caller works on these rows.
  for (const Pair pair : rest.coming(rows.size())) prefetch(tags + pair.b);
  return count;
}

std::size_t read_by_category(ContactCursor& cursor, std::span<ContactRow> rows) {
  const ContactStore& store = *cursor.store;
  const bool use_former = cursor.list == Which::ended && !store.former_categories.empty();
  const auto category_of = [&](Slot slot) {
    if (use_former) {
      const auto* const former =
          std::ranges::lower_bound(store.former_categories, slot, {}, &ContactStore::FormerCategory::slot);
      if (former != store.former_categories.end() && former->slot == slot) return former->category;
    }
    return store.categories[slot];
  };

  const auto [first, second] = cursor.categories;
  Rest rest(cursor);
  std::size_t count = 0;
  while (count <= rows.size() / 2) {
    const std::span<const Pair> run = rest.take(rows.size() - count);
    if (run.empty()) break;
    for (const Pair pair : run) {
      const std::uint64_t a = category_of(pair.a), b = category_of(pair.b);
      if ((a & first) != 0 && (b & second) != 0) {
        rows[count++] = row_of(pair.a, pair.b, store.tags.data());
      } else if ((b & first) != 0 && (a & second) != 0) {
        rows[count++] = row_of(pair.b, pair.a, store.tags.data());
      }
    }
  }
  return count;
}

/// Numbers of events, in which one that was found twice counts once.
struct Tally {
  std::size_t began, ended;
};

/// A part of the sorted events, whose ends are moved up so that they do not fall among the repeats of one.
std::span<const Pair> part_of_events(std::span<const Pair> events, Part part) {
  const auto past_repeats = [&](std::size_t i) {
    while (i > 0 && i < events.size() && events[i] == events[i - 1]) ++i;
    return i;
  };
  const Range range = part.of(events.size());
  return Range{past_repeats(range.begin), past_repeats(range.end)}.in(events.data());
}

Tally tally_of(std::span<const Pair> events) {
  if (events.empty()) return {0, 0};
  std::size_t distinct = 1, began = is_beginning(events[0]);
  for (std::size_t i = 1; i < events.size(); ++i) {
    const std::uint32_t is_new = ((events[i].a ^ events[i - 1].a) | (events[i].b ^ events[i - 1].b)) != 0;
    distinct += is_new;
    began += is_new & is_beginning(events[i]);
  }
  return {began, distinct - began};
}

/// Writes the pairs of sorted events to the list of their kind, and to `changes`. A branch would be a coin
/// toss, so there is none, and a repeat is written over its first.
void share_out(std::span<const Pair> events, Pair* began, Pair* ended, Pair* changes) {
  std::int64_t previous = -1;
  for (const Pair event : events) {
    const bool is_new = key_of(event) != std::exchange(previous, key_of(event));
    began += is_new & is_beginning(event);
    ended += is_new & !is_beginning(event);
    changes += is_new;
    const std::array own_list{ended, began};
    own_list[is_beginning(event)][-1] = changes[-1] = pair_of(event);
  }
}

}  // namespace

std::size_t read_contacts(ContactCursor& cursor, std::span<ContactRow> rows) noexcept {
  if (!cursor.store) return 0;
  return cursor.by_category ? read_by_category(cursor, rows) : read_all(cursor, rows);
}

void ContactStore::publish(Events& events, Stamp stamp, List<Pair>& scratch, const Workers& workers) {
  scratch.overwrite(room_for_changes(events.size(), pairs.size));
  sort_pairs(events, scratch.data(), workers);

  const Workers sharers = workers.for_work(events.size(), thresholds::events_per_worker);
  std::array<Tally, max_workers + 1> before;  // each part
  before[0] = {0, 0};
  sharers.for_each_part([&](Part part) { before[part.index + 1] = tally_of(part_of_events(events, part)); });
  for (std::size_t i = 1; i <= sharers.count(); ++i)
    before[i] = {before[i - 1].began + before[i].began, before[i - 1].ended + before[i].ended};

  const Tally total = before[sharers.count()];
  const std::size_t changes = total.began + total.ended;
  pairs.reserve(changes, total.began);
  began.reserve(room_for_changes(total.began, pairs.size + total.began));
  ended.reserve(room_for_changes(total.ended, pairs.size + total.began));
  events.reserve(pairs.scratch_for(changes, workers));

  // Nothing below can fail.
  began.set_size(total.began);
  ended.set_size(total.ended);
  sharers.complete_each_part([&](Part part) {
    const Tally first = before[part.index];
    share_out(part_of_events(events, part), began.data() + first.began, ended.data() + first.ended,
              scratch.data() + first.began + first.ended);
  });
  pairs.toggle({scratch.data(), changes}, total.began, stamp, workers, events.data());
}

ContactCursor ContactStore::cursor(const PairSet& both_ways, Slot slot) const {
  ContactCursor result{.store = this, .both_ways = &both_ways};
  const std::array lists{&both_ways.base, &both_ways.toggled};
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const List<Pair>& list = *lists[i];
    const Pair* const first = std::ranges::lower_bound(list, slot, {}, &Pair::a);
    const Pair* const last = std::find_if(first, list.end(), [=](Pair pair) { return pair.a != slot; });
    result.position[i] = static_cast<std::size_t>(first - list.begin());
    result.end[i] = static_cast<std::size_t>(last - list.begin());
  }
  return result;
}

std::size_t ContactStore::size(Which list) const {
  return list == Which::pairs ? pairs.size : (list == Which::began ? began : ended).size();
}

void ContactStore::validate() const {
  pairs.validate();
  ABUT_CHECK(tags.size() == categories.size());
  ABUT_CHECK(std::ranges::is_sorted(former_categories, {}, &FormerCategory::slot));
  for (const List<Pair>* list : {&began, &ended}) {
    ABUT_CHECK(std::ranges::adjacent_find(*list, std::greater_equal()) == list->end());
    for (const Pair pair : *list) {
      ABUT_CHECK(pairs.contains(pair) == (list == &began));
      ABUT_CHECK(tags[pair.a].id.index() == pair.a && tags[pair.b].id.index() == pair.b);
    }
  }
}

}  // namespace abut::detail
