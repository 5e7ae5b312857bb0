// World's members: the checks on what a caller passes, in front of WorldState and Queries.
#include <abut/world.hpp>

#include <string>
#include <type_traits>
#include <utility>

#include <abut/bounds.hpp>
#include <abut/error.hpp>

#include "geometry/search_boxes.hpp"
#include "geometry/validation.hpp"
#include "support/instantiate.hpp"
#include "world/queries.hpp"
#include "world/world_state.hpp"

namespace abut {
namespace {

using detail::Queries;
using detail::Slot;

[[noreturn]] void reject_id(Id id, std::size_t index) {
  const std::string item = index == Error::no_index ? "id" : "id " + std::to_string(index) + " of the batch";
  throw Error(Error::Cause::stale_id, index,
              id ? item + " (index " + std::to_string(id.index()) +
                       ") is stale: its object was removed, or it is from another World"
                 : item + " is null");
}

template <std::size_t D, class T, class Shape>
void move_each(detail::WorldState<D, T>& state, std::span<const Id> ids, const Shape* shapes) {
  const detail::IdPool<>& pool = state.objects().ids();
  const bool consecutive = pool.contains_as_run(ids);
  if (!(consecutive || pool.contains_all(ids)) ||
      !detail::check_and_bound<D, T>({shapes, ids.size()}, {}, nullptr)) {
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (!pool.contains(ids[i])) reject_id(ids[i], i);
      detail::require_valid(shapes[i], i, " of the batch");
    }
  }
  state.edit().move(ids, shapes, consecutive);
}

}  // namespace

template <std::size_t D, class T>
World<D, T>::World() noexcept = default;

template <std::size_t D, class T>
World<D, T>::World(const Options& options) : options_(options) {
  detail::require_valid(options);
  const auto reject = [](const std::string& option) {
    throw Error(Error::Cause::bad_option, Error::no_index,
                option + " must be left at its default: a World chooses its own structures");
  };
  if (options.method != Method::automatic) reject("method (" + std::string(name(options.method)) + ")");
  if (options.cell_size != 0) reject("cell_size");
}

template <std::size_t D, class T>
World<D, T>::World(const World& other) {
  *this = other;
}

template <std::size_t D, class T>
World<D, T>::World(World&& other) noexcept = default;

template <std::size_t D, class T>
World<D, T>& World<D, T>::operator=(const World& other) {
  if (this == &other) return *this;
  if (other.state_ || state_) {
    state().assign(other.state_ ? *other.state_ : *std::make_unique<State>(other.options_));
  }
  options_ = other.options_;
  return *this;
}

template <std::size_t D, class T>
World<D, T>& World<D, T>::operator=(World&& other) noexcept = default;

template <std::size_t D, class T>
World<D, T>::~World() = default;

template <std::size_t D, class T>
Id World<D, T>::add(const Box<D, T>& box, const Filter& filter, std::uint64_t user) {
  detail::require_valid(box);
  return state().edit().add(box, filter, user);
}

template <std::size_t D, class T>
Id World<D, T>::add(const Sphere<D, T>& sphere, const Filter& filter, std::uint64_t user) {
  detail::require_valid(sphere);
  return state().edit().add(sphere, filter, user);
}

template <std::size_t D, class T>
void World<D, T>::move(Id id, const Box<D, T>& box) {
  const Slot slot = slot_of(id);
  detail::require_valid(box);
  state_->edit().move(slot, box);
}

template <std::size_t D, class T>
void World<D, T>::move(Id id, const Sphere<D, T>& sphere) {
  const Slot slot = slot_of(id);
  detail::require_valid(sphere);
  state_->edit().move(slot, sphere);
}

template <std::size_t D, class T>
void World<D, T>::move_all(std::span<const Id> ids, const detail::ShapeSpan<D, T>& shapes) {
  if (ids.size() != shapes.size)
    throw Error(Error::Cause::bad_argument, Error::no_index,
                "move needs a shape for each id, but got " + std::to_string(ids.size()) + " ids and " +
                    std::to_string(shapes.size) + " shapes");
  if (shapes.spheres) return move_each(state(), ids, shapes.spheres);
  move_each(state(), ids, shapes.boxes);
}

template <std::size_t D, class T>
void World<D, T>::remove(Id id) {
  const Slot slot = slot_of(id);
  state_->edit().remove(slot);
}

template <std::size_t D, class T>
void World<D, T>::clear() noexcept {
  if (!state_) return;
  detail::Objects<D, T>& objects = state_->edit();
  // Downward, so that the lowest slots are the first to be used again.
  for (Slot slot = objects.ids().slots(); slot-- > 0;)
    if (objects.ids().in_use(slot)) objects.remove(slot);
}

