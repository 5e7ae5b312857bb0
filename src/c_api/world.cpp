#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include <abut/abut.h>
#include <abut/world.hpp>

#include "c_api/boundary.hpp"
#include "c_api/options.hpp"
#include "c_api/shapes.hpp"

using namespace abut;
using namespace abut::c_api;

struct abut_world {
  using AnyWorld = std::variant<World<2>, World<3>>;

  abut_world(int dimensions, const abut_options* options)
      : owned(options),
        world(is_2d(dimensions) ? AnyWorld(World<2>(owned.options)) : AnyWorld(World<3>(owned.options))) {}

  OwnedOptions owned;
  AnyWorld world;
  ShapeReader reader;
};

namespace {

/// Runs `action` on the World<2> or World<3> behind the handle, and reports whatever it throws.
template <class Handle, class Action>
abut_status with_world(Handle* handle, abut_error* error, Action action) {
  return guarded(error, [&] { std::visit(action, required(handle, "world").world); });
}

template <std::size_t D>
std::array<float, D> vector_from(const float* floats, std::string_view name) {
  return read<std::array<float, D>>(floats, name);
}

Filter from_c(const abut_filter* filter) {
  return filter ? Filter{filter->category, filter->mask, filter->group} : Filter{};
}

QueryFilter from_c(const abut_query_filter* filter) {
  return filter ? QueryFilter{filter->mask, Id{filter->ignore}} : QueryFilter{};
}

abut_step_strategy to_c(StepStrategy strategy) {
  static_assert(StepStrategy{ABUT_STEP_AROUND_CHANGES} == StepStrategy::around_changes &&
                StepStrategy{ABUT_STEP_NEAR_PAIRS} == StepStrategy::near_pairs &&
                StepStrategy{ABUT_STEP_EVERYTHING} == StepStrategy::everything);
  return static_cast<abut_step_strategy>(strategy);
}

void assign(abut_contact& out, const Contact& contact) {
  out = {contact.a.bits, contact.b.bits, contact.user_a, contact.user_b};
}

void assign(abut_hit& out, const auto& hit) {
  out = {hit.id.bits, hit.user, hit.t, {}};
  std::ranges::copy(hit.normal, out.normal);
}

void assign(abut_neighbor& out, const auto& neighbor) {
  out = {neighbor.id.bits, neighbor.user, neighbor.distance};
}

/// Where a list goes: as much of it as fits, and its whole length. The count is 0 until it is written.
template <class Item>
class Output {
public:
  Output(Item* items, std::size_t capacity, std::size_t* count, std::string_view name)
      : count_(required(count, "count") = 0), items_(required(items, capacity, name)) {}

  void write(const auto& list) const {
    count_ = list.size();
    auto item = list.begin();
    for (Item& out : items_.first(std::min(count_, items_.size()))) {
      assign(out, *item);
      ++item;
    }
  }

private:
  std::size_t& count_;
  std::span<Item> items_;
};

template <std::size_t D>
auto contacts_of(const World<D>& world, abut_contact_list list, auto... categories) {
  if (list == ABUT_PAIRS) return world.pairs(categories...);
  if (list == ABUT_BEGAN) return world.began(categories...);
  if (list == ABUT_ENDED) return world.ended(categories...);
  reject_argument("list (" + std::to_string(list) + ") must be ABUT_PAIRS, ABUT_BEGAN or ABUT_ENDED");
}

}  // namespace

abut_status abut_world_create(int dimensions, const abut_options* options, abut_world** world,
                              abut_error* error) {
  return guarded(error, [&] {
    required(world, "world") = nullptr;
    *world = new abut_world(dimensions, options);
  });
}

abut_status abut_world_copy(const abut_world* world, abut_world** copy, abut_error* error) {
  return guarded(error, [&] {
    required(copy, "copy") = nullptr;
    *copy = new abut_world(required(world, "world"));
  });
}

void abut_world_destroy(abut_world* world) { delete world; }

abut_status abut_world_add(abut_world* world, abut_kind kind, const float* shape, const abut_filter* filter,
                           uint64_t user, abut_id* id, abut_error* error) {
  if (id) *id = 0;
  return with_world(world, error, [&]<std::size_t D>(World<D>& any) {
    const Id added = with_shape<D>(kind, shape, [&](auto one) { return any.add(one, from_c(filter), user); });
    if (id) *id = added.bits;
  });
}

abut_status abut_world_move(abut_world* world, const abut_id* ids, const abut_shapes* shapes,
                            abut_error* error) {
  static_assert(sizeof(abut_id) == sizeof(Id));
  return with_world(world, error, [&]<std::size_t D>(World<D>& any) {
    world->reader.visit<D>(required(shapes, "shapes"), [&](auto list) {
      any.move(required(reinterpret_cast<const Id*>(ids), list.size(), "ids"), list);
    });
  });
}

abut_status abut_world_remove(abut_world* world, abut_id id, abut_error* error) {
  return with_world(world, error, [&](auto& any) { any.remove(Id{id}); });
}

