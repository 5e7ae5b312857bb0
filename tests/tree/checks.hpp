// Checks the answers of a Tree or a World against plain loops over its shapes.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include <abut/abut.hpp>

#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "world/model.hpp"

namespace abut::testing {

/// One question of each kind, all asked at one place.
template <std::size_t D, class T>
struct Questions {
  using Vec = std::array<T, D>;

  std::vector<Box<D, T>> boxes;
  std::vector<Sphere<D, T>> spheres;
  std::vector<Vec> points, deltas;

  /// They lie where shapes of that kind do, and each delta leads to another such place.
  Questions(std::size_t count, Kind kind, std::size_t among) {
    Inputs<Space<D, T>> inputs(count);
    boxes = inputs.boxes(std::max(count, among), kind);
    spheres = inputs.spheres(std::max(count, among), kind);
    boxes.resize(count);
    spheres.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      points.push_back(spheres[i].center);
      Vec& delta = deltas.emplace_back();
      for (std::size_t d = 0; d < D; ++d)
        delta[d] = (i + d) % 4 == 3 ? 0 : spheres[(i + 1) % count].center[d] - points[i][d];
    }
  }

  /// Up to four planes, each through one of the points.
  [[nodiscard]] std::vector<Plane<D, T>> planes(std::size_t seed) const {
    scenes::Random random(seed);
    std::vector<Plane<D, T>> result(seed % 5);
    for (auto& [normal, offset] : result) {
      const Vec& point = points[random.below(points.size())];
      for (std::size_t d = 0; d < D; ++d) {
        normal[d] = (static_cast<T>(random.below(5)) - 2) / 4;
        offset += normal[d] * point[d];
      }
    }
    return result;
  }
};

/// What an answer calls a shape: a tree's index, or a world's user value.
std::uint64_t number_of(const auto& answer) {
  if constexpr (requires { answer.user; }) {
    return answer.user;
  } else {
    return answer.index;
  }
}

/// `Index` is a Tree with no `Filter`, or a World with one QueryFilter whose user values ascend as its Ids
/// do.
template <std::size_t D, class T, class Index, class... Filter>
class Checks {
public:
  using Vec = std::array<T, D>;
  using Shape = reference::Shape<D, T>;
  using Numbers = std::vector<std::uint64_t>;
  /// The shapes that the queries should see, in ascending order of their numbers.
  using Seen = std::vector<std::pair<std::uint64_t, Shape>>;

  Checks(const Index& index, Seen seen, bool touching, Filter... filter)
      : index_(index), seen_(std::move(seen)), rule_{.touching = touching}, filter_(filter...) {}

  void check_all(const Questions<D, T>& questions) {
    for (std::size_t i = 0; i < questions.points.size() && !::testing::Test::HasFailure(); ++i) {
      SCOPED_TRACE(i);
      const Vec &point = questions.points[i], &delta = questions.deltas[i];
      check_overlaps(questions.boxes[i]);
      check_overlaps(questions.spheres[i]);
      check_planes(questions.planes(i));
      check_ray(point, delta);
      i % 2 == 0 ? check_cast(questions.boxes[i], delta) : check_cast(questions.spheres[i], delta);
      check_nearest(point);
    }
  }

private:
  using Hit = Index::Hit;
  using Neighbor = Index::Neighbor;

  static constexpr double tolerance = 1e-6;

  /// Calls `action(filter...)`.
  auto ask(auto action) const { return std::apply(action, filter_); }

  void check_visits(const auto& region, const Numbers& expected) {
    for (const std::size_t wanted : {seen_.size() + 1, std::size_t{2}}) {
      Numbers found;
      const auto visitor = [&](auto... name) {
        found.push_back(std::get<sizeof...(name) - 1>(std::tuple(name...)));
        return found.size() < wanted;
      };
      ask([&](auto... filter) { index_.query_each(region, visitor, filter...); });
      std::sort(found.begin(), found.end());
      EXPECT_EQ(found.size(), std::min(wanted, expected.size()));
      EXPECT_TRUE(std::ranges::includes(expected, found));
    }
  }

