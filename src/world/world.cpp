// World's members but for its queries: the checks on what a caller passes, in front of WorldCore.
#include <abut/world.hpp>

#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include <abut/bounds.hpp>
#include <abut/error.hpp>

#include "geometry/validation.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"
#include "tree/arguments.hpp"
#include "world/core.hpp"
#include "world/saving/format.hpp"
#include "world/world_queries.hpp"

namespace abut {
namespace {

using detail::MemoryScope;
using detail::Slot;

[[noreturn]] void reject_id(Id id, std::size_t index) {
  const std::string item = index == Error::no_index ? "id" : "id " + std::to_string(index) + " of the batch";
  detail::fail(Error::Cause::stale_id, index,
               id ? item + " (index " + std::to_string(id.index()) +
                        ") is stale: its object was removed, or it is from another World"
                  : item + " is null");
}

template <std::size_t D, class T, class Shape>
void move_batch(detail::WorldCore<D, T>& core, std::span<const Id> ids, const Shape* shapes,
                const Options& options) {
  if (ids.empty()) return;
  const detail::IdPool<>& pool = core.objects().ids;
  const detail::Workers workers = core.workers(options);
  const std::optional<detail::IdOrder> order =
      detail::check_moves<D, T>(pool, ids, {shapes, ids.size()}, workers);
  if (order) return core.move_all(ids, shapes, *order, workers);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!pool.contains(ids[i])) reject_id(ids[i], i);
    detail::require_valid(shapes[i], i, " of the batch");
  }
  ABUT_ASSERT(false);
}

/// Whether to store the shape could involve denormals.
template <class T>
bool is_tiny(const auto& shape, const Options& options) {
  return detail::has_tiny_part<T>(shape) | detail::has_tiny_part<double>(options.margin);
}

template <std::size_t D, class T>
std::size_t save_into(const Options& options, const std::shared_ptr<detail::WorldCore<D, T>>& core,
                      detail::FunctionRef<std::span<std::byte>(std::size_t)> room_for) {
  const detail::KeepDenormals keep;
  if (!core) {
    const detail::NewMemoryScope scope(options.allocator);
    return detail::saving::save(detail::State<D, T>(options), room_for);
  }
  const MemoryScope scope(core->memory());
  return detail::saving::save(core->state(), room_for);
}

}  // namespace

std::string_view name(StepStrategy strategy) noexcept {
  switch (strategy) {
    case StepStrategy::around_changes:
      return "around_changes";
    case StepStrategy::near_pairs:
      return "near_pairs";
    case StepStrategy::everything:
      return "everything";
  }
  return "unknown";
}

template <std::size_t D, class T>
World<D, T>::World() noexcept = default;

template <std::size_t D, class T>
World<D, T>::World(const Options& options) : options_(options) {
  const detail::KeepDenormals keep;
  detail::require_own_structures(options, "World");
}

template <std::size_t D, class T>
World<D, T>::World(const World& other) : options_(other.options_) {
  *this = other;
}

template <std::size_t D, class T>
World<D, T>::World(World&& other) noexcept = default;

template <std::size_t D, class T>
World<D, T>& World<D, T>::operator=(const World& other) {
  const detail::KeepDenormals keep;
  if (this == &other) return *this;
  if (options_.allocator != other.options_.allocator) {  // so none of this world's memory can be kept
    *this = World(other);
    return *this;
  }
  if (other.core_) {
    const MemoryScope scope(core().memory());
    core_->assign(other.core_->state());
  } else if (core_) {
    const MemoryScope scope(core_->memory());
    core_->assign(detail::State<D, T>(other.options_));
  }
  options_ = other.options_;
  return *this;
}

template <std::size_t D, class T>
World<D, T>& World<D, T>::operator=(World&& other) noexcept {
  if (this == &other) return *this;
  if (core_) core_->abandon();
  core_ = std::move(other.core_);
  options_ = other.options_;
  return *this;
}

template <std::size_t D, class T>
World<D, T>::~World() {
  if (core_) core_->abandon();
}