abut_status abut_world_clear(abut_world* world, abut_error* error) {
  return with_world(world, error, [](auto& any) { any.clear(); });
}

abut_status abut_world_set_filter(abut_world* world, abut_id id, const abut_filter* filter,
                                  abut_error* error) {
  return with_world(world, error, [&](auto& any) { any.set_filter(Id{id}, from_c(filter)); });
}

abut_status abut_world_set_user(abut_world* world, abut_id id, uint64_t user, abut_error* error) {
  return with_world(world, error, [&](auto& any) { any.set_user(Id{id}, user); });
}

abut_status abut_world_get(const abut_world* world, abut_id id, abut_object* object, abut_error* error) {
  return with_world(world, error, [&](const auto& any) {
    const Filter filter = any.filter(Id{id});
    const auto box = any.bounds(Id{id});
    required(object, "object") = {{}, {}, {filter.category, filter.mask, filter.group}, any.user(Id{id})};
    std::ranges::copy(box.min, object->min);
    std::ranges::copy(box.max, object->max);
  });
}

bool abut_world_contains(const abut_world* world, abut_id id) {
  return world && std::visit([&](const auto& any) { return any.contains(Id{id}); }, world->world);
}

size_t abut_world_size(const abut_world* world) {
  return world ? std::visit([](const auto& any) { return any.size(); }, world->world) : 0;
}

abut_status abut_world_step(abut_world* world, abut_error* error) {
  return with_world(world, error, [](auto& any) { any.step(); });
}

abut_status abut_world_contacts(const abut_world* world, abut_contact_list list, const uint64_t* categories,
                                abut_contact* contacts, size_t capacity, size_t* count, abut_error* error) {
  return with_world(world, error, [&](const auto& any) {
    const Output output(contacts, capacity, count, "contacts");
    output.write(categories ? contacts_of(any, list, categories[0], categories[1]) : contacts_of(any, list));
  });
}

abut_status abut_world_reserve(abut_world* world, size_t objects, abut_error* error) {
  return with_world(world, error, [&](auto& any) { any.reserve(objects); });
}

abut_status abut_world_shrink_to_fit(abut_world* world, abut_error* error) {
  return with_world(world, error, [&](auto& any) {
    any.shrink_to_fit();
    world->reader = {};
  });
}

abut_status abut_world_stats(const abut_world* world, abut_world_statistics* stats, abut_error* error) {
  return with_world(world, error, [&](const auto& any) {
    const WorldStats found = any.stats();
    required(stats, "stats") = {.bytes = found.bytes + world->reader.bytes(),
                                .strategy = to_c(found.strategy),
                                .changed = found.changed,
                                .tests = found.tests};
  });
}

abut_status abut_world_query(const abut_world* world, abut_kind kind, const float* shape,
                             const abut_query_filter* filter, abut_visitor visitor, void* context,
                             abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    required(visitor, "visitor");
    const auto pass_on = [&](Id id, std::uint64_t user) { return visitor(context, id.bits, user); };
    with_shape<D>(kind, shape, [&](auto one) { any.query(one, pass_on, from_c(filter)); });
  });
}

abut_status abut_world_raycast(const abut_world* world, const float* origin, const float* delta,
                               const abut_query_filter* filter, abut_hit* hit, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    required(hit, "hit") = {};
    const auto first =
        any.raycast(vector_from<D>(origin, "origin"), vector_from<D>(delta, "delta"), from_c(filter));
    if (first) assign(*hit, *first);
  });
}

abut_status abut_world_cast(const abut_world* world, abut_kind kind, const float* shape, const float* delta,
                            const abut_query_filter* filter, abut_hit* hit, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    required(hit, "hit") = {};
    const auto first = with_shape<D>(
        kind, shape, [&](auto one) { return any.cast(one, vector_from<D>(delta, "delta"), from_c(filter)); });
    if (first) assign(*hit, *first);
  });
}

abut_status abut_world_raycast_all(const abut_world* world, const float* origin, const float* delta,
                                   const abut_query_filter* filter, abut_hit* hits, size_t capacity,
                                   size_t* count, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    const Output output(hits, capacity, count, "hits");
    output.write(
        any.raycast_all(vector_from<D>(origin, "origin"), vector_from<D>(delta, "delta"), from_c(filter)));
  });
}

abut_status abut_world_cast_all(const abut_world* world, abut_kind kind, const float* shape,
                                const float* delta, const abut_query_filter* filter, abut_hit* hits,
                                size_t capacity, size_t* count, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    const Output output(hits, capacity, count, "hits");
    with_shape<D>(kind, shape, [&](auto one) {
      output.write(any.cast_all(one, vector_from<D>(delta, "delta"), from_c(filter)));
    });
  });
}

abut_status abut_world_nearest(const abut_world* world, const float* point, const abut_query_filter* filter,
                               abut_neighbor* neighbors, size_t k, size_t* count, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    const Output output(neighbors, k, count, "neighbors");
    output.write(any.nearest(vector_from<D>(point, "point"), k, from_c(filter)));
  });
}