  void check_overlaps(const auto& region) {
    Numbers expected;
    for (const auto& [number, shape] : seen_)
      if (reference::overlap(Shape(region), shape, rule_)) expected.push_back(number);
    check_visits(region, expected);
  }

  static std::pair<Box<D, T>, double> core_and_radius(const Shape& shape) {
    if (const auto* const sphere = std::get_if<Sphere<D, T>>(&shape))
      return {{sphere->center, sphere->center}, sphere->radius};
    return {std::get<Box<D, T>>(shape), 0};
  }

  static bool is_outside(const Shape& shape, const Plane<D, T>& plane) {
    const auto [core, radius] = core_and_radius(shape);
    double innermost = 0, squared = 0;
    for (std::size_t d = 0; d < D; ++d) {
      const double x = plane.normal[d];
      if (x != 0) innermost += x * (x > 0 ? core.min[d] : core.max[d]);
      squared += x * x;
    }
    return innermost - radius * std::sqrt(squared) > plane.offset;
  }

  void check_planes(std::span<const Plane<D, T>> planes) {
    Numbers expected;
    for (const auto& each : seen_)
      if (std::ranges::none_of(planes, [&](const auto& plane) { return is_outside(each.second, plane); }))
        expected.push_back(each.first);
    check_visits(planes, expected);
  }

  /// `hits` are what the `_all` call gave. `impact` tests one pair and knows of no tree, but rounds its own
  /// way.
  void check_hits(const Shape& mover, const Vec& delta, std::vector<Hit> hits) {
    EXPECT_TRUE(
        std::ranges::is_sorted(hits, {}, [](const Hit& hit) { return std::pair(hit.t, number_of(hit)); }));
    std::ranges::sort(hits, {}, [](const Hit& hit) { return number_of(hit); });
    const auto meet = [&](const auto& a, const auto& b) { return impact(a, delta, b, Vec{}, rule_); };
    auto hit = hits.begin();
    for (const auto& [number, shape] : seen_) {
      const auto met = std::visit(meet, mover, shape);
      const bool is_hit = hit != hits.end() && number_of(*hit) == number;
      if (is_hit && !met) {  // beside a vast sphere, which only grazes the shape as far as a double can tell
        const double radii = core_and_radius(mover).second + core_and_radius(shape).second;
        EXPECT_LE(reference::gap(mover, delta, hit++->t, shape), radii * 1e-15) << "shape " << number;
        continue;
      }
      ASSERT_EQ(is_hit, met.has_value()) << "shape " << number;
      if (!met) continue;
      EXPECT_NEAR(hit->t, met->t, tolerance) << "shape " << number;
      for (std::size_t d = 0; d < D; ++d)
        EXPECT_NEAR(hit->normal[d], met->normal[d], tolerance) << "shape " << number;
      check_depth(mover, shape, *hit++);
    }
    EXPECT_TRUE(hit == hits.end());
  }

  static void check_depth(const Shape& mover, const Shape& target, const Hit& hit) {
    if (!reference::overlap(mover, target, {})) {
      EXPECT_EQ(hit.depth, 0);
      return;
    }
    const auto [a, radius_a] = core_and_radius(mover);
    const auto [b, radius_b] = core_and_radius(target);
    double inside = std::numeric_limits<double>::infinity();
    for (std::size_t d = 0; d < D; ++d)
      inside = std::min({inside, double{a.max[d]} - b.min[d], double{b.max[d]} - a.min[d]});
    const double depth = radius_a + radius_b + (inside >= 0 ? inside : -distance_between(a, b));
    expect_near(hit.depth, std::max(depth, 0.0), std::abs(depth) + radius_a + radius_b);
  }

  /// `each(on_hit)` makes the `_each` call.
  void check_first_and_each(const std::vector<Hit>& hits, const std::optional<Hit>& first, auto each) {
    EXPECT_TRUE(first == (hits.empty() ? std::nullopt : std::optional(hits[0])));
    check_limited(hits, &Hit::t, each);
  }