template <std::size_t D, class T>
Id World<D, T>::add(const Box<D, T>& box, const Filter& filter, std::uint64_t user) {
  const detail::KeepDenormals keep(is_tiny<T>(box, options_));
  detail::require_valid(box);
  return core().add(box, filter, user);
}

template <std::size_t D, class T>
Id World<D, T>::add(const Sphere<D, T>& sphere, const Filter& filter, std::uint64_t user) {
  const detail::KeepDenormals keep(is_tiny<T>(sphere, options_));
  detail::require_valid(sphere);
  return core().add(sphere, filter, user);
}

template <std::size_t D, class T>
void World<D, T>::add_all(const detail::ShapeSpan<D, T>& shapes, std::span<Id> ids, const Filter& filter,
                          std::span<const std::uint64_t> users) {
  const detail::KeepDenormals keep;
  detail::require_one_each(ids.size(), "places for ids", shapes.size, "shapes");
  if (!users.empty()) detail::require_one_each(users.size(), "user values", shapes.size, "shapes");
  if (ids.empty()) return;
  detail::require_valid_batch(shapes, " of the batch");
  const MemoryScope scope(core().memory());
  if (shapes.spheres) return core_->add_each(shapes.spheres, ids, filter, users);
  core_->add_each(shapes.boxes, ids, filter, users);
}

template <std::size_t D, class T>
void World<D, T>::move(Id id, const Box<D, T>& box) {
  const detail::KeepDenormals keep(is_tiny<T>(box, options_));
  const Slot slot = slot_of(id);
  detail::require_valid(box);
  core_->move(slot, box);
}

template <std::size_t D, class T>
void World<D, T>::move(Id id, const Sphere<D, T>& sphere) {
  const detail::KeepDenormals keep(is_tiny<T>(sphere, options_));
  const Slot slot = slot_of(id);
  detail::require_valid(sphere);
  core_->move(slot, sphere);
}

template <std::size_t D, class T>
void World<D, T>::move_all(std::span<const Id> ids, const detail::ShapeSpan<D, T>& shapes) {
  const detail::KeepDenormals keep;
  if (ids.size() != shapes.size)
    detail::fail(Error::Cause::bad_argument, Error::no_index,
                 "move needs a shape for each id, but got " + std::to_string(ids.size()) + " ids and " +
                     std::to_string(shapes.size) + " shapes");
  const MemoryScope scope(core().memory());
  if (shapes.spheres) return move_batch(core(), ids, shapes.spheres, options_);
  move_batch(core(), ids, shapes.boxes, options_);
}

template <std::size_t D, class T>
void World<D, T>::remove(Id id) {
  const Slot slot = slot_of(id);
  core_->remove(slot);
}

template <std::size_t D, class T>
void World<D, T>::remove_all(std::span<const Id> ids) {
  for (std::size_t i = 0; i < ids.size(); ++i)
    if (!contains(ids[i])) reject_id(ids[i], i);
  if (ids.empty()) return;
  const MemoryScope scope(core().memory());
  if (const std::size_t i = core_->first_repeat(ids); i < ids.size())
    detail::fail(Error::Cause::stale_id, i,
                 "id " + std::to_string(i) + " of the batch (index " + std::to_string(ids[i].index()) +
                     ") is listed twice");
  for (const Id id : ids) core_->remove(id.index());
}

template <std::size_t D, class T>
void World<D, T>::clear() noexcept {
  if (core_) core_->clear();
}

template <std::size_t D, class T>
bool World<D, T>::contains(Id id) const noexcept {
  return core_ && core_->objects().ids.contains(id);
}

template <std::size_t D, class T>
std::size_t World<D, T>::size() const noexcept {
  return core_ ? core_->objects().size() : 0;
}

template <std::size_t D, class T>
std::variant<Box<D, T>, Sphere<D, T>> World<D, T>::shape(Id id) const {
  const Slot slot = slot_of(id);
  return core_->objects().with_shape(
      slot, [](const auto& own) { return std::variant<Box<D, T>, Sphere<D, T>>(own); });
}

