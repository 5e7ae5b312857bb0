// World's queries. They are in a header since a class is instantiated in one place, which is world.cpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <abut/world.hpp>

#include "support/keep_denormals.hpp"
#include "tree/arguments.hpp"
#include "tree/batch.hpp"
#include "world/core.hpp"
#include "world/index/query.hpp"
#include "world/thresholds.hpp"

namespace abut {
namespace detail {

template <std::size_t D, class T>
QueryBatch<D, T> batch_for(const Options& options, const std::shared_ptr<WorldCore<D, T>>& core,
                           std::size_t count) {
  if (!core) return {options, nullptr, count, 0};
  return {options, core->memory(), count, core->objects().size()};
}

/// For a batch of `count` questions. Gives a function from a question's number to its filter.
inline auto each_filter(const QueryFilters& filters, std::size_t count) {
  if (!filters.is_shared) require_one_each(filters.list.size(), "filters", count, "questions");
  return [filters](std::size_t i) -> const QueryFilter& { return filters.list[filters.is_shared ? 0 : i]; };
}

}  // namespace detail

template <std::size_t D, class T>
void World<D, T>::prepare_queries() {
  const detail::KeepDenormals keep;
  if (!core_) return;
  const detail::MemoryScope scope(core_->memory());
  core_->prepare_queries(core_->workers(options_));
}

template <std::size_t D, class T>
void World<D, T>::visit_all(Visitor visitor) const {
  detail::Query<D, T>(core_, {.mask = 0}).visit_all(visitor);  // which opens no tree
}

template <std::size_t D, class T>
void World<D, T>::visit(const Box<D, T>& box, Visitor visitor, const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_in_order(box, visitor);
}

template <std::size_t D, class T>
void World<D, T>::visit(const Sphere<D, T>& sphere, Visitor visitor, const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_in_order(sphere, visitor);
}

template <std::size_t D, class T>
void World<D, T>::visit_each(const Box<D, T>& box, Visitor visitor, const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_each(box, visitor);
}

template <std::size_t D, class T>
void World<D, T>::visit_each(const Sphere<D, T>& sphere, Visitor visitor, const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_each(sphere, visitor);
}

template <std::size_t D, class T>
void World<D, T>::visit_each(std::span<const Plane<D, T>> planes, Visitor visitor,
                             const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_each(planes, visitor);
}

template <std::size_t D, class T>
void World<D, T>::visit_hits(const Vec& origin, const Vec& delta, OnHit on_hit,
                             const QueryFilter& filter) const {
  visit_hits(detail::ray_box(origin), delta, on_hit, filter);
}

template <std::size_t D, class T>
void World<D, T>::visit_hits(const Box<D, T>& box, const Vec& delta, OnHit on_hit,
                             const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_hits(box, delta, on_hit);
}

template <std::size_t D, class T>
void World<D, T>::visit_hits(const Sphere<D, T>& sphere, const Vec& delta, OnHit on_hit,
                             const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_hits(sphere, delta, on_hit);
}

template <std::size_t D, class T>
auto World<D, T>::raycast(const Vec& origin, const Vec& delta, const QueryFilter& filter) const
    -> std::optional<Hit> {
  return cast(detail::ray_box(origin), delta, filter);
}

template <std::size_t D, class T>
auto World<D, T>::cast(const Box<D, T>& box, const Vec& delta, const QueryFilter& filter) const
    -> std::optional<Hit> {
  return detail::Query<D, T>(core_, filter).first_hit(box, delta);
}

template <std::size_t D, class T>
auto World<D, T>::cast(const Sphere<D, T>& sphere, const Vec& delta, const QueryFilter& filter) const
    -> std::optional<Hit> {
  return detail::Query<D, T>(core_, filter).first_hit(sphere, delta);
}

template <std::size_t D, class T>
bool World<D, T>::raycast_any(const Vec& origin, const Vec& delta, const QueryFilter& filter) const {
  return detail::Query<D, T>(core_, filter).any_hit(detail::ray_box(origin), delta);
}

template <std::size_t D, class T>
auto World<D, T>::raycast_all(const Vec& origin, const Vec& delta, const QueryFilter& filter) const
    -> std::vector<Hit> {
  return cast_all(detail::ray_box(origin), delta, filter);
}

template <std::size_t D, class T>
auto World<D, T>::cast_all(const Box<D, T>& box, const Vec& delta, const QueryFilter& filter) const
    -> std::vector<Hit> {
  return detail::Query<D, T>(core_, filter).all_hits(box, delta);
}

template <std::size_t D, class T>
auto World<D, T>::cast_all(const Sphere<D, T>& sphere, const Vec& delta, const QueryFilter& filter) const
    -> std::vector<Hit> {
  return detail::Query<D, T>(core_, filter).all_hits(sphere, delta);
}

template <std::size_t D, class T>
auto World<D, T>::nearest(const Vec& point, std::size_t k, const QueryFilter& filter) const
    -> std::vector<Neighbor> {
  std::vector<Neighbor> neighbors;
  const auto fills = [&](std::size_t places) {
    neighbors.resize(places);
    neighbors.resize(nearest(point, neighbors, no_limit, filter).size());
    return neighbors.size() == places;
  };
  const std::size_t most = std::min(k, size()), trial = most / detail::thresholds::places_per_trial_neighbor;
  if (trial < detail::max_few_neighbors || fills(trial)) fills(most);
  return neighbors;
}

template <std::size_t D, class T>
auto World<D, T>::nearest(const Vec& point, std::span<Neighbor> out, T max_distance,
                          const QueryFilter& filter) const -> std::span<Neighbor> {
  return detail::Query<D, T>(core_, filter).nearest(point, out, max_distance);
}

template <std::size_t D, class T>
void World<D, T>::visit_neighbors(const Vec& point, detail::FunctionRef<T(const Neighbor&)> on_neighbor,
                                  const QueryFilter& filter) const {
  detail::Query<D, T>(core_, filter).visit_neighbors(point, on_neighbor);
}

// Many queries at once

template <std::size_t D, class T>
auto World<D, T>::query_batch(const detail::ShapeSpan<D, T>& shapes, detail::QueryFilters filters) const
    -> std::vector<Match> {
  const detail::KeepDenormals keep;
  const auto filter = detail::each_filter(filters, shapes.size);
  detail::require_valid_batch(shapes);
  if (empty()) return {};
  const detail::Objects<D, T>& objects = core_->objects();
  const detail::QueryBatch<D, T> batch = detail::batch_for(options_, core_, shapes.size);
  std::vector<Pair> pairs;
  if (filters.is_shared && batch.suits_pair_search()) {  // which needs no tree
    const detail::Source<D, T> all{.listed = objects.now.occupied.words()};
    detail::Scope<D, T> scope = detail::scope_for(core_.get(), filter(0));
    scope.sources[0] = &all;
    pairs = batch.search_pairs(shapes, scope);
  } else {
    pairs = batch.walk_for_each(shapes,
                                [&](std::size_t i) { return detail::open_scope(core_.get(), filter(i)); });
  }
  std::vector<Match> matches;
  matches.reserve(pairs.size());
  for (const auto [query, slot] : pairs)
    matches.push_back({query, objects.ids.id(slot), objects.users[slot]});
  return matches;
}

template <std::size_t D, class T>
void World<D, T>::raycast_batch(std::span<const Vec> origins, std::span<const Vec> deltas,
                                std::span<std::optional<Hit>> hits, detail::QueryFilters filters) const {
  detail::require_valid_rays(origins, deltas, hits.size());
  const auto filter = detail::each_filter(filters, hits.size());
  detail::batch_for(options_, core_, hits.size()).for_each(origins, [&](std::size_t i) {
    hits[i] = raycast(origins[i], deltas[i], filter(i));
  });
}

template <std::size_t D, class T>
void World<D, T>::cast_batch(const detail::ShapeSpan<D, T>& shapes, std::span<const Vec> deltas,
                             std::span<std::optional<Hit>> hits, detail::QueryFilters filters) const {
  const detail::KeepDenormals keep;
  detail::require_valid_casts(shapes.size, "shapes", deltas, hits.size());
  detail::require_valid_batch(shapes);
  const auto filter = detail::each_filter(filters, hits.size());
  detail::batch_for(options_, core_, hits.size()).for_each(shapes, [&](std::size_t i) {
    hits[i] = shapes.boxes ? cast(shapes.boxes[i], deltas[i], filter(i))
                           : cast(shapes.spheres[i], deltas[i], filter(i));
  });
}

template <std::size_t D, class T>
void World<D, T>::raycast_any_batch(std::span<const Vec> origins, std::span<const Vec> deltas,
                                    std::span<std::uint8_t> blocked, detail::QueryFilters filters) const {
  detail::require_valid_rays(origins, deltas, blocked.size());
  const auto filter = detail::each_filter(filters, blocked.size());
  detail::batch_for(options_, core_, blocked.size()).for_each(origins, [&](std::size_t i) {
    blocked[i] = raycast_any(origins[i], deltas[i], filter(i));
  });
}

template <std::size_t D, class T>
void World<D, T>::nearest_batch(std::span<const Vec> points, std::size_t k, std::span<Neighbor> out,
                                T max_distance, detail::QueryFilters filters) const {
  const detail::KeepDenormals keep;
  detail::require_valid_nearest(points, k, out.size(), max_distance);
  const auto filter = detail::each_filter(filters, points.size());
  detail::batch_for(options_, core_, points.size()).for_each(points, [&](std::size_t i) {
    const std::span<Neighbor> row = out.subspan(i * k, k);
    std::ranges::fill(row.subspan(nearest(points[i], row, max_distance, filter(i)).size()),
                      Neighbor{{}, 0, no_limit});
  });
}

}  // namespace abut
