// Queries whose answers can be worked out by hand: the edge cases that random input does not decide.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>

#include "scenes/random.hpp"
#include "support/machine.hpp"
#include "world/helpers.hpp"

namespace abut {
namespace {

using namespace testing;
using Cause = Error::Cause;
using Vec = World<2>::Vec;
using Ids = std::vector<Id>;
using Impact = std::optional<std::pair<float, Vec>>;  // t and the normal

const Impact miss;
Impact hit(float t, Vec normal) { return std::pair(t, normal); }
Box<2> point(float x, float y) { return {{x, y}, {x, y}}; }
Sphere<2> circle(float x, float y, float radius) { return {{x, y}, radius}; }

Impact cast(const auto& mover, Vec delta, const auto& target, bool touching = true) {
  World<2> world({.touching = touching});
  world.add(target);
  const auto found = world.cast(mover, delta);
  return found ? hit(found->t, found->normal) : miss;
}

TEST(WorldQueries, SeeEveryChangeAtOnce) {
  World<2> world;
  const Id id = world.add(square(0, 1));
  world.step();
  world.move(id, square(10, 11));
  EXPECT_EQ(found_in(world, point(0.5, 0.5)), Ids{});
  EXPECT_EQ(found_in(world, point(10.5, 10.5)), Ids{id});
  world.set_filter(id, {2});
  EXPECT_EQ(found_in(world, point(10.5, 10.5), {.mask = 1}), Ids{});
  world.remove(id);
  EXPECT_EQ(found_in(world, square(-inf, inf)), Ids{});
}

TEST(WorldQueries, ACastCallsBackUntilItIsToldToStop) {
  World<2> world;
  for (int i = 0; i < 500; ++i) world.add(square(static_cast<float>(i), static_cast<float>(i) + 0.5F));
  const auto visits_if_told = [&](float limit) {
    std::size_t visits = 0;
    world.raycast_each({-12, -12}, {512, 512}, [&](const World<2>::Hit&) {
      ++visits;
      return limit;
    });
    return visits;
  };
  for (int i = 0; i < 3; ++i) {  // by a scan at first, and then by the tree
    EXPECT_EQ(visits_if_told(-1), 1);
    EXPECT_EQ(visits_if_told(0.25F), 117);
    EXPECT_EQ(visits_if_told(7), 500);
    EXPECT_EQ(visits_if_told(nan), 500);
  }
}

TEST(WorldQueries, ACallbackThatChangesOrDoesAwayWithTheWorldGetsAnError) {
  using Deed = std::function<void(std::unique_ptr<World<2>>&)>;
  const std::array<Deed, 4> deeds = {
      [](auto& world) { world->add(square(0, 1)); }, [](auto& world) { world->shrink_to_fit(); },
      [](auto& world) { world->load(World<2>().save()); }, [](auto& world) { world.reset(); }};
  for (const Deed& deed : deeds)
    for (int call = 0; call < 3; ++call) {
      auto world = std::make_unique<World<2>>();
      add_all(*world, std::vector(1100, square(0, 1)));
      for (int i = 0; i < 6; ++i) (void)world->raycast({}, {});
      const auto callback = [&](const auto&...) {
        deed(world);
        return 1.0F;
      };
      expect_error(Cause::bad_argument,
                   "a query's visitor changed the world; collect the Ids, and change it after the query",
                   [&] {
                     if (call == 0) return world->for_each(callback);
                     if (call == 1) return world->query_each(square(0, 1), callback);
                     world->raycast_each({-1, -1}, {3, 3}, callback);
                   });
    }
}

TEST(WorldQueries, ATreeBuiltUnderFlushToZeroIsRightWithoutIt) {
  World<2> world;
  for (int row = 0; row <= 16; ++row) {
    const auto y = static_cast<float>(row);
    world.add(Box<2>{{-1, y}, {1e-40F, y + 0.5F}});
  }
  const Box<2> region{{1e-40F, 0}, {1, 99}};
  const auto expect_all = [&] {
    int found = 0;
    world.query_each(region, [&](Id, std::uint64_t) { ++found; });
    EXPECT_EQ(found, 17);
  };
  for (int i = 0; i < 6; ++i) with_flush_to_zero(expect_all);
  expect_all();
}

TEST(WorldQueries, ACastsCallbackRunsInTheCallersFlushMode) {
  World<2> world;
  add_all(world, {square(1, 2), square(3, 4)});
  with_flush_to_zero([&] {
    const auto half_of_the_least = [] {
      const volatile float least = std::numeric_limits<float>::min();
      return std::bit_cast<std::uint32_t>(least / 2);
    };
    std::vector<std::uint32_t> seen;
    world.raycast_each({}, {9, 9}, [&](const World<2>::Hit&) {
      seen.push_back(half_of_the_least());
      return 1;
    });
    EXPECT_EQ(seen, std::vector(2, half_of_the_least()));
  });
}

TEST(WorldQueries, VisitorsMayStopAndQueryButNotChange) {
  World<2> world;
  const Ids ids = add_all(world, std::vector(600, square(0, 1)));
  Ids seen;
  world.query(square(0, 1), [&](Id id, std::uint64_t) {
    EXPECT_EQ(found_in(world, square(0, 1)), ids);
    seen.push_back(id);
    return seen.size() < 2;
  });
  EXPECT_EQ(seen, (Ids{ids[0], ids[1]}));
  expect_error(Cause::bad_argument,
               "a query's visitor changed the world; collect the Ids, and change it after the query",
               [&] { world.query(square(0, 1), [&](Id id, std::uint64_t) { world.remove(id); }); });
  EXPECT_EQ(found_in(world, square(0, 1)).size(), 599);
}

TEST(WorldQueries, AVisitorThatDoesAwayWithTheWorldGetsAnError) {
  using Owner = std::unique_ptr<World<2>>;
  const std::vector<std::function<void(Owner&)>> ways = {
      [](Owner& world) { *world = World<2>{}; },
      [](Owner& world) { world.reset(); },
      [](Owner& world) { const World<2> thief = std::move(*world); },
      [](Owner& world) {
        const World<2> other;
        *world = other;
      },
      [](Owner& world) { world->shrink_to_fit(); },
  };
  for (const auto& way : ways) {
    Owner world = std::make_unique<World<2>>();
    add_all(*world, std::vector(600, square(0, 1)));
    expect_error(Cause::bad_argument,
                 "a query's visitor changed the world; collect the Ids, and change it after the query",
                 [&] { world->query(square(0, 1), [&](Id, std::uint64_t) { way(world); }); });
  }
}

template <class T>
void check_circles_reach_the_nearest() {
  scenes::Random random(1);
  const auto number = [&](double size) { return static_cast<T>(random.between(-size, size)); };
  for (int i = 0; i < 300; ++i) {
    World<2, T> world;
    const std::array<T, 2> at = i == 0 ? std::array<T, 2>{2, 3} : std::array{number(9), number(9)};
    // The last kind only just misses the origin, so the distance is far smaller than its error.
    const T radius = i % 3 == 1 ? std::abs(number(1))
                                : std::hypot(at[0], at[1]) * (1 - 4 * std::numeric_limits<T>::epsilon());
    const Id id = i % 3 == 0 ? world.add(Box<2, T>{at, at}) : world.add(Sphere<2, T>{at, radius});
    Id found;
    world.query(Sphere<2, T>{{}, world.nearest({}, 1).at(0).distance},
                [&](Id seen, std::uint64_t) { found = seen; });
    EXPECT_EQ(found, id) << i;
  }
}

TEST(WorldQueries, ACircleOfTheNearestDistanceFindsIt) {
  check_circles_reach_the_nearest<float>();
  check_circles_reach_the_nearest<double>();
}

template <class T>
void check_the_longest_rays() {
  constexpr T longest = std::numeric_limits<T>::max();
  for (const bool touching : {true, false}) {
    World<2, T> world({.touching = touching});
    world.add(Box<2, T>{{1, -1}, {2, 1}});
    world.add(Sphere<2, T>{{0, 5}, 1});
    for (int i = 0; i < 4; ++i) {  // by a scan, and then by a tree
      EXPECT_TRUE(world.raycast({0, 0}, {longest, 0}));
      EXPECT_TRUE(world.raycast({0, 0}, {longest, longest / 2}));
      EXPECT_TRUE(world.raycast({0, 0}, {0, longest}));
      EXPECT_FALSE(world.raycast({0, 0}, {-longest, 0}));
    }
  }
}

TEST(WorldCasts, FlushToZeroLosesNoHit) {
  on_every_simd_target([] {
    with_flush_to_zero([] {
      check_the_longest_rays<float>();
      check_the_longest_rays<double>();
    });
  });
}

TEST(WorldQueries, AlternateWithEdits) {
  constexpr int count = 30'000;
  World<2> world;
  for (int i = 0; i < count; ++i) {
    const auto x = static_cast<float>(i);
    world.add(square(x, x + 1));
    ASSERT_EQ(found_in(world, point(x, x)).size(), i == 0 ? 1 : 2);
  }
  for (int i = 0; i < count; ++i) {
    const Id id = world.nearest({-1, -1}, 1).at(0).id;
    ASSERT_EQ(id.index(), i);
    world.remove(id);
  }
}

TEST(WorldQueries, BadInput) {
  const World<2> world;
  expect_error(Cause::not_a_number, "origin: y is NaN", [&] { return world.raycast({0, nan}, {}); });
  expect_error(Cause::out_of_range, "delta: x (inf) must be finite",
               [&] { return world.raycast_all({}, {inf, 0}); });
  expect_error(Cause::out_of_range, "point: x (-inf) must be finite",
               [&] { return world.nearest({-inf, 0}, 1); });
  expect_error(Cause::negative_radius, "sphere: radius (-1) is negative",
               [&] { return world.cast(circle(0, 0, -1), {}); });
  expect_error(Cause::not_a_number, "box: min.x is NaN", [&] { found_in(world, square(nan, 0)); });
}

TEST(WorldCasts, ARayFromInside) {
  World<2> world;
  const Id box = world.add(square(-1, 1), {}, 5), wall = world.add(Box<2>{{3, -1}, {4, 1}}, {}, 6);
  const std::vector<World<2>::Hit> expected = {{box, 5, 0, {-1, 0}, 1}, {wall, 6, 0.5, {-1, 0}}};
  EXPECT_EQ(world.raycast_all({0, 0}, {6, 0}), expected);
  EXPECT_EQ(world.raycast({0, 0}, {6, 0}), expected[0]);
  EXPECT_EQ(world.raycast({0, 0}, {6, 0}, {.ignore = box}), expected[1]);
}

TEST(WorldCasts, NothingTunnels) {
  World<2, double> world;
  world.add(Box<2, double>{{20, -1}, {21, 1}});
  world.add(Box<2, double>{{50, -1}, {50.125, 1}});
  const auto hits = world.cast_all(Sphere<2, double>{{0, 0}, 0.125}, {100, 0});
  ASSERT_EQ(hits.size(), 2);
  EXPECT_EQ(hits[0].t, 0.19875);
  EXPECT_EQ(hits[1].t, 0.49875);

  const Box<2> flat{{1, -inf}, {1, inf}};
  EXPECT_EQ(cast(point(-3, 0), {8, 5}, flat), hit(0.5, {-1, 0}));
  for (const bool touching : {true, false}) {
    EXPECT_EQ(cast(circle(-3, 0, 1e-30F), {8, 5}, flat, touching), hit(0.5, {-1, 0}));
    EXPECT_EQ(cast(point(-0x1p100F, 0), {0x1p101F, 5}, Box<2>{{0, -inf}, {1e-20F, inf}}, touching),
              hit(0.5, {-1, 0}));
  }
}

TEST(WorldCasts, CornersAreRounded) {
  EXPECT_EQ(cast(circle(-13, -4, 5), {20, 0}, square(0, 10)), hit(0.5, {-0.6F, -0.8F}));
  EXPECT_EQ(cast(square(0, 10), {-20, 0}, circle(-13, -4, 5)), hit(0.5, {0.6F, 0.8F}));
  EXPECT_EQ(cast(circle(-13, -4, 2), {20, 0}, circle(0, 0, 3)), hit(0.5, {-0.6F, -0.8F}));
  EXPECT_EQ(cast(circle(-8, 0, 5), {8, -8}, square(0, 10)), miss) << "it cuts the corner of the grown box";
}

TEST(WorldCasts, GrazingHitsOnlyWithTouching) {
  const auto check = [](const auto& mover, Vec delta, const auto& target, const Impact& expected) {
    EXPECT_EQ(cast(mover, delta, target), expected);
    EXPECT_EQ(cast(mover, delta, target, false), miss);
  };
  const Box<2> tile{{0, -1}, {1, 0}};
  check(Box<2>{{0, 0}, {1, 1}}, {3, 0}, tile, hit(0, {0, 1}));      // sliding along it
  check(circle(0.5, 0.1F, 0.1F), {3, 0}, tile, hit(0, {0, 1}));     // rolling off it
  check(circle(-1.5, 0.1F, 0.1F), {3, 0}, tile, hit(0.5, {0, 1}));  // rolling onto it
  check(circle(0.5, 1, 1), {1, 1}, tile, hit(0, {0, 1}));           // leaving it
  check(circle(0.5, 3, 1), {0, -2}, tile, hit(1, {0, 1}));          // just arriving
  check(point(0.5, 3), {0, -3}, tile, hit(1, {0, 1}));
  check(point(-1, -1), {2, 2}, tile, hit(0.5, {-1, 0}));  // through its corner
  check(point(-2, 1), {4, 0}, circle(0, 0, 1), hit(0.5, {0, 1}));
  check(point(-7, 1), {8, 6}, circle(0, 0, 5), hit(0.5, {-0.6F, 0.8F}));
  check(point(0, 0), {0, 0}, tile, hit(0, {-1, 0}));
}

TEST(WorldCasts, PressingIntoWhatItTouchesHitsAtOnce) {
  const Box<2> ground{{-inf, -inf}, {inf, 0}};
  EXPECT_EQ(cast(square(0, 1), {1, -1}, ground, false), hit(0, {0, 1}));
  EXPECT_EQ(cast(circle(0, 1, 1), {1, -1}, ground, false), hit(0, {0, 1}));
  EXPECT_EQ(cast(circle(0, 2, 1), {1, -1}, circle(0, 0, 1), false), hit(0, {0, 1}));
}

TEST(WorldCasts, AStartInsideGivesTheShortestWayOut) {
  EXPECT_EQ(cast(square(0, 2), {}, Box<2>{{-5, 1}, {5, 9}}), hit(0, {0, -1}));
  EXPECT_EQ(cast(circle(9, 5, 3), {1, 1}, square(0, 10)), hit(0, {1, 0}));
  EXPECT_EQ(cast(point(3, 4), {1, 1}, circle(0, 0, 9)), hit(0, {0.6F, 0.8F}));
  EXPECT_EQ(cast(circle(0, 0, 1), {0, 1}, circle(0, 0, 1)), hit(0, {0, -1}));
  EXPECT_EQ(cast(point(0, 0), {0, -1}, square(-inf, inf)), hit(0, {0, 1}));
  EXPECT_EQ(cast(square(0, 1), {}, square(2, 3)), miss);
}

/// Scaling by a power of two changes no t and no normal, however near the ends of the type's range.
template <class T>
void check_at_scale(int exponent) {
  SCOPED_TRACE(exponent);
  const T s = std::ldexp(T{1}, exponent);
  World<2, T> world;
  const Id id = world.add(Box<2, T>{{0, 0}, {10 * s, 10 * s}});
  const auto found = world.cast(Sphere<2, T>{{-9 * s, -12 * s}, 5 * s}, {12 * s, 16 * s});
  const typename World<2, T>::Hit expected{id, 0, 0.5, {static_cast<T>(-0.6), static_cast<T>(-0.8)}};
  EXPECT_EQ(found, expected);
  EXPECT_EQ(world.nearest({-3 * s, -4 * s}, 1).at(0).distance, 5 * s);
}

TEST(WorldCasts, AtAnyScale) {
  on_every_simd_target([] {
    for (const int exponent : {-140, -70, 0, 70, 123}) check_at_scale<float>(exponent);
    for (const int exponent : {-500, -200, 0, 200, 490}) check_at_scale<double>(exponent);
  });
  World<2, double> world;
  world.add(Sphere<2, double>{{0, 0}, 1});
  EXPECT_EQ(world.raycast({-2, 0}, {0x1p1023, 0})->t, 0x1p-1023);
  EXPECT_EQ(world.nearest({0x1p1000, 0}, 1).at(0).distance, 0x1p1000);
}

TEST(WorldQueries, TiesGoToTheLowestId) {
  World<2> world;
  Ids ids = add_all(world, std::vector(100, square(3, 4)));
  world.step();
  world.move(ids[0], Box<2>{{3, 3}, {9, 9}});
  EXPECT_EQ(world.raycast({0, 0}, {7, 7})->id, ids[0]);
  const std::vector<World<2>::Neighbor> expected = {{ids[0], 0, 5}, {ids[1], 1, 5}};
  EXPECT_EQ(world.nearest({0, -1}, 2), expected);
  EXPECT_EQ(world.nearest({}, std::numeric_limits<std::size_t>::max()).size(), 100);
  EXPECT_TRUE(world.nearest({}, 0).empty());
}

}  // namespace
}  // namespace abut
