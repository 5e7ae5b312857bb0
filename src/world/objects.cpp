#include "world/objects.hpp"

#include <algorithm>
#include <string>

#include <abut/error.hpp>

#include "geometry/validation.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {

template <std::size_t D, class T>
void Objects<D, T>::grow(std::size_t capacity) {
  longest_array_ = std::max(longest_array_, capacity);
  ids_.grow(capacity);
  now_.grow(capacity);
  before_.grow(capacity);
  extend(users_, capacity);
  for (SlotSet* set : {&changed_, &relabelled_, &unindexed_}) set->grow(capacity);
  capacity_ = std::max(capacity_, capacity);
}

template <std::size_t D, class T>
void Objects<D, T>::grow_for_one_more() {
  if (capacity_ == most_shapes)
    throw Error(Error::Cause::too_many, Error::no_index,
                "a World holds at most " + std::to_string(most_shapes) + " objects");
  grow(std::min(most_shapes, capacity_ + capacity_ / 4 + 16));
}

template <std::size_t D, class T>
void Objects<D, T>::set_filter(Slot slot, const Filter& filter) noexcept {
  filters_changed_ |= filter != before_.filters()[slot];
  if (filter == now_.filters()[slot]) return;
  now_.set_filter(slot, filter);
  note_change(slot);
  relabelled_.insert(slot);
}

template <std::size_t D, class T>
void Objects<D, T>::set_user(Slot slot, std::uint64_t user) noexcept {
  users_[slot] = user;
  relabelled_.insert(slot);
}

template <std::size_t D, class T>
void Objects<D, T>::remove(Slot slot) noexcept {
  ids_.revoke(slot);
  if (!before_.occupied(slot)) ids_.release(slot);
  now_.vacate(slot);
  note_change(slot);
  relabelled_.insert(slot);
}

template <std::size_t D, class T>
void Objects<D, T>::finish_step() noexcept {
  for (const Slot slot : relabelled()) {
    before_.set_filter(slot, now_.filters()[slot]);
    if (before_.occupied(slot) && !now_.occupied(slot)) ids_.release(slot);
  }
  before_.copy_shapes(now_, changed(), ids_.slots());
  changed_.clear();
  relabelled_.clear();
  filters_changed_ = false;
  size_before_ = ids_.size();
}

#define ABUT_INSTANTIATE(D, T) template class Objects<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
