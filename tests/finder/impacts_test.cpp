#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <tuple>

#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

template <class Space>
class Impacts : public ::testing::Test {};
TYPED_TEST_SUITE(Impacts, Spaces, SpaceNames);

template <class Shape>
struct Moving {
  std::vector<Shape> shapes;
  std::vector<detail::DeltaOf<Shape>> deltas;
};

/// Deltas to suit that kind of shapes. Many have a 0, and for `extremes` some are as long as can be.
template <class Shape>
Moving<Shape> set_moving(std::vector<Shape> shapes, Kind kind, scenes::Random& random) {
  using T = typename detail::DeltaOf<Shape>::value_type;
  using Limits = std::numeric_limits<T>;
  std::vector<detail::DeltaOf<Shape>> deltas(shapes.size());
  for (auto& delta : deltas) {
    const double scale = kind == Kind::scales     ? std::exp2(random.between(-30, 30))
                         : kind == Kind::tiny     ? Limits::min()
                         : kind == Kind::far_away ? 4 * Limits::epsilon() * 1e12
                                                  : 1;
    for (T& x : delta) {
      const double length = random.below(5) == 0 ? 0 : 6 * random.unit() - 3;
      x = static_cast<T>(kind == Kind::lattice ? std::round(length) : length * scale);
      if (kind == Kind::extremes && random.below(8) == 0) x = x < 0 ? Limits::lowest() : Limits::max();
    }
  }
  return {std::move(shapes), std::move(deltas)};
}

template <class A, class B>
auto impacts_by_loop(const Moving<A>& first, const Moving<B>& second, bool one_set, const Options& options) {
  std::vector<detail::ImpactOf<A>> all;
  for (std::uint32_t a = 0; a < first.shapes.size(); ++a)
    for (std::uint32_t b = one_set ? a + 1 : 0; b < second.shapes.size(); ++b)
      if (const auto hit =
              impact(first.shapes[a], first.deltas[a], second.shapes[b], second.deltas[b], options))
        all.push_back({a, b, hit->t, hit->normal});
  std::ranges::sort(all, {}, [](const auto& hit) { return std::tuple(hit.t, hit.a, hit.b); });
  return all;
}

TYPED_TEST(Impacts, ASearchEqualsADoubleLoop) {
  Inputs<TypeParam> inputs(1);
  scenes::Random random(2);
  std::size_t round = 0, met = 0;
  for (const Kind kind : all_kinds) {
    for (Options options : {Options{}, Options{.touching = false}, Options{.margin = 0.25}}) {
      SCOPED_TRACE(round);
      options.method = all_methods[round++ % all_methods.size()];
      typename TypeParam::Finder finder(options);
      const auto boxes = set_moving(inputs.boxes(40, kind), kind, random);
      const auto spheres = set_moving(inputs.spheres(40, kind), kind, random);
      const auto check = [&](auto found, const auto& wanted) {
        EXPECT_TRUE(std::ranges::equal(found, wanted)) << found.size() << " against " << wanted.size();
        met += wanted.size();
      };
      check(finder.find_impacts(boxes.shapes, boxes.deltas), impacts_by_loop(boxes, boxes, true, options));
      check(finder.find_impacts(spheres.shapes, spheres.deltas),
            impacts_by_loop(spheres, spheres, true, options));
      check(finder.find_impacts(boxes.shapes, boxes.deltas, spheres.shapes, spheres.deltas),
            impacts_by_loop(boxes, spheres, false, options));
      check(finder.find_impacts(spheres.shapes, spheres.deltas, boxes.shapes, boxes.deltas),
            impacts_by_loop(spheres, boxes, false, options));
    }
  }
  EXPECT_GT(met, 5000U);
}

template <std::size_t D>
Box<D, double> at_time(Box<D, double> box, const std::array<double, D>& delta, double t) {
  for (std::size_t d = 0; d < D; ++d) {
    box.min[d] += t * delta[d];
    box.max[d] += t * delta[d];
  }
  return box;
}

template <std::size_t D>
Sphere<D, double> at_time(Sphere<D, double> sphere, const std::array<double, D>& delta, double t) {
  for (std::size_t d = 0; d < D; ++d) sphere.center[d] += t * delta[d];
  return sphere;
}

/// Plays the motion in small steps. The shapes must be apart until the impact and together at it, and a
/// little way along the normal must part them again.
template <class A, class B>
void expect_true_impacts(const Moving<A>& first, const Moving<B>& second) {
  for (std::size_t i = 0; i < first.shapes.size(); ++i) {
    for (std::size_t j = 0; j < second.shapes.size(); ++j) {
      const auto a = [&](double t) { return at_time(first.shapes[i], first.deltas[i], t); };
      const auto b = [&](double t) { return at_time(second.shapes[j], second.deltas[j], t); };
      const auto hit = impact(a(0), first.deltas[i], b(0), second.deltas[j]);
      ASSERT_EQ(hit && hit->t == 0, reference::overlap(a(0), b(0), {}));
      if (hit && hit->t == 0) continue;
      const double until = hit ? hit->t - 1e-7 : 1;
      for (int step = 1; step <= 16; ++step)
        ASSERT_FALSE(reference::overlap(a(until * step / 16), b(until * step / 16), {}));
      if (!hit) continue;
      ASSERT_TRUE(reference::overlap(a(hit->t), b(hit->t), {.margin = 1e-12}));
      ASSERT_FALSE(reference::overlap(at_time(a(hit->t), hit->normal, 1e-3), b(hit->t), {.margin = 3e-4}));
    }
  }
}

