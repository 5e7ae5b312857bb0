#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "c_api/world.hpp"

using namespace abut;
using namespace abut::c_api;

namespace {

template <std::size_t D>
std::array<float, D> vector_from(const float* floats, std::string_view name) {
  return read<std::array<float, D>>(floats, name);
}

std::optional<bool> touching_from(abut_touching touching) {
  if (touching == ABUT_TOUCHING_AS_THE_WORLD) return std::nullopt;
  if (touching != ABUT_TOUCHING_COUNTS && touching != ABUT_TOUCHING_DOES_NOT_COUNT)
    reject_argument("touching (" + std::to_string(touching) + ") must be one of the ABUT_TOUCHING constants");
  return touching == ABUT_TOUCHING_COUNTS;
}

QueryFilter filter_from(const abut_query_filter* filter) {
  if (!filter) return {};
  if (filter->mask == 0 && !filter->complete) reject_unset("query_filter", "mask", "finds nothing");
  return {filter->mask, Id{filter->ignore}, filter->ignore_group, touching_from(filter->touching),
          filter->skip_leaving};
}

constexpr auto hit_to_c = [](const auto& hit) {
  abut_hit out{hit.id.bits, hit.user, hit.t, {}};
  std::ranges::copy(hit.normal, out.normal);
  return out;
};

constexpr auto neighbor_to_c = [](const auto& neighbor) {
  return abut_neighbor{neighbor.id.bits, neighbor.user, neighbor.distance};
};

auto passing_to(abut_visitor visitor, void* context) {
  required(visitor, "visitor");
  return [=](Id id, std::uint64_t user) { return visitor(context, id.bits, user); };
}

auto passing_to(abut_on_hit on_hit, void* context) {
  required(on_hit, "on_hit");
  return [=](const auto& hit) {
    const abut_hit out = hit_to_c(hit);
    return on_hit(context, &out);
  };
}

}  // namespace

abut_query_filter abut_default_query_filter(void) {
  abut_query_filter filter{};
  filter.mask = ABUT_ALL_CATEGORIES;
  filter.complete = true;
  return filter;
}

abut_status abut_world_for_each(const abut_world* world, abut_visitor visitor, void* context,
                                abut_error* error) {
  return with_world(world, error,
                    [&]<std::size_t D>(const World<D>& any) { any.for_each(passing_to(visitor, context)); });
}

abut_status abut_world_query(const abut_world* world, abut_kind kind, const float* shape,
                             const abut_query_filter* filter, abut_visitor visitor, void* context,
                             abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    with_shape<D>(kind, shape,
                  [&](auto one) { any.query(one, passing_to(visitor, context), filter_from(filter)); });
  });
}

abut_status abut_world_query_each(const abut_world* world, abut_kind kind, const float* shape,
                                  const abut_query_filter* filter, abut_visitor visitor, void* context,
                                  abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    with_shape<D>(kind, shape,
                  [&](auto one) { any.query_each(one, passing_to(visitor, context), filter_from(filter)); });
  });
}

abut_status abut_world_raycast(const abut_world* world, const float* origin, const float* delta,
                               const abut_query_filter* filter, abut_hit* hit, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    required(hit, "hit") = {};
    const auto first =
        any.raycast(vector_from<D>(origin, "origin"), vector_from<D>(delta, "delta"), filter_from(filter));
    if (first) *hit = hit_to_c(*first);
  });
}

abut_status abut_world_cast(const abut_world* world, abut_kind kind, const float* shape, const float* delta,
                            const abut_query_filter* filter, abut_hit* hit, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    required(hit, "hit") = {};
    const auto first = with_shape<D>(kind, shape, [&](auto one) {
      return any.cast(one, vector_from<D>(delta, "delta"), filter_from(filter));
    });
    if (first) *hit = hit_to_c(*first);
  });
}

abut_status abut_world_raycast_all(const abut_world* world, const float* origin, const float* delta,
                                   const abut_query_filter* filter, abut_hit* hits, size_t capacity,
                                   size_t* count, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    const Output output(hits, capacity, count, "hits");
    output.write(any.raycast_all(vector_from<D>(origin, "origin"), vector_from<D>(delta, "delta"),
                                 filter_from(filter)),
                 hit_to_c);
  });
}

abut_status abut_world_cast_all(const abut_world* world, abut_kind kind, const float* shape,
                                const float* delta, const abut_query_filter* filter, abut_hit* hits,
                                size_t capacity, size_t* count, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    const Output output(hits, capacity, count, "hits");
    with_shape<D>(kind, shape, [&](auto one) {
      output.write(any.cast_all(one, vector_from<D>(delta, "delta"), filter_from(filter)), hit_to_c);
    });
  });
}

abut_status abut_world_raycast_each(const abut_world* world, const float* origin, const float* delta,
                                    const abut_query_filter* filter, abut_on_hit on_hit, void* context,
                                    abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    any.raycast_each(vector_from<D>(origin, "origin"), vector_from<D>(delta, "delta"),
                     passing_to(on_hit, context), filter_from(filter));
  });
}

abut_status abut_world_cast_each(const abut_world* world, abut_kind kind, const float* shape,
                                 const float* delta, const abut_query_filter* filter, abut_on_hit on_hit,
                                 void* context, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    with_shape<D>(kind, shape, [&](auto one) {
      any.cast_each(one, vector_from<D>(delta, "delta"), passing_to(on_hit, context), filter_from(filter));
    });
  });
}

abut_status abut_world_nearest(const abut_world* world, const float* point, const abut_query_filter* filter,
                               abut_neighbor* neighbors, size_t k, size_t* count, abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    const Output output(neighbors, k, count, "neighbors");
    output.write(any.nearest(vector_from<D>(point, "point"), k, filter_from(filter)), neighbor_to_c);
  });
}