template <std::size_t D, class T>
bool World<D, T>::contains(Id id) const noexcept {
  return state_ && state_->objects().ids().contains(id);
}

template <std::size_t D, class T>
std::size_t World<D, T>::size() const noexcept {
  return state_ ? state_->objects().ids().size() : 0;
}

template <std::size_t D, class T>
Box<D, T> World<D, T>::bounds(Id id) const {
  const Slot slot = slot_of(id);
  return state_->objects().now().with_shape(slot, []<class Shape>(const Shape& shape) {
    if constexpr (std::is_same_v<Shape, Box<D, T>>) {
      return shape;
    } else {
      return abut::bounds(shape);
    }
  });
}

template <std::size_t D, class T>
Filter World<D, T>::filter(Id id) const {
  const Slot slot = slot_of(id);
  return state_->objects().now().filters()[slot];
}

template <std::size_t D, class T>
void World<D, T>::set_filter(Id id, const Filter& filter) {
  const Slot slot = slot_of(id);
  state_->edit().set_filter(slot, filter);
}

template <std::size_t D, class T>
std::uint64_t World<D, T>::user(Id id) const {
  const Slot slot = slot_of(id);
  return state_->objects().user(slot);
}

template <std::size_t D, class T>
void World<D, T>::set_user(Id id, std::uint64_t user) {
  const Slot slot = slot_of(id);
  state_->edit().set_user(slot, user);
}

template <std::size_t D, class T>
void World<D, T>::step() {
  if (state_) state_->step(detail::Workers(options_));
}

template <std::size_t D, class T>
Contacts World<D, T>::pairs() const noexcept {
  return state_ ? Contacts(state_->ledger().pairs()) : Contacts();
}

template <std::size_t D, class T>
Contacts World<D, T>::began() const noexcept {
  return state_ ? Contacts(state_->ledger().began()) : Contacts();
}

template <std::size_t D, class T>
Contacts World<D, T>::ended() const noexcept {
  return state_ ? Contacts(state_->ledger().ended()) : Contacts();
}

template <std::size_t D, class T>
auto World<D, T>::state() -> State& {
  if (!state_) state_ = std::make_unique<State>(options_);
  return *state_;
}

template <std::size_t D, class T>
std::uint32_t World<D, T>::slot_of(Id id) const {
  if (!contains(id)) reject_id(id, Error::no_index);
  return id.index();
}

template <std::size_t D, class T>
void World<D, T>::visit(const Box<D, T>& box, Visitor visitor, const QueryFilter& filter) const {
  Queries<D, T>(state_.get(), filter).visit(box, visitor);
}

template <std::size_t D, class T>
void World<D, T>::visit(const Sphere<D, T>& sphere, Visitor visitor, const QueryFilter& filter) const {
  Queries<D, T>(state_.get(), filter).visit(sphere, visitor);
}

template <std::size_t D, class T>
auto World<D, T>::raycast(const Vec& origin, const Vec& delta, const QueryFilter& filter) const
    -> std::optional<Hit> {
  return cast(detail::point_box(origin, "origin"), delta, filter);
}

template <std::size_t D, class T>
auto World<D, T>::cast(const Box<D, T>& box, const Vec& delta, const QueryFilter& filter) const
    -> std::optional<Hit> {
  return Queries<D, T>(state_.get(), filter).first_hit(box, delta);
}

template <std::size_t D, class T>
auto World<D, T>::cast(const Sphere<D, T>& sphere, const Vec& delta, const QueryFilter& filter) const
    -> std::optional<Hit> {
  return Queries<D, T>(state_.get(), filter).first_hit(sphere, delta);
}

template <std::size_t D, class T>
auto World<D, T>::raycast_all(const Vec& origin, const Vec& delta, const QueryFilter& filter) const
    -> std::vector<Hit> {
  return cast_all(detail::point_box(origin, "origin"), delta, filter);
}

template <std::size_t D, class T>
auto World<D, T>::cast_all(const Box<D, T>& box, const Vec& delta, const QueryFilter& filter) const
    -> std::vector<Hit> {
  return Queries<D, T>(state_.get(), filter).all_hits(box, delta);
}

template <std::size_t D, class T>
auto World<D, T>::cast_all(const Sphere<D, T>& sphere, const Vec& delta, const QueryFilter& filter) const
    -> std::vector<Hit> {
  return Queries<D, T>(state_.get(), filter).all_hits(sphere, delta);
}

template <std::size_t D, class T>
auto World<D, T>::nearest(const Vec& point, std::size_t k, const QueryFilter& filter) const
    -> std::vector<Neighbor> {
  return Queries<D, T>(state_.get(), filter).nearest(point, k);
}

#define ABUT_INSTANTIATE(D, T) template class World<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut
