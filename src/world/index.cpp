#include "world/index.hpp"

#include <algorithm>

#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// Going to rest and waking again costs about as much as staying awake for this many steps.
constexpr std::uint8_t steps_until_rest = 4;

}  // namespace

template <std::size_t D, class T>
void Index<D, T>::prepare_queries(Objects<D, T>& objects, Nursery<D, T>& nursery) {
  catch_up(objects);
  resting_forest_.refresh(objects.now().boxes(), objects.now().filters(), nursery);
  awake_forest_.refresh(objects.now().boxes(), objects.now().filters(), nursery);
}

template <std::size_t D, class T>
void Index<D, T>::prepare_step(Objects<D, T>& objects, Nursery<D, T>& nursery) {
  catch_up(objects);
  for (const Slot slot : objects.changed()) {
    if (!awake_.contains(slot)) wake(slot, objects);  // put to rest by a step that then failed
    quiet_steps_[slot] = 0;
  }
  awake_.erase_if([&](Slot slot) {
    if (quiet_steps_[slot]++ < steps_until_rest) return false;
    awake_forest_.erase(slot);
    if (objects.ids().in_use(slot)) resting_forest_.insert(slot);
    return true;
  });
  resting_forest_.refresh(objects.now().boxes(), objects.now().filters(), nursery);
}

template <std::size_t D, class T>
void Index<D, T>::rest_all(Objects<D, T>& objects, Nursery<D, T>& nursery) {
  start_over(objects);
  for (Slot slot = 0; slot < objects.ids().slots(); ++slot)
    if (objects.ids().in_use(slot)) resting_forest_.insert(slot);
  resting_forest_.refresh(objects.now().boxes(), objects.now().filters(), nursery);
}

template <std::size_t D, class T>
void Index<D, T>::catch_up(Objects<D, T>& objects) {
  if (forgotten_) {
    start_over(objects);
    for (Slot slot = 0; slot < objects.ids().slots(); ++slot) wake(slot, objects);
    return;
  }
  grow(objects.capacity());
  for (const Slot slot : objects.unindexed().members()) wake(slot, objects);
  objects.unindexed().clear();
}

template <std::size_t D, class T>
void Index<D, T>::start_over(Objects<D, T>& objects) {
  grow(objects.capacity());
  resting_forest_.clear();
  awake_forest_.clear();
  awake_.clear();
  objects.unindexed().clear();
  forgotten_ = false;
}

template <std::size_t D, class T>
void Index<D, T>::grow(std::size_t capacity) {
  capacity_ = std::max(capacity_, capacity);
  resting_forest_.grow(capacity);
  awake_forest_.grow(capacity);
  awake_.grow(capacity);
  extend(quiet_steps_, capacity);
}

template <std::size_t D, class T>
void Index<D, T>::wake(Slot slot, const Objects<D, T>& objects) noexcept {
  (awake_.contains(slot) ? awake_forest_ : resting_forest_).erase(slot);
  if (objects.ids().in_use(slot)) awake_forest_.insert(slot);
  awake_.insert(slot);
  quiet_steps_[slot] = 0;
}

#define ABUT_INSTANTIATE(D, T) template class Index<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