TEST(Impact, IsTheFirstMomentOfOverlap) {
  const auto check = []<class S>(S /*space*/) {
    Inputs<S> inputs(3);
    scenes::Random random(4);
    const auto boxes = [&] { return set_moving(inputs.boxes(30), Kind::scattered, random); };
    const auto spheres = [&] { return set_moving(inputs.spheres(30), Kind::scattered, random); };
    expect_true_impacts(boxes(), boxes());
    expect_true_impacts(spheres(), spheres());
    expect_true_impacts(boxes(), spheres());
    expect_true_impacts(spheres(), boxes());
  };
  check(Space<2, double>());
  check(Space<3, double>());
}

/// World's casts are other code, and scalar.
template <class A, class B>
void expect_as_world_casts(const Moving<A>& movers, const std::vector<B>& targets, bool touching) {
  for (const B& target : targets) {
    World<3, double> world({.touching = touching});
    world.add(target);
    for (std::size_t i = 0; i < movers.shapes.size(); ++i) {
      const auto wanted = world.cast(movers.shapes[i], movers.deltas[i]);
      const auto found = impact(movers.shapes[i], movers.deltas[i], target, {}, {.touching = touching});
      ASSERT_EQ(found.has_value(), wanted.has_value());
      if (!found) continue;
      ASSERT_NEAR(found->t, wanted->t, 1e-9);
      for (std::size_t d = 0; d < 3; ++d) ASSERT_NEAR(found->normal[d], wanted->normal[d], 1e-6);
    }
  }
}

TEST(Impact, OnAStillShapeIsAWorldsCast) {
  Inputs<Space<3, double>> inputs(5);
  scenes::Random random(6);
  for (const Kind kind : {Kind::scattered, Kind::lattice}) {
    for (const bool touching : {true, false}) {
      const auto boxes = set_moving(inputs.boxes(30, kind), kind, random);
      const auto spheres = set_moving(inputs.spheres(30, kind), kind, random);
      expect_as_world_casts(boxes, inputs.boxes(30, kind), touching);
      expect_as_world_casts(boxes, inputs.spheres(30, kind), touching);
      expect_as_world_casts(spheres, inputs.boxes(30, kind), touching);
      expect_as_world_casts(spheres, inputs.spheres(30, kind), touching);
    }
  }
}

TEST(Impact, HeadOn) {
  const Box<2> a{{0, 0}, {1, 1}}, b{{10, 0}, {11, 1}};
  EXPECT_TRUE(impact(a, {8, 0}, b, {-16, 0}) == (Impact<2>{0, 1, 0.375F, {-1, 0}}));
  EXPECT_EQ(impact(a, {8, 0}, b, {-16, 0}, {.margin = 1.5})->t, 0.25F);
  EXPECT_EQ(impact(a, {4, 0}, b, {-5, 0})->t, 1);
  EXPECT_FALSE(impact(a, {4, 0}, b, {-5, 0}, {.touching = false}));
}

TEST(Impact, PathsThatCross) {
  const Sphere<2> across{{-10, 0}, 0.5};
  EXPECT_NEAR(impact(across, {20, 0}, Sphere<2>{{0, -10}, 0.5}, {0, 20})->t, 0.46464, 1e-5);
  EXPECT_FALSE(impact(across, {20, 0}, Sphere<2>{{0, -2}, 0.5}, {0, 20}));
}

TEST(Impact, ThatIsFarOffAndWideIsNotMadeByAnUnderflow) {
  using Ball = Sphere<2, double>;
  EXPECT_FALSE(impact(Ball{{0, 5}, 3}, {1e-20, 0}, Ball{{1e149, 0}, 0}, {}));
  EXPECT_FALSE(impact(Ball{{0, 5e-150}, 3e-150}, {1e-20, 0}, Box<2, double>{{1, -1}, {2, 0}}, {}));
}

