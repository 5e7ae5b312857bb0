#include "world/state/contact_store.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <utility>

#include "search/sort_pairs.hpp"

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

}  // namespace

std::size_t read_contacts(ContactCursor& cursor, std::span<ContactRow> rows) noexcept {
  if (!cursor.store) return 0;
  return cursor.by_category ? read_by_category(cursor, rows) : read_all(cursor, rows);
}

void ContactStore::reserve_lists(const Events& events, List<Pair>& scratch) {
  std::size_t beginnings = 0;
  for (const Pair event : events) beginnings += is_beginning(event);
  pairs.reserve(events.size(), beginnings);
  scratch.clear();
  scratch.reserve(room_for_changes(events.size(), pairs.size + beginnings));  // for sorting
  began.reserve(room_for_changes(beginnings + 1, pairs.size + beginnings));
  ended.reserve(room_for_changes(events.size() - beginnings + 1, pairs.size + beginnings));
}

void ContactStore::publish_lists(Events& events, Stamp stamp, List<Pair>& scratch) noexcept {
  sort_pairs(events, scratch.data());

  // Each event is written to all three lists, and kept where it belongs: a branch would be a coin toss.
  Pair *next_began = began.data(), *next_ended = ended.data(), *next_change = events.data();
  std::int64_t previous = -1;
  for (const Pair event : events) {
    const bool is_new = key_of(event) != std::exchange(previous, key_of(event));
    *next_began = *next_ended = *next_change = pair_of(event);
    next_began += is_new & is_beginning(event);
    next_ended += is_new & !is_beginning(event);
    next_change += is_new;
  }
  began.set_size(static_cast<std::size_t>(next_began - began.data()));
  ended.set_size(static_cast<std::size_t>(next_ended - ended.data()));
  pairs.toggle({events.data(), next_change}, began.size(), stamp);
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