template <std::size_t D, class T>
Box<D, T> World<D, T>::bounds(Id id) const {
  const Slot slot = slot_of(id);
  return core_->objects().with_shape(slot, []<class Shape>(const Shape& own) {
    if constexpr (std::is_same_v<Shape, Box<D, T>>) {
      return own;
    } else {
      return abut::bounds(own);
    }
  });
}

template <std::size_t D, class T>
Filter World<D, T>::filter(Id id) const {
  const Slot slot = slot_of(id);
  return core_->objects().now.filter(slot).given();
}

template <std::size_t D, class T>
void World<D, T>::set_filter(Id id, const Filter& filter) {
  const detail::KeepDenormals keep;
  const Slot slot = slot_of(id);
  core_->set_filter(slot, filter);
}

template <std::size_t D, class T>
std::uint64_t World<D, T>::user(Id id) const {
  const Slot slot = slot_of(id);
  return core_->objects().users[slot];
}

template <std::size_t D, class T>
void World<D, T>::set_user(Id id, std::uint64_t user) {
  const Slot slot = slot_of(id);
  core_->set_user(slot, user);
}

template <std::size_t D, class T>
void World<D, T>::step() {
  const detail::KeepDenormals keep;
  if (!core_) return;
  const MemoryScope scope(core_->memory());
  core_->step(options_);
}

template <std::size_t D, class T>
Contacts World<D, T>::pairs() const noexcept {
  return contacts(detail::ContactCursor::List::pairs);
}

template <std::size_t D, class T>
Contacts World<D, T>::began() const noexcept {
  return contacts(detail::ContactCursor::List::began);
}

template <std::size_t D, class T>
Contacts World<D, T>::ended() const noexcept {
  return contacts(detail::ContactCursor::List::ended);
}

template <std::size_t D, class T>
Contacts World<D, T>::pairs(Id id) const {
  if (core_ && core_->state().was_at_last_step(id)) return {core_->contacts_of(id.index()), 0};
  if (!contains(id)) reject_id(id, Error::no_index);
  return {};
}

template <std::size_t D, class T>
Contacts World<D, T>::contacts(detail::ContactCursor::List list) const noexcept {
  if (!core_) return {};
  const detail::ContactStore& store = core_->state().contacts;
  return {store.cursor(list), store.size(list)};
}

template <std::size_t D, class T>
std::vector<std::byte> World<D, T>::save() const {
  std::vector<std::byte> bytes;
  save_into(options_, core_, [&](std::size_t size) {
    bytes.resize(size);
    return std::span(bytes);
  });
  return bytes;
}

template <std::size_t D, class T>
std::size_t World<D, T>::save_size() const {
  return save({});
}

template <std::size_t D, class T>
std::size_t World<D, T>::save(std::span<std::byte> room) const {
  return save_into(options_, core_, [&](std::size_t /*size*/) { return room; });
}

template <std::size_t D, class T>
void World<D, T>::load(std::span<const std::byte> bytes) {
  const detail::KeepDenormals keep;
  const MemoryScope scope(core().memory());
  const detail::State<D, T> loaded = detail::saving::load<D, T>(bytes);
  core().assign(loaded);
  options_.touching = loaded.objects.rule.touching;
  options_.margin = loaded.objects.rule.margin;
}

template <std::size_t D, class T>
void World<D, T>::reserve(std::size_t objects) {
  const MemoryScope scope(core().memory());
  core_->reserve(objects);
}

template <std::size_t D, class T>
void World<D, T>::shrink_to_fit() {
  const detail::KeepDenormals keep;
  if (!core_) return;
  const MemoryScope scope(core_->memory());
  core_->shrink_to_fit();
}

template <std::size_t D, class T>
WorldStats World<D, T>::stats() const {
  return core_ ? core_->stats() : WorldStats{};
}

template <std::size_t D, class T>
auto World<D, T>::core() -> Core& {
  if (!core_) {
    const detail::NewMemoryScope scope(options_.allocator);
    core_ = detail::share_new<Core>(options_);
  }
  return *core_;
}

template <std::size_t D, class T>
std::uint32_t World<D, T>::slot_of(Id id) const {
  if (!contains(id)) reject_id(id, Error::no_index);
  return id.index();
}

ABUT_INSTANTIATE_CLASS(World);

}  // namespace abut
