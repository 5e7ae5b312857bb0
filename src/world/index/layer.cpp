#include "world/index/layer.hpp"

#include <array>
#include <utility>

#include "support/instantiate.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using namespace thresholds;

/// Calls `visit(slot)` for each of the slots, a few calls after `prefetch(slot)`.
void for_each_prefetched(const SlotSet& slots, auto prefetch, auto visit) {
  std::array<Slot, 4> waiting;
  std::size_t count = 0;
  slots.for_each([&](Slot slot) {
    prefetch(slot);
    Slot& place = waiting[count % waiting.size()];
    if (count++ >= waiting.size()) visit(place);
    place = slot;
  });
  for (std::size_t i = count - std::min(count, waiting.size()); i < count; ++i)
    visit(waiting[i % waiting.size()]);
}

}  // namespace

template <std::size_t D, class T>
void Layer<D, T>::grow(std::size_t capacity) {
  for (SlotSet* set : {&arrived_, &moved_, &members_}) set->grow(capacity);
  as_list_.listed = members_.words();
}

// Being told

template <std::size_t D, class T>
void Layer<D, T>::admit(std::size_t word, std::uint64_t bits, std::uint64_t categories) noexcept {
  members_.insert_word(word, bits);
  arrived_.insert_word(word, bits);
  categories_ |= categories;
}

/// They leave the tree at once, since the next that they join will overwrite the note of their leaf.
template <std::size_t D, class T>
void Layer<D, T>::dismiss(const SlotSet& slots) noexcept {
  if (members_.empty()) return;
  std::size_t leaving = 0;
  slots.for_each_word(
      [&](std::size_t word, std::uint64_t bits) { leaving += count_bits(bits & members_.word(word)); });
  if (leaving == 0) return;
  is_settled_ = false;
  if (leaving * objects_per_edit > members_.size()) is_built_ = false;
  slots.for_each_word([&](std::size_t word, std::uint64_t bits) {
    bits &= members_.word(word);
    if (is_built_) {
      const std::uint64_t in_tree = bits & ~arrived_.word(word);
      SlotSet::for_each_in_word(word, in_tree, [&](Slot slot) { tree_.prefetch_item(slot); });
      SlotSet::for_each_in_word(word, in_tree, [&](Slot slot) { tree_.erase(slot); });
    }
    for (SlotSet* set : {&members_, &arrived_, &moved_}) set->erase_word(word, bits);
  });
}

template <std::size_t D, class T>
void Layer<D, T>::note_moves(std::size_t word, std::uint64_t bits) noexcept {
  bits &= members_.word(word);
  recent_moves_ += count_bits(bits);
  moved_.insert_word(word, bits & ~arrived_.word(word));
}

template <std::size_t D, class T>
void Layer<D, T>::narrow_categories() noexcept {
  if (members_.empty()) categories_ = 0;
  if (is_built_ && arrived_.empty()) categories_ &= tree_.categories();
}

/// The count of scans runs on through quiet rounds, so a layer that comes to rest gets its tree back.
template <std::size_t D, class T>
void Layer<D, T>::finish_changes() noexcept {
  narrow_categories();
  if (std::exchange(recent_moves_, 0) * objects_per_move <= members_.size()) return;
  scans_ = 0;
  eager_rounds_ -= eager_rounds_ > 0;
}

template <std::size_t D, class T>
void Layer<D, T>::clear() noexcept {
  for (SlotSet* set : {&members_, &arrived_, &moved_}) set->clear();
  categories_ = scans_ = 0;
  is_built_ = is_settled_ = false;
}

template <std::size_t D, class T>
void Layer<D, T>::take_memory_from(Layer& other) noexcept {
  if (!needs_building() || !other.needs_building() || members_.size() <= other.members_.size() ||
      tree_.room_for_leaves() >= other.tree_.room_for_leaves())
    return;
  std::swap(tree_, other.tree_);
  is_built_ = is_settled_ = other.is_built_ = other.is_settled_ = false;
}

// Catching up

template <std::size_t D, class T>
bool Layer<D, T>::needs_building() const {
  return !is_built_ || arrived_.size() * objects_per_edit > members_.size();
}

template <std::size_t D, class T>
bool Layer<D, T>::needs_refitting() const {
  return moved_.size() > 1 && moved_.size() * objects_per_move > members_.size();
}

/// As in renting skis: it scans until that has cost as much as catching up.
template <std::size_t D, class T>
bool Layer<D, T>::turns_query_to_scan() {
  if (!(needs_building() || needs_refitting()) || eager_rounds_ > 0) return false;
  if (scans_++ < max_scans) return true;
  eager_rounds_ = rounds_without_scans;
  return false;
}

template <std::size_t D, class T>
void Layer<D, T>::catch_up(const ItemShapes<D, T>& shapes, const Workers& workers) {
  const bool may_edit = !needs_building();
  is_built_ = is_settled_ = false;
  if (!may_edit || !edit(shapes, workers)) {
    const auto list = [&](Item* next) { members_.for_each([&](Slot slot) { *next++ = slot; }); };
    tree_.build(members_.size(), list, shapes, workers);
  }
  arrived_.clear();
  moved_.clear();
  as_tree_.tree = tree_.view();
  is_built_ = is_settled_ = true;
}

/// False if the tree has grown so loose that it must be built again.
template <std::size_t D, class T>
bool Layer<D, T>::edit(const ItemShapes<D, T>& shapes, const Workers& workers) {
  const bool refits = needs_refitting();
  if (!refits)
    for_each_prefetched(
        moved_, [&](Slot slot) { tree_.prefetch_item(slot); },
        [&](Slot slot) { tree_.move(slot, shapes.boxes[slot]); });
  arrived_.for_each([&](Slot slot) { tree_.insert(slot); });
  tree_.settle(shapes);
  return !refits || tree_.refit(shapes, workers);
}

template <std::size_t D, class T>
void Layer<D, T>::validate(const ItemShapes<D, T>& shapes) const {
  for (const SlotSet* set : {&members_, &arrived_, &moved_}) set->validate();
  arrived_.for_each([&](Slot slot) { ABUT_CHECK(members_.contains(slot) && !moved_.contains(slot)); });
  moved_.for_each([&](Slot slot) { ABUT_CHECK(members_.contains(slot)); });
  members_.for_each([&](Slot slot) { ABUT_CHECK((shapes.filter(slot).category & ~categories_) == 0); });
  if (!is_current()) return;
  ABUT_CHECK(tree_.size() == members_.size());
  tree_.validate(shapes);
  for (const Node<D, T>& leaf : tree_.view().leaves)
    for (const Item item : leaf.child) ABUT_CHECK(item == no_item || members_.contains(item));
}

ABUT_INSTANTIATE_CLASS(Layer);

}  // namespace abut::detail