  /// An `_each` call visits all that is within the limit once, and after that limit is given, nothing else.
  template <class Answer>
  void check_limited(const std::vector<Answer>& all, T Answer::* value, auto each) {
    const T limit = all.empty() ? 1 : all[all.size() / 3].*value;
    Numbers expected, found;
    for (const Answer& answer : all)
      if (answer.*value <= limit) expected.push_back(number_of(answer));
    std::size_t visits = 0;
    each([&](const Answer& answer) {
      EXPECT_TRUE(visits++ == 0 || answer.*value <= limit);
      if (answer.*value <= limit) found.push_back(number_of(answer));
      return limit;
    });
    std::sort(expected.begin(), expected.end());
    std::sort(found.begin(), found.end());
    EXPECT_EQ(found, expected);

    visits = 0;
    each([&](const Answer&) { return ++visits, T{-1}; });
    EXPECT_EQ(visits, std::min<std::size_t>(all.size(), 1));
  }

  void check_ray(const Vec& origin, const Vec& delta) {
    ask([&](auto... filter) {
      const std::vector<Hit> hits = index_.raycast_all(origin, delta, filter...);
      check_hits(Box<D, T>{origin, origin}, delta, hits);
      check_first_and_each(hits, index_.raycast(origin, delta, filter...),
                           [&](auto on_hit) { index_.raycast_each(origin, delta, on_hit, filter...); });
      EXPECT_EQ(index_.raycast_any(origin, delta, filter...), !hits.empty());
    });
  }

  void check_cast(const auto& mover, const Vec& delta) {
    ask([&](auto... filter) {
      const std::vector<Hit> hits = index_.cast_all(mover, delta, filter...);
      check_hits(mover, delta, hits);
      check_first_and_each(hits, index_.cast(mover, delta, filter...),
                           [&](auto on_hit) { index_.cast_each(mover, delta, on_hit, filter...); });
    });
  }

  static double distance_between(const Box<D, T>& a, const Box<D, T>& b) {
    double distance = 0;
    for (std::size_t d = 0; d < D; ++d)
      distance =
          std::hypot(distance, std::max({0.0, double{a.min[d]} - b.max[d], double{b.min[d]} - a.max[d]}));
    return distance;
  }

  /// `scale` is the size of the numbers that `expected` was made of.
  static void expect_near(T found, double expected, double scale) {
    using Limits = std::numeric_limits<T>;
    const double slack = scale * 8 * Limits::epsilon() + 4 * Limits::min();
    if (std::abs(found - expected) <= slack || (found >= Limits::max() && expected >= Limits::max() / 2))
      return;
    ADD_FAILURE() << found << " should be " << expected;
  }

  std::vector<Neighbor> nearest(const Vec& point, std::size_t k, T limit) const {
    std::vector<Neighbor> found(k);
    found.resize(ask([&](auto... filter) { return index_.nearest(point, found, limit, filter...).size(); }));
    return found;
  }

  /// The list of all must have the right distances, and be in order. Every other answer is then a part of it.
  void check_nearest(const Vec& point) {
    const std::vector<Neighbor> all = nearest(point, seen_.size() + 1, Index::no_limit);
    ASSERT_EQ(all.size(), seen_.size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto each = std::ranges::lower_bound(seen_, number_of(all[i]), {}, &Seen::value_type::first);
      ASSERT_TRUE(each != seen_.end() && each->first == number_of(all[i]));
      const auto [core, radius] = core_and_radius(each->second);
      const double to_core = distance_between({point, point}, core);
      expect_near(all[i].distance, std::max(0.0, to_core - radius), to_core);
      ASSERT_TRUE(i == 0 || std::pair(all[i - 1].distance, number_of(all[i - 1])) <
                                std::pair(all[i].distance, each->first));
    }

    for (const std::size_t k : {0, 1, 2, 8, 17, 100}) {
      for (const T limit : {Index::no_limit, T{0}, all.size() > k / 2 ? all[k / 2].distance : 1}) {
        std::vector<Neighbor> expected;
        for (std::size_t i = 0; i < std::min(k, all.size()) && all[i].distance <= limit; ++i)
          expected.push_back(all[i]);
        EXPECT_TRUE(nearest(point, k, limit) == expected) << "the nearest " << k << " within " << limit;
      }
    }
    check_limited(all, &Neighbor::distance, [&](auto on_neighbor) {
      ask([&](auto... filter) { index_.nearest_each(point, on_neighbor, filter...); });
    });
  }

