#include "world/queries.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>

#include <abut/error.hpp>

#include "geometry/casts.hpp"
#include "geometry/predicates.hpp"
#include "geometry/validation.hpp"
#include "support/instantiate.hpp"
#include "world/forest_walks.hpp"

namespace abut::detail {
namespace {

constexpr auto sooner = [](const auto& a, const auto& b) {
  return std::tie(a.t, a.id) < std::tie(b.t, b.id);
};
constexpr auto nearer = [](const auto& a, const auto& b) {
  return a.distance < b.distance || (a.distance == b.distance && a.id < b.id);
};

}  // namespace

void reject_coordinate(const char* name, std::size_t axis, double value) {
  const std::string item = std::string(name) + '.' + "xyz"[axis];
  if (std::isnan(value)) throw Error(Error::Cause::not_a_number, Error::no_index, item + " is NaN");
  throw Error(Error::Cause::out_of_range, Error::no_index, item + " is infinite");
}

template <std::size_t D, class T>
Queries<D, T>::Queries(WorldState<D, T>* state, const QueryFilter& filter) : state_(state) {
  if (!state_) return;
  if (objects().now().picky_filters() || filter.mask % 2 == 0) mask_ = filter.mask;
  if (objects().ids().contains(filter.ignore)) ignored_ = filter.ignore.index();
}

template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::visit(const Shape& shape, FunctionRef<bool(Id, std::uint64_t)> visitor) const {
  require_valid(shape);
  if (!state_) return;
  SlotBatch batch(state_->spare_batch());
  gather(shape, batch);

  const std::uint64_t revision = state_->revision();
  for (const Slot slot : batch.sorted(objects().ids().slots())) {
    const bool go_on = visitor(objects().ids().id(slot), objects().user(slot));
    if (state_->revision() != revision)
      throw Error(Error::Cause::bad_argument, Error::no_index,
                  "a query's visitor changed the world; collect the Ids, and change it after the query");
    if (!go_on) return;
  }
}

template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::gather(const Shape& shape, SlotBatch& batch) const {
  const Snapshot<D, T>& now = objects().now();
  const OverlapRule rule{now.rule().touching, 0};
  const bool meeting_is_enough = std::is_same_v<Shape, Box<D, T>> && rule.touching && now.boxes_are_shapes();
  const auto take = [&](const WideNode<D, T>& leaf, Lanes lanes) {
    batch.reserve_more(leaf.width);
    for_each_lane(lanes, [&](std::size_t lane) {
      const Slot slot = leaf.child[lane];
      const auto overlaps = [&](const auto& other) { return rule(shape, other); };
      batch.add_if(sees(slot) && (meeting_is_enough || now.with_shape(slot, leaf.box(lane), overlaps)), slot);
    });
  };
  for (const ForestView<D, T>& forest : state_->index().forests())
    if (!forest.roots.empty()) walk_box<D, T>(forest, enclosure(shape), mask_, take);
}

/// Calls `on_hit(hit)`, roughly in order of t. It returns the greatest t that is still of interest.
template <std::size_t D, class T>
template <class Shape>
void Queries<D, T>::sweep(const Shape& shape, const Vec& delta, auto on_hit) const {
  require_valid(shape);
  require_finite(delta, "delta");
  if (!state_) return;
  const Snapshot<D, T>& now = objects().now();
  T limit = 1;
  const auto try_object = [&](Slot slot, const Box<D, T>& search_box) {
    if (!sees(slot)) return limit;
    const std::optional<Impact<D>> impact = now.with_shape(slot, search_box, [&](const auto& target) {
      return cast(shape, delta, target, now.rule().touching);
    });
    if (!impact) return limit;
    Hit hit{objects().ids().id(slot), objects().user(slot), static_cast<T>(impact->t), {}};
    for (std::size_t d = 0; d < D; ++d) hit.normal[d] = static_cast<T>(impact->normal[d]);
    return limit = on_hit(hit);
  };
  for (const ForestView<D, T>& forest : state_->index().forests())
    if (!forest.roots.empty()) walk_along<D, T>(forest, enclosure(shape), delta, {mask_, limit, try_object});
}

template <std::size_t D, class T>
template <class Shape>
auto Queries<D, T>::first_hit(const Shape& shape, const Vec& delta) const -> std::optional<Hit> {
  std::optional<Hit> first;
  sweep(shape, delta, [&](const Hit& hit) {
    if (!first || sooner(hit, *first)) first = hit;
    return first->t;
  });
  return first;
}

template <std::size_t D, class T>
template <class Shape>
auto Queries<D, T>::all_hits(const Shape& shape, const Vec& delta) const -> std::vector<Hit> {
  std::vector<Hit> hits;
  sweep(shape, delta, [&](const Hit& hit) {
    hits.push_back(hit);
    return T{1};
  });
  std::ranges::sort(hits, sooner);
  return hits;
}

template <std::size_t D, class T>
auto Queries<D, T>::nearest(const Vec& point, std::size_t k) const -> std::vector<Neighbor> {
  require_finite(point, "point");
  std::vector<Neighbor> best;  // a heap, with the furthest in front
  if (!state_ || k == 0) return best;
  best.reserve(std::min(k, objects().ids().size()));

  T limit = std::numeric_limits<T>::infinity();
  const auto try_object = [&](Slot slot, const Box<D, T>& search_box) {
    if (!sees(slot)) return limit;
    const double away = objects().now().with_shape(slot, search_box,
                                                   [&](const auto& shape) { return distance(point, shape); });
    // Ids are ordered as their slots are. The rest costs cache misses, and waits for the winners.
    const Neighbor neighbor{{std::uint64_t{slot} << 32}, 0, static_cast<T>(away)};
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
  for (const ForestView<D, T>& forest : state_->index().forests())
    if (!forest.roots.empty()) walk_outward<D, T>(forest, point, {mask_, limit, try_object});
  for (Neighbor& neighbor : best) {
    const Slot slot = neighbor.id.index();
    neighbor.id = objects().ids().id(slot), neighbor.user = objects().user(slot);
  }
  std::ranges::sort(best, nearer);
  return best;
}

#define ABUT_INSTANTIATE_FOR_SHAPE(D, T, SHAPE)                                                       \
  template void Queries<D, T>::visit(const SHAPE<D, T>&, FunctionRef<bool(Id, std::uint64_t)>) const; \
  template auto Queries<D, T>::first_hit(const SHAPE<D, T>&, const Vec&) const -> std::optional<Hit>; \
  template auto Queries<D, T>::all_hits(const SHAPE<D, T>&, const Vec&) const -> std::vector<Hit>;
#define ABUT_INSTANTIATE(D, T)          \
  template class Queries<D, T>;         \
  ABUT_INSTANTIATE_FOR_SHAPE(D, T, Box) \
  ABUT_INSTANTIATE_FOR_SHAPE(D, T, Sphere)
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