TEST(Impact, IsDecidedToTheSideAtTheScaleOfTheRadius) {
  using Ball = Sphere<2, double>;
  for (const double far : {1e20, 1e60, 1e170, 1e300}) {
    for (const double radius : {1.0, 1e-100}) {
      for (const double drift : {0.0, radius}) {
        SCOPED_TRACE(::testing::Message() << far << ' ' << radius << ' ' << drift);
        const Box<2, double> wall{{far, -radius}, {2 * far, radius}};
        const std::array delta{4 * far, drift};
        for (const bool touching : {true, false}) {
          World<2, double> world({.touching = touching});
          world.add(wall);
          const Ball wide{{0, 10 * radius}, radius}, close{{0, 1.5 * radius}, radius};
          EXPECT_FALSE(impact(wide, delta, wall, {}, {.touching = touching}));
          EXPECT_FALSE(world.cast(wide, delta));
          const auto hit = impact(close, delta, wall, {}, {.touching = touching});
          ASSERT_TRUE(hit);
          EXPECT_NEAR(hit->t, 0.25, 1e-15);
        }
      }
    }
  }
}

TEST(Impact, HasAUnitNormalBetweenCentresADenormalApart) {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  const auto hit = impact(Sphere<2, double>{{least, least}, 1}, {}, Sphere<2, double>{{}, 1}, {});
  EXPECT_DOUBLE_EQ(hit->normal[0], std::sqrt(0.5));
  EXPECT_DOUBLE_EQ(hit->normal[1], std::sqrt(0.5));
}

TYPED_TEST(Impacts, TheLongestDeltasMeetWhetherOrNotDenormalsAreFlushed) {
  using T = typename TypeParam::Scalar;
  constexpr T most = std::numeric_limits<T>::max();
  typename TypeParam::Boxes boxes = Inputs<TypeParam>::cubes(3, 0, 1);
  boxes[1].min[0] = boxes[1].max[0] = 2;
  boxes[2].min[0] = boxes[2].max[0] = most;
  const std::vector<std::array<T, TypeParam::dimensions>> deltas = {{most}, {-most}, {-most}};
  const auto found = find_impacts(boxes, deltas);
  ASSERT_EQ(found.size(), 2U);
  EXPECT_GT(found[0].t, 0);
  EXPECT_EQ(found[1].t, T{0.5});
  decltype(find_impacts(boxes, deltas)) flushed;
  with_flush_to_zero([&] { flushed = find_impacts(boxes, deltas); });
  EXPECT_TRUE(flushed == found);
}

TEST(FindImpacts, IsTheSameOnAnyThreadsAndInstructionSet) {
  Inputs<Space<3, float>> inputs(7);
  scenes::Random random(8);
  const auto boxes = set_moving(inputs.boxes(300), Kind::scattered, random);
  const auto spheres = set_moving(inputs.spheres(300), Kind::scattered, random);
  const auto all_mixes = [&] {
    return std::tuple(find_impacts(boxes.shapes, boxes.deltas), find_impacts(spheres.shapes, spheres.deltas),
                      find_impacts(boxes.shapes, boxes.deltas, spheres.shapes, spheres.deltas));
  };
  const auto wanted = all_mixes();
  on_every_simd_target([&] { EXPECT_TRUE(all_mixes() == wanted); });

  const auto many = set_moving(inputs.boxes(33'000), Kind::scattered, random);
  ThreadExecutor executor(3);
  const auto alone = find_impacts(many.shapes, many.deltas, boxes.shapes, boxes.deltas);
  EXPECT_TRUE(alone ==
              find_impacts(many.shapes, many.deltas, boxes.shapes, boxes.deltas, {.executor = &executor}));
  EXPECT_GT(executor.runs(), 0U);
  EXPECT_FALSE(alone.empty());
}

TEST(FindImpacts, NamesBadInputAndThenAllocatesNothing) {
  const std::vector<Box<2>> boxes(3, {{0, 0}, {1, 1}});
  std::vector<std::array<float, 2>> good(3), bad(3);
  bad[2][1] = std::numeric_limits<float>::infinity();
  PairFinder<2> finder;
  EXPECT_EQ(refusal_of([&] { finder.find_impacts(boxes, good, boxes, bad); }),
            "delta 2 of the second set: y (inf) must be finite");
  EXPECT_EQ(refusal_of([&] { finder.find_impacts(boxes, std::span(good).first(2)); }),
            "2 deltas were given for the 3 shapes");
  EXPECT_EQ(refusal_of([&] { std::ignore = impact(boxes[0], {}, boxes[1], {std::nanf(""), 0}); }),
            "delta 1: x is NaN");
  EXPECT_EQ(refusal_of([&] { std::ignore = impact(Sphere<2>{{}, -1}, {}, boxes[1], {}); }),
            "sphere 0: radius (-1) is negative");
  EXPECT_NE(
      refusal_of([&] { finder.stream(boxes, [&](auto /*pairs*/) { finder.find_impacts(boxes, good); }); }),
      "");
  EXPECT_TRUE(finder.find_impacts(std::vector<Box<2>>(), {}).empty());
  EXPECT_EQ(finder.find_impacts(boxes, good).size(), 3U);
  EXPECT_EQ(allocations_in([&] { finder.find_impacts(boxes, good); }), 0U);
}

}  // namespace
}  // namespace abut::testing
