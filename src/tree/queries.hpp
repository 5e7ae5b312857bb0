// The casts and the nearest neighbours of abut::Tree and of World, in terms of items: a walk proposes them,
// and the exact geometry has the last word. The arguments have been checked.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include <abut/tree.hpp>

#include "geometry/casts.hpp"
#include "tree/best_first.hpp"

namespace abut::detail {

/// Its `index` is an Item.
template <std::size_t D, class T>
using ItemHit = typename Tree<D, T>::Hit;

/// `sought`, if the walk's rough tests of search boxes come near enough to the exact ones.
template <class Mover, std::size_t D, class T>
Sought if_boxes_tell(Sought sought, const Scope<D, T>& scope) {
  return std::is_same_v<Mover, Box<D, T>> && scope.shapes.are_their_boxes() && !scope.skip_leaving
             ? sought
             : Sought::each;
}

/// Returns the t of the hit on an item, which it writes to `hit`, or NaN for a miss.
template <std::size_t D, class T, class Mover>
T cast_at(Item item, const Box<D, T>& search_box, const Scope<D, T>& scope, const Mover& mover,
          const std::array<T, D>& delta, ItemHit<D, T>& hit) {
  constexpr T miss = std::numeric_limits<T>::quiet_NaN();
  const std::optional<TimeOfImpact<D>> impact = scope.shapes.with_shape(
      item, search_box, [&](const auto& target) { return cast(mover, delta, target, scope.touching); });
  if (!impact) return miss;
  hit = {item, static_cast<T>(impact->t), {}, static_cast<T>(impact->depth)};
  for (std::size_t d = 0; d < D; ++d) hit.normal[d] = static_cast<T>(impact->normal[d]);
  if (!scope.skip_leaving || hit.t > 0) return hit.t;
  double into = 0;
  for (std::size_t d = 0; d < D; ++d) into -= double{hit.normal[d]} * double{delta[d]};
  return into > 0 ? hit.t : miss;
}

/// Calls `on_hit(hit)`, roughly in order of t. It returns the greatest rank that is still of interest.
template <std::size_t D, class T, class Mover>
void cast_through(Scope<D, T>& scope, const Mover& mover, const std::array<T, D>& delta, Sought sought,
                  auto on_hit) {
  ItemHit<D, T> hit;
  const auto measure = [&](Item item, const Box<D, T>& search_box) {
    return cast_at(item, search_box, scope, mover, delta, hit);
  };
  const auto take = [&](Rank<T> /*rank*/) -> Rank<T> { return on_hit(hit); };
  walk_along<D, T>(scope, enclosure(mover), delta, {sought, 1, measure, take});
}

template <std::size_t D, class T, class Mover>
std::optional<ItemHit<D, T>> first_hit(Scope<D, T>& scope, const Mover& mover,
                                       const std::array<T, D>& delta) {
  std::optional<ItemHit<D, T>> first;
  cast_through(scope, mover, delta, if_boxes_tell<Mover>(Sought::first, scope),
               [&](const ItemHit<D, T>& hit) {
                 first = hit;
                 return Rank<T>{hit.t, hit.index};
               });
  return first;
}

template <std::size_t D, class T>
bool any_hit(Scope<D, T>& scope, const Box<D, T>& mover, const std::array<T, D>& delta) {
  bool any = false;
  const auto measure = [&](Item item, const Box<D, T>& search_box) {
    ItemHit<D, T> hit;
    return cast_at(item, search_box, scope, mover, delta, hit);
  };
  const auto take = [&](Rank<T> /*rank*/) {
    any = true;
    return Rank<T>{-1, no_item};
  };
  walk_along<D, T>(scope, mover, delta, {if_boxes_tell<Box<D, T>>(Sought::any, scope), 1, measure, take});
  return any;
}

/// `on_hit` returns the greatest t that is still of interest. The mover and its delta are copies, since it
/// may change the caller's.
template <std::size_t D, class T, class Mover>
void each_hit(Scope<D, T>& scope, Mover mover, std::array<T, D> delta,
              std::type_identity_t<FunctionRef<T(const ItemHit<D, T>&)>> on_hit) {
  T limit = 1;
  cast_through(scope, mover, delta, Sought::each, [&](const ItemHit<D, T>& hit) {
    limit = std::min(limit, on_hit(hit));  // in this order, `min` passes over a NaN, so no hit is lost to one
    return Rank<T>{limit, no_item};
  });
}

/// Gives `name(hit)` for every hit, in order of t and then of the member `id`.
template <std::size_t D, class T, class Mover, class Hit>
std::vector<Hit> all_hits(Scope<D, T>& scope, const Mover& mover, const std::array<T, D>& delta, auto name,
                          auto Hit::* id) {
  std::vector<Hit> hits;
  each_hit(scope, mover, delta, [&](const ItemHit<D, T>& hit) {
    hits.push_back(name(hit));
    return T{1};
  });
  std::ranges::sort(hits, {}, [&](const Hit& hit) { return std::pair(hit.t, hit.*id); });
  return hits;
}

/// Calls `take(rank)`, roughly in order of distance. It returns the greatest rank that is still of interest.
template <std::size_t D, class T>
void spread_from(Scope<D, T>& scope, std::array<T, D> point, T max_distance, Sought sought,
                 std::type_identity_t<FunctionRef<Rank<T>(Rank<T>)>> take) {
  const auto measure = [&](Item item, const Box<D, T>& search_box) {
    return scope.shapes.with_shape(item, search_box,
                                   [&](const auto& shape) { return radius_to_reach(point, shape); });
  };
  walk_outward<D, T>(scope, point, {sought, max_distance, measure, take});
}

/// `on_neighbor(rank)` returns the greatest distance that is still of interest.
template <std::size_t D, class T>
void each_neighbor(Scope<D, T>& scope, const std::array<T, D>& point, auto on_neighbor) {
  T limit = std::numeric_limits<T>::infinity();
  spread_from(scope, point, limit, Sought::each, [&](Rank<T> rank) {
    limit = std::min(limit, on_neighbor(rank));
    return Rank<T>{limit, no_item};
  });
}

/// Fills the front of `out` with `name(rank)` for the nearest items, and returns that part. Until the winners
/// are known, a Neighbor holds only its distance, and its item in the member `item`.
template <std::size_t D, class T, class Neighbor>
std::span<Neighbor> find_nearest(Scope<D, T>& scope, const std::array<T, D>& point, T max_distance,
                                 std::span<Neighbor> out, auto Neighbor::* item, auto name) {
  if (out.empty()) return out;
  if (out.size() == 1 && scope.shapes.are_their_boxes()) {
    Rank<T> best{0, no_item};
    spread_from(scope, point, max_distance, Sought::first, [&](Rank<T> rank) { return best = rank; });
    if (best.item != no_item) out[0] = name(best);
    return out.first(best.item != no_item);
  }
  if (out.size() <= max_few_neighbors) {
    std::array<Rank<T>, max_few_neighbors> few;
    const std::size_t found = find_nearest_few<D, T>(scope, point, max_distance, {few.data(), out.size()});
    std::transform(few.data(), few.data() + found, out.begin(), name);
    return out.first(found);
  }

  const auto rank_of = [&](const Neighbor& x) { return Rank<T>{x.distance, static_cast<Item>(x.*item)}; };
  const auto nearer = [&](const Neighbor& a, const Neighbor& b) { return !(rank_of(b) <= rank_of(a)); };
  std::span<Neighbor> heap = out.first(0);  // with the furthest in front
  spread_from(scope, point, max_distance, Sought::each, [&](Rank<T> rank) {
    if (heap.size() < out.size()) {
      heap = out.first(heap.size() + 1);
    } else {
      std::ranges::pop_heap(heap, nearer);
    }
    heap.back().distance = rank.value;
    heap.back().*item = rank.item;
    std::ranges::push_heap(heap, nearer);
    return heap.size() < out.size() ? Rank<T>{max_distance, no_item} : rank_of(heap.front());
  });
  std::ranges::sort(heap, nearer);
  for (Neighbor& neighbor : heap) neighbor = name(rank_of(neighbor));
  return heap;
}

}  // namespace abut::detail
