#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <abut/contacts.hpp>
#include <abut/pair.hpp>

#include "support/list.hpp"
#include "world/events.hpp"
#include "world/objects.hpp"
#include "world/pair_set.hpp"

namespace abut::detail {

/// What the last step published: the three lists, and the labels that turn their slots into Contacts.
class Ledger {
public:
  /// Makes room to be assigned `other`.
  void reserve_like(const Ledger& other) {
    pairs_.reserve_like(other.pairs_);
    reserve_lists(other.events_, other.pairs_.size(), other.labels_.size());
  }

  /// Records a step, or throws and records nothing.
  template <std::size_t D, class T>
  void publish(const Events& events, const Objects<D, T>& objects) {
    pairs_.reserve(events.began.size(), events.ended.size());
    reserve_lists(events, pairs_.size() + events.began.size(), objects.capacity());

    pairs_.change(events.began, events.ended);
    events_ = events;
    relabel(objects);
  }

  [[nodiscard]] PairSet& pair_set() { return pairs_; }

  [[nodiscard]] ContactList pairs() const {
    return {pairs_.base(), pairs_.toggled(), pairs_.size(), labels_.data(), &Label::category};
  }
  [[nodiscard]] ContactList began() const {
    return {events_.began, {}, events_.began.size(), labels_.data(), &Label::category};
  }
  [[nodiscard]] ContactList ended() const {
    return {events_.ended, {}, events_.ended.size(), labels_.data(), &Label::former_category};
  }

private:
  void reserve_lists(const Events& events, std::size_t pairs, std::size_t slots) {
    events_.began.reserve(room_for_changes(events.began.size(), pairs));
    events_.ended.reserve(room_for_changes(events.ended.size(), pairs));
    recategorised_.reserve(slots);
    extend(labels_, slots);
  }

  template <std::size_t D, class T>
  void relabel(const Objects<D, T>& objects) {
    for (const Slot slot : recategorised_) labels_[slot].former_category = labels_[slot].category;
    recategorised_.clear();

    for (const Slot slot : objects.relabelled()) {
      Label& label = labels_[slot];
      label.user = objects.user(slot);
      if (!objects.ids().in_use(slot)) continue;  // `ended` still needs the rest
      label.id = objects.ids().id(slot);
      label.category = objects.now().filters()[slot].category;
      if (label.category != label.former_category) recategorised_.push_back(slot);
    }
  }

  PairSet pairs_;
  Events events_;
  std::vector<Label> labels_;
  List<Slot> recategorised_;  // the labels whose two categories differ
};

}  // namespace abut::detail