  const Index& index_;
  Seen seen_;
  Options rule_;
  std::tuple<Filter...> filter_;
};

inline QueryFilter filter_of(const QueryFilter& for_all, std::size_t /*question*/) { return for_all; }
inline QueryFilter filter_of(const std::vector<QueryFilter>& each, std::size_t question) {
  return each[question];
}

/// Checks that each `_many` call answers as a loop of single calls does.
template <std::size_t D, class T, class Index>
void check_batches(const Index& index, const Questions<D, T>& questions, const auto&... filters) {
  const auto &points = questions.points, &deltas = questions.deltas;
  const std::size_t count = points.size();
  std::vector<std::optional<typename Index::Hit>> hits(count);

  const auto check_shapes = [&](const auto& shapes) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> found, expected;
    for (const auto& match : index.query_many(shapes, filters...)) {
      if constexpr (sizeof...(filters) == 0) {
        found.emplace_back(match.a, match.b);
      } else {
        found.emplace_back(match.query, match.user);
      }
    }
    index.cast_many(shapes, deltas, hits, filters...);
    for (std::size_t i = 0; i < count; ++i) {
      const auto note = [&](auto... name) {
        expected.emplace_back(i, std::get<sizeof...(name) - 1>(std::tuple(name...)));
      };
      index.query_each(shapes[i], note, filter_of(filters, i)...);
      ASSERT_TRUE(hits[i] == index.cast(shapes[i], deltas[i], filter_of(filters, i)...)) << i;
    }
    std::sort(expected.begin(), expected.end());
    EXPECT_TRUE(found == expected) << found.size() << " overlaps, and a loop finds " << expected.size();
  };
  check_shapes(questions.boxes);
  check_shapes(questions.spheres);

  constexpr std::size_t k = 3;
  constexpr T limit = 1;
  using Neighbor = Index::Neighbor;
  Neighbor none{};
  none.distance = Index::no_limit;
  if constexpr (sizeof...(filters) == 0) none.index = Index::no_index;
  std::vector<Neighbor> neighbors(count * k);
  std::vector<std::uint8_t> blocked(count, 2);
  index.raycast_many(points, deltas, hits, filters...);
  index.raycast_any_many(points, deltas, blocked, filters...);
  index.nearest_many(points, k, neighbors, limit, filters...);
  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_TRUE(hits[i] == index.raycast(points[i], deltas[i], filter_of(filters, i)...)) << i;
    ASSERT_EQ(blocked[i], hits[i] ? 1 : 0) << i;
    std::vector<Neighbor> row(k, none);
    index.nearest(points[i], row, limit, filter_of(filters, i)...);
    ASSERT_TRUE(std::ranges::equal(row, std::span(neighbors).subspan(i * k, k))) << i;
  }
}

/// Makes one query of each kind that is promised not to allocate, and returns how much they found.
template <std::size_t D, class T>
std::size_t ask_without_lists(const auto& index, const Questions<D, T>& questions,
                              std::span<const Plane<D, T>> planes) {
  std::size_t found = 0;
  const auto visitor = [&](auto... /*name*/) { ++found; };
  const auto go_on = [&](const auto& /*answer*/) { return ++found, T{1}; };
  std::array<typename std::remove_cvref_t<decltype(index)>::Neighbor, 200> neighbors;
  index.query_each(planes, visitor);
  for (std::size_t i = 0; i < questions.points.size(); ++i) {
    const auto &point = questions.points[i], &delta = questions.deltas[i];
    index.query_each(questions.boxes[i], visitor);
    index.query_each(questions.spheres[i], visitor);
    index.raycast_each(point, delta, go_on);
    index.nearest_each(point, go_on);
    found += index.raycast(point, delta).has_value() + index.raycast_any(point, delta) +
             index.cast(questions.spheres[i], delta).has_value();
    found +=
        index.nearest(point, std::span(neighbors).first(8)).size() + index.nearest(point, neighbors).size();
  }
  return found;
}

}  // namespace abut::testing
