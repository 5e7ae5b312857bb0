#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>

#include "world/model.hpp"

namespace abut::testing {

/// Checks a World's answer to a query against the plain model of it.
template <std::size_t D, class T>
class QueryChecks {
public:
  using Shape = reference::Shape<D, T>;
  using Vec = std::array<T, D>;
  using Hit = typename World<D, T>::Hit;

  QueryChecks(const World<D, T>& world, const reference::Model<D, T>& model, bool touching)
      : world_(world), model_(model), rule_{.touching = touching} {}

  void check_query(const Shape& region, const QueryFilter& filter) {
    std::vector<std::pair<Id, std::uint64_t>> found, expected;
    const auto note = [&](Id id, std::uint64_t user) { found.emplace_back(id, user); };
    std::visit([&](const auto& x) { world_.query(x, note, filter); }, region);
    for (const auto& [id, object] : model_.seen_by(filter))
      if (reference::overlap(region, object.shape, rule_)) expected.emplace_back(id, object.user);
    EXPECT_EQ(found, expected);

    found.clear();
    std::visit([&](const auto& x) { world_.query_each(x, note, filter); }, region);
    std::ranges::sort(found);
    EXPECT_EQ(found, expected);
    std::size_t visits = 0;
    std::visit(
        [&](const auto& x) { world_.query_each(x, [&](Id, std::uint64_t) { return ++visits < 2; }, filter); },
        region);
    EXPECT_EQ(visits, std::min<std::size_t>(2, expected.size()));
  }

  void check_cast(const Shape& mover, const Vec& delta, const QueryFilter& filter) {
    const auto hits = std::visit([&](const auto& x) { return world_.cast_all(x, delta, filter); }, mover);
    const auto first = std::visit([&](const auto& x) { return world_.cast(x, delta, filter); }, mover);
    EXPECT_EQ(first, hits.empty() ? std::nullopt : std::optional(hits[0]));
    EXPECT_TRUE(std::ranges::is_sorted(hits, {}, [](const Hit& hit) { return std::pair(hit.t, hit.id); }));

    std::size_t matched = 0;
    for (const auto& [id, object] : model_.seen_by(filter)) {
      const auto hit = std::ranges::find(hits, id, &Hit::id);
      if (hit != hits.end()) {
        EXPECT_EQ(hit->user, object.user);
        check_hit(mover, delta, object.shape, *hit);
        ++matched;
      } else if (reference::gap(mover, delta, 0.5, object.shape) < 6) {
        EXPECT_FALSE(reference::overlap(mover, object.shape, rule_));
        if (can_overlap(mover, object.shape) && can_overlap(object.shape, mover)) {
          EXPECT_GT(reference::least_gap(mover, delta, 1, object.shape), -tolerance);
        }
      }
    }
    EXPECT_EQ(matched, hits.size());
    check_cast_each(mover, delta, filter, hits);

    QueryFilter leaving = filter;
    leaving.skip_leaving = true;
    std::vector<Hit> kept = hits;
    std::erase_if(kept, [&](const Hit& hit) {
      return hit.t == 0 && std::inner_product(delta.begin(), delta.end(), hit.normal.begin(), 0.0,
                                              std::plus(), std::multiplies<double>()) >= 0;
    });
    EXPECT_EQ(std::visit([&](const auto& x) { return world_.cast_all(x, delta, leaving); }, mover), kept);
    EXPECT_EQ(std::visit([&](const auto& x) { return world_.cast(x, delta, leaving); }, mover),
              kept.empty() ? std::nullopt : std::optional(kept[0]));
    check_cast_each(mover, delta, leaving, kept);
  }

  void check_nearest(const Vec& from, std::size_t k, const QueryFilter& filter) {
    std::vector<std::pair<T, Id>> all, found;
    for (const auto& neighbor : world_.nearest(from, model_.objects.size(), filter)) {
      const auto& object = model_.objects.at(neighbor.id);
      const double gap = std::max(0.0, reference::gap(Shape(Box<D, T>{from, from}), Vec{}, 0, object.shape));
      EXPECT_NEAR(neighbor.distance, gap, (gap + 8) * 4 * std::numeric_limits<T>::epsilon());
      EXPECT_TRUE(reference::overlap(Shape(Sphere<D, T>{from, neighbor.distance}), object.shape, {}));
      EXPECT_EQ(neighbor.user, object.user);
      all.emplace_back(neighbor.distance, neighbor.id);
    }
    EXPECT_EQ(all.size(), model_.seen_by(filter).size());
    EXPECT_TRUE(std::ranges::adjacent_find(all, std::greater_equal()) == all.end());

    for (const auto& neighbor : world_.nearest(from, k, filter))
      found.emplace_back(neighbor.distance, neighbor.id);
    all.resize(std::min(k, all.size()));
    EXPECT_EQ(found, all);
  }

private:
  static constexpr double tolerance = 1e-4;

  /// Without touching, a sphere of no radius overlaps no box, however deep inside it is.
  bool can_overlap(const Shape& shape, const Shape& other) const {
    const auto* const sphere = std::get_if<Sphere<D, T>>(&shape);
    return rule_.touching || !sphere || sphere->radius > 0 || other.index() == shape.index();
  }

  /// Stands in for a narrow phase, in which a third of the objects are truly hit, some way into their shapes.
  void check_cast_each(const Shape& mover, const Vec& delta, const QueryFilter& filter,
                       std::vector<Hit> hits) {
    std::vector<Hit> visited;
    T least = 1;
    const auto on_hit = [&](const Hit& hit) {
      EXPECT_LE(hit.t, least);
      visited.push_back(hit);
      const T wanted = hit.user % 3 == 0 ? hit.t + static_cast<T>(hit.user % 4) / 8 : 2;
      least = std::min(least, wanted);
      return wanted;
    };
    std::visit([&](const auto& x) { world_.cast_each(x, delta, on_hit, filter); }, mover);
    std::erase_if(hits,
                  [&](const Hit& hit) { return hit.t > least && std::ranges::count(visited, hit) == 0; });
    std::ranges::sort(visited, {}, [](const Hit& hit) { return std::pair(hit.t, hit.id); });
    EXPECT_EQ(visited, hits);
  }

  void check_hit(const Shape& mover, const Vec& delta, const Shape& target, const Hit& hit) {
    double squared = 0;
    for (const T x : hit.normal) squared += double{x} * x;
    EXPECT_NEAR(squared, 1, tolerance);
    if (reference::overlap(mover, target, rule_)) {
      EXPECT_EQ(hit.t, 0);
      return;
    }
    EXPECT_TRUE(hit.t >= 0 && hit.t <= 1);
    EXPECT_NEAR(reference::gap(mover, delta, hit.t, target), 0, tolerance);
    EXPECT_GT(reference::least_gap(mover, delta, hit.t, target), -tolerance);
    // Only along the normal does a step back open a gap as wide as the step.
    Vec stepped_back;
    for (std::size_t d = 0; d < D; ++d) stepped_back[d] = hit.t * delta[d] + hit.normal[d];
    EXPECT_NEAR(reference::gap(mover, stepped_back, 1, target), 1, tolerance);
  }

  const World<D, T>& world_;
  const reference::Model<D, T>& model_;
  Options rule_;
};

}  // namespace abut::testing
