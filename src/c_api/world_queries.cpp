// The C functions that query a World.
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "c_api/queries.hpp"
#include "c_api/world.hpp"

using namespace abut;
using namespace abut::c_api;

namespace {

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

/// The filters of a batch: one for all its queries, or one for each.
class BatchFilters {
public:
  BatchFilters(const abut_query_filter* filters, std::size_t count, std::size_t queries) {
    if (count > 1 && count != queries)
      reject_argument("filter_count (" + std::to_string(count) + ") must be 0, 1 or the number of queries, " +
                      std::to_string(queries));
    for (const abut_query_filter& filter : required(filters, count, "filters"))
      list_.push_back(filter_from(&filter));
    if (list_.empty()) list_.emplace_back();
  }

  operator detail::QueryFilters() const {
    return list_.size() == 1 ? detail::QueryFilters(list_[0]) : detail::QueryFilters(list_);
  }

private:
  std::vector<QueryFilter> list_;
};

auto reading(const abut_query_filter* filter) {
  return [=] { return filter_from(filter); };
}

auto reading(const abut_query_filter* filters, std::size_t count) {
  return [=](std::size_t queries) { return BatchFilters(filters, count, queries); };
}

}  // namespace

abut_query_filter abut_default_query_filter(void) {
  abut_query_filter filter{};
  filter.mask = ABUT_ALL_CATEGORIES;
  filter.complete = true;
  return filter;
}

abut_status abut_world_prepare_queries(abut_world* world, abut_error* error) {
  return with_world(world, error, [](auto& any) { any.prepare_queries(); });
}

abut_status abut_world_for_each(const abut_world* world, abut_visitor visitor, void* context,
                                abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    any.for_each(queries::passing_to(visitor, context));
  });
}

abut_status abut_world_query(const abut_world* world, abut_kind kind, const float* shape,
                             const abut_query_filter* filter, abut_visitor visitor, void* context,
                             abut_error* error) {
  return with_world(world, error, [&]<std::size_t D>(const World<D>& any) {
    with_shape<D>(kind, shape, [&](auto one) {
      any.query(one, queries::passing_to(visitor, context), filter_from(filter));
    });
  });
}

abut_status abut_world_query_each(const abut_world* world, abut_kind kind, const float* shape,
                                  const abut_query_filter* filter, abut_visitor visitor, void* context,
                                  abut_error* error) {
  return with_world(world, error, queries::query_each(kind, shape, visitor, context, reading(filter)));
}

abut_status abut_world_query_planes(const abut_world* world, const float* planes, size_t count,
                                    const abut_query_filter* filter, abut_visitor visitor, void* context,
                                    abut_error* error) {
  return with_world(world, error, queries::query_planes(planes, count, visitor, context, reading(filter)));
}

abut_status abut_world_raycast(const abut_world* world, const float* origin, const float* delta,
                               const abut_query_filter* filter, abut_hit* hit, abut_error* error) {
  return with_world(world, error, queries::cast(queries::Ray{origin, delta}, hit, reading(filter)));
}

abut_status abut_world_cast(const abut_world* world, abut_kind kind, const float* shape, const float* delta,
                            const abut_query_filter* filter, abut_hit* hit, abut_error* error) {
  return with_world(world, error, queries::cast(queries::Sweep{kind, shape, delta}, hit, reading(filter)));
}

abut_status abut_world_raycast_any(const abut_world* world, const float* origin, const float* delta,
                                   const abut_query_filter* filter, bool* blocked, abut_error* error) {
  return with_world(world, error, queries::raycast_any(origin, delta, blocked, reading(filter)));
}

abut_status abut_world_raycast_all(const abut_world* world, const float* origin, const float* delta,
                                   const abut_query_filter* filter, abut_hit* hits, size_t capacity,
                                   size_t* count, abut_error* error) {
  return with_world(world, error,
                    queries::cast_all(queries::Ray{origin, delta}, hits, capacity, count, reading(filter)));
}

abut_status abut_world_cast_all(const abut_world* world, abut_kind kind, const float* shape,
                                const float* delta, const abut_query_filter* filter, abut_hit* hits,
                                size_t capacity, size_t* count, abut_error* error) {
  return with_world(
      world, error,
      queries::cast_all(queries::Sweep{kind, shape, delta}, hits, capacity, count, reading(filter)));
}

abut_status abut_world_raycast_each(const abut_world* world, const float* origin, const float* delta,
                                    const abut_query_filter* filter, abut_on_hit on_hit, void* context,
                                    abut_error* error) {
  return with_world(world, error,
                    queries::cast_each(queries::Ray{origin, delta}, on_hit, context, reading(filter)));
}

abut_status abut_world_cast_each(const abut_world* world, abut_kind kind, const float* shape,
                                 const float* delta, const abut_query_filter* filter, abut_on_hit on_hit,
                                 void* context, abut_error* error) {
  return with_world(world, error,
                    queries::cast_each(queries::Sweep{kind, shape, delta}, on_hit, context, reading(filter)));
}

abut_status abut_world_nearest(const abut_world* world, const float* point, const abut_query_filter* filter,
                               abut_neighbor* neighbors, size_t k, size_t* count, abut_error* error) {
  return abut_world_nearest_within(world, point, World<2>::no_limit, filter, neighbors, k, count, error);
}

abut_status abut_world_nearest_within(const abut_world* world, const float* point, float max_distance,
                                      const abut_query_filter* filter, abut_neighbor* neighbors, size_t k,
                                      size_t* count, abut_error* error) {
  return with_world(world, error,
                    queries::nearest(point, max_distance, neighbors, k, count, reading(filter)));
}

abut_status abut_world_nearest_each(const abut_world* world, const float* point,
                                    const abut_query_filter* filter, abut_on_neighbor on_neighbor,
                                    void* context, abut_error* error) {
  return with_world(world, error, queries::nearest_each(point, on_neighbor, context, reading(filter)));
}

abut_status abut_world_query_many(const abut_world* world, const abut_shapes* shapes,
                                  const abut_query_filter* filters, size_t filter_count, abut_match* matches,
                                  size_t capacity, size_t* count, abut_error* error) {
  return with_world(
      world, error,
      queries::query_many(shapes, matches, capacity, count, "matches", reading(filters, filter_count)));
}

abut_status abut_world_raycast_many(const abut_world* world, const float* origins, const float* deltas,
                                    size_t count, const abut_query_filter* filters, size_t filter_count,
                                    abut_hit* hits, abut_error* error) {
  return with_world(world, error,
                    queries::raycast_many(origins, deltas, count, hits, reading(filters, filter_count)));
}

abut_status abut_world_cast_many(const abut_world* world, const abut_shapes* shapes, const float* deltas,
                                 const abut_query_filter* filters, size_t filter_count, abut_hit* hits,
                                 abut_error* error) {
  return with_world(world, error, queries::cast_many(shapes, deltas, hits, reading(filters, filter_count)));
}

abut_status abut_world_raycast_any_many(const abut_world* world, const float* origins, const float* deltas,
                                        size_t count, const abut_query_filter* filters, size_t filter_count,
                                        bool* blocked, abut_error* error) {
  return with_world(
      world, error,
      queries::raycast_any_many(origins, deltas, count, blocked, reading(filters, filter_count)));
}

abut_status abut_world_nearest_many(const abut_world* world, const float* points, size_t count,
                                    float max_distance, const abut_query_filter* filters, size_t filter_count,
                                    abut_neighbor* neighbors, size_t k, abut_error* error) {
  return with_world(
      world, error,
      queries::nearest_many(points, count, max_distance, neighbors, k, reading(filters, filter_count)));
}
