#include "world/index/queries.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>

#include <abut/error.hpp>

#include "geometry/casts.hpp"
#include "geometry/predicates.hpp"
#include "geometry/validation.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "tree/walks.hpp"
#include "world/index/scan.hpp"

namespace abut::detail {
namespace {

constexpr auto sooner = [](const auto& a, const auto& b) {
  return std::tie(a.t, a.id) < std::tie(b.t, b.id);
};
constexpr auto nearer = [](const auto& a, const auto& b) {
  return a.distance < b.distance || (a.distance == b.distance && a.id < b.id);
};

template <std::size_t D, class T>
bool is_against(const std::array<T, D>& normal, const std::array<T, D>& delta) {
  double dot = 0;
  for (std::size_t d = 0; d < D; ++d) dot += double{normal[d]} * double{delta[d]};
  return dot < 0;
}

[[noreturn]] void reject_change() {
  fail(Error::Cause::bad_argument, Error::no_index,
       "a query's visitor changed the world; collect the Ids, and change it after the query");
}

}  // namespace

void reject_coordinate(const char* name, std::size_t axis, double value) {
  const std::string item = std::string(name) + '.' + "xyz"[axis];
  if (std::isnan(value)) fail(Error::Cause::not_a_number, Error::no_index, item + " is NaN");
  fail(Error::Cause::out_of_range, Error::no_index, item + " is infinite");
}

template <std::size_t D, class T>
Queries<D, T>::Queries(const std::shared_ptr<WorldCore<D, T>>& core, const Options& options,
                       const QueryFilter& filter)
    : worlds_core_(core),
      options_(options),
      core_(core.get()),
      touching_(filter.touching.value_or(options.touching)),
      skip_leaving_(filter.skip_leaving),
      ignored_group_(filter.ignore_group) {
  if (!core_) return;
  // Where no filter is selective, every category has its lowest bit, and no object has a group.
  if (objects().now.selective_filters() || filter.mask % 2 == 0) mask_ = filter.mask;
  if (objects().ids.contains(filter.ignore)) ignored_ = filter.ignore.index();
}

template <std::size_t D, class T>
auto Queries<D, T>::trees() const -> std::optional<QueryTrees<D, T>> {
  return core_->index().for_query(objects(), core_->revision(), mask_,
                                  [&] { return core_->workers(options_); });
}

template <std::size_t D, class T>
void Queries<D, T>::walk_or_scan(const std::optional<QueryTrees<D, T>>& trees, auto walk) {
  if (!trees) return scan(objects().now, walk);
  if (trees->movers.nodes && !walk(trees->movers)) return;
  stale_ = trees->stale;
  walk(trees->main);
}

/// If the callback has changed the world, nothing that the query holds may be read again, so this throws.
template <std::size_t D, class T>
auto Queries<D, T>::call_back(auto callback, const auto&... arguments) {
  if (!kept_core_) kept_core_ = worlds_core_;
  const Revision revision = core_->revision();
  const auto result = keep_.call_back(callback, arguments...);
  if (core_->revision() != revision) reject_change();
  return result;
}

template <std::size_t D, class T>
void Queries<D, T>::visit_all(Visitor visitor) {
  if (!core_) return;
  const Objects<D, T>& all = objects();
  for (std::size_t word = 0; word < words_for(all.extent()); ++word)
    for (std::uint64_t rest = all.now.occupied.word(word); rest != 0; rest &= rest - 1) {
      const auto slot = static_cast<Slot>(word * word_bits + lowest_bit(rest));
      if (!call_back(visitor, all.ids.id(slot), all.users[slot])) return;
    }
}

// Overlap

/// Calls `take_leaf(leaf, lanes, is_wanted)` until it returns false. `is_wanted(lane)` has the last word.
template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::walk_overlaps(const Shape& shape, auto take_leaf) {
  const Objects<D, T>& all = objects();
  const OverlapRule rule{touching_, 0};
  const bool meeting_is_enough =
      std::is_same_v<Shape, Box<D, T>> && rule.touching && all.now.counts.spheres == 0 && !all.has_margin();
  const auto overlaps = [&](const auto& other) { return rule(shape, other); };
  const auto take = [&](const WideNode<D, T>& leaf, Lanes lanes) {
    return take_leaf(leaf, lanes, [&](std::size_t lane) {
      const Slot slot = leaf.child[lane];
      return sees(slot) && (meeting_is_enough || all.with_shape(slot, leaf.box(lane), overlaps));
    });
  };
  walk_or_scan(trees(),
               [&](const Tree& part) { return walk_box<D, T>(part, enclosure(shape), mask_, take); });
}

template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::visit(const Shape& shape, Visitor visitor) {
  require_valid(shape);
  if (!core_) return;
  SlotBatch batch(core_->spare_batch());
  walk_overlaps(shape, [&](const WideNode<D, T>& leaf, Lanes lanes, auto is_wanted) {
    batch.reserve_more(node_width);
    for_each_bit(lanes, [&](std::size_t lane) { batch.add_if(is_wanted(lane), leaf.child[lane]); });
    return true;
  });

  const Objects<D, T>& all = objects();
  for (const Slot slot : batch.sorted(static_cast<Slot>(all.extent())))
    if (!call_back(visitor, all.ids.id(slot), all.users[slot])) return;
}

template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::visit_each(const Shape& shape, Visitor visitor) {
  require_valid(shape);
  if (!core_) return;
  const Objects<D, T>& all = objects();
  const Shape region = shape;  // the visitor may change the caller's
  walk_overlaps(region, [&](const WideNode<D, T>& leaf, Lanes lanes, auto is_wanted) {
    for (; lanes != 0; lanes &= lanes - 1) {
      const std::size_t lane = lowest_bit(lanes);
      const Slot slot = leaf.child[lane];
      if (is_wanted(lane) && !call_back(visitor, all.ids.id(slot), all.users[slot])) return false;
    }
    return true;
  });
}

// Casts

template <std::size_t D, class T>
template <class Shape>
auto Queries<D, T>::hit_on(Slot slot, const Box<D, T>& search_box, const Shape& shape, const Vec& delta)
    -> std::optional<Hit> {
  ++tests_;
  const std::optional<TimeOfImpact<D>> impact = objects().with_shape(
      slot, search_box, [&](const auto& target) { return cast(shape, delta, target, touching_); });
  if (!impact) return std::nullopt;
  Hit hit{objects().ids.id(slot), objects().users[slot], static_cast<T>(impact->t), {}};
  for (std::size_t d = 0; d < D; ++d) hit.normal[d] = static_cast<T>(impact->normal[d]);
  if (skip_leaving_ && hit.t == 0 && !is_against(hit.normal, delta)) return std::nullopt;
  return hit;
}

/// Calls `on_hit(hit)`, roughly in order of t. It returns the greatest t that is still of interest.
template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::cast_through(const Shape& shape, const Vec& delta, auto on_hit,
                                 FunctionRef<bool(const Summary&)> loses_ties) {
  require_valid(shape);
  require_finite(delta, "delta");
  if (!core_) return;
  const auto ready = trees();
  T limit = 1;
  const auto try_object = [&](Slot slot, const Box<D, T>& search_box) {
    if (!sees(slot)) return limit;
    if (const std::optional<Hit> hit = hit_on(slot, search_box, shape, delta)) limit = on_hit(*hit);
    return limit;
  };
  walk_or_scan(ready, [&](const Tree& part) {
    return walk_along<D, T>(part, enclosure(shape), delta, {mask_, limit, try_object, loses_ties});
  });
}

template <std::size_t D, class T>
template <class Shape>
auto Queries<D, T>::first_hit(const Shape& shape, const Vec& delta) -> std::optional<Hit> {
  std::optional<Hit> first;
  const auto keep_first = [&](const Hit& hit) {
    if (!first || sooner(hit, *first)) first = hit;
    return first->t;
  };
  const auto loses_ties = [&](const Summary& below) {
    const Slot lowest = below.min_item;
    if (first && first->t == 0 && lowest > first->id.index()) return true;
    if (!below.same_shapes || is_stale(lowest)) return false;
    const std::optional<Hit> best = hit_on(lowest, objects().now.boxes[lowest], shape, delta);
    return !best || (first && sooner(*first, *best));
  };
  cast_through(shape, delta, keep_first, loses_ties);
  return first;
}

template <std::size_t D, class T>
template <class Shape>
auto Queries<D, T>::all_hits(const Shape& shape, const Vec& delta) -> std::vector<Hit> {
  std::vector<Hit> hits;
  const auto keep_all = [&](const Hit& hit) {
    hits.push_back(hit);
    return T{1};
  };
  cast_through(shape, delta, keep_all, {});
  std::ranges::sort(hits, sooner);
  return hits;
}

template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::visit_hits(const Shape& shape, const Vec& delta, FunctionRef<T(const Hit&)> on_hit) {
  T limit = 1;
  const auto pass_on = [&](const Hit& hit) {
    // In this order, `min` passes over a NaN, so that no hit is lost to one.
    if (hit.t <= limit) limit = std::min(limit, call_back(on_hit, hit));
    return limit;
  };
  cast_through(Shape(shape), Vec(delta), pass_on, {});  // copies, since the callback may change the caller's
}

// Nearest

template <std::size_t D, class T>
T Queries<D, T>::distance_to(Slot slot, const Box<D, T>& search_box, const Vec& point) {
  ++tests_;
  return objects().with_shape(slot, search_box,
                              [&](const auto& shape) { return radius_to_reach(point, shape); });
}

template <std::size_t D, class T>
auto Queries<D, T>::nearest(const Vec& point, std::size_t k) -> std::vector<Neighbor> {
  require_finite(point, "point");
  std::vector<Neighbor> best;  // a heap, with the furthest in front
  if (!core_ || k == 0) return best;
  best.reserve(std::min(k, objects().size()));

  // Ids are ordered as their slots are. The rest of a Neighbor costs cache misses, and waits for the winners.
  const auto neighbor_in = [&](Slot slot, const Box<D, T>& search_box) {
    return Neighbor{{std::uint64_t{slot} << 32}, 0, distance_to(slot, search_box, point)};
  };
  T limit = std::numeric_limits<T>::infinity();
  const auto try_object = [&](Slot slot, const Box<D, T>& search_box) {
    if (!sees(slot)) return limit;
    const Neighbor neighbor = neighbor_in(slot, search_box);
    if (best.size() == k) {
      if (!nearer(neighbor, best.front())) return limit;
      std::ranges::pop_heap(best, nearer);
      best.pop_back();
    }
    best.push_back(neighbor);
    std::ranges::push_heap(best, nearer);
    if (best.size() == k) limit = best.front().distance;
    return limit;
  };
  const auto loses_ties = [&](const Summary& below) {
    const Slot lowest = below.min_item;
    if (best.size() < k) return false;
    if (limit == 0 && lowest > best.front().id.index()) return true;
    return below.same_shapes && !is_stale(lowest) &&
           nearer(best.front(), neighbor_in(lowest, objects().now.boxes[lowest]));
  };
  walk_or_scan(trees(), [&](const Tree& part) {
    return walk_outward<D, T>(part, point, {mask_, limit, try_object, loses_ties});
  });

  for (Neighbor& neighbor : best) {
    const Slot slot = neighbor.id.index();
    neighbor.id = objects().ids.id(slot);
    neighbor.user = objects().users[slot];
  }
  std::ranges::sort(best, nearer);
  return best;
}

#define ABUT_INSTANTIATE_FOR_SHAPE(D, T, SHAPE)                                                        \
  template void Queries<D, T>::visit(const SHAPE<D, T>&, Visitor);                                     \
  template void Queries<D, T>::visit_each(const SHAPE<D, T>&, Visitor);                                \
  template void Queries<D, T>::visit_hits(const SHAPE<D, T>&, const Vec&, FunctionRef<T(const Hit&)>); \
  template auto Queries<D, T>::first_hit(const SHAPE<D, T>&, const Vec&) -> std::optional<Hit>;        \
  template auto Queries<D, T>::all_hits(const SHAPE<D, T>&, const Vec&) -> std::vector<Hit>;
#define ABUT_INSTANTIATE(D, T)          \
  template class Queries<D, T>;         \
  ABUT_INSTANTIATE_FOR_SHAPE(D, T, Box) \
  ABUT_INSTANTIATE_FOR_SHAPE(D, T, Sphere)
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
