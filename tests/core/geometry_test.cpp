// Single shapes: validity, the words of each error, the overlap rule and the bounds helpers.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include <abut/abut.hpp>

#include "scenes/random.hpp"
#include "support/machine.hpp"
#include "support/reference.hpp"

namespace abut {
namespace {

using Cause = Error::Cause;
constexpr float inf = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

template <class Action>
void expect_error(Action action, Cause cause, std::size_t index, const std::string& message) {
  try {
    static_cast<void>(action());
    ADD_FAILURE() << "no error: " << message;
  } catch (const Error& error) {
    EXPECT_EQ(error.cause(), cause);
    EXPECT_EQ(error.index(), index);
    EXPECT_EQ(error.what(), message);
  }
}

template <class Shape>
void expect_rejected(const Shape& shape, Cause cause, const std::string& message) {
  EXPECT_FALSE(valid(shape));
  expect_error([&] { return find_pairs(std::vector{Shape{}, shape}); }, cause, 1, message);
}

TEST(Errors, NameTheShapeAndTheCause) {
  expect_rejected(Box<2>{{0, nan}, {1, 1}}, Cause::not_a_number, "box 1: min.y is NaN");
  expect_rejected(Box<3>{{0, 0, 0}, {1, 1, nan}}, Cause::not_a_number, "box 1: max.z is NaN");
  expect_rejected(Box<2>{{3, 0}, {2.5F, 1}}, Cause::inverted_box, "box 1: min.x (3) is above max.x (2.5)");
  expect_rejected(Box<2>{{inf, 0}, {inf, 1}}, Cause::out_of_range,
                  "box 1: min.x is +infinity, which only max may be");
  expect_rejected(Box<2>{{0, -inf}, {1, -inf}}, Cause::out_of_range,
                  "box 1: max.y is -infinity, which only min may be");
  expect_rejected(Sphere<2>{{0, 0}, -1}, Cause::negative_radius, "sphere 1: radius (-1) is negative");
  expect_rejected(Sphere<2>{{0, 0}, nan}, Cause::not_a_number, "sphere 1: radius is NaN");
  expect_rejected(Sphere<2>{{0, inf}, 1}, Cause::out_of_range,
                  "sphere 1: center.y (inf) must be finite and within 1e150");
  expect_rejected(Sphere<2, double>{{0, 0}, 2e150}, Cause::out_of_range,
                  "sphere 1: radius (2e+150) must be finite and within 1e150");
}

TEST(Errors, NameTheSetEvenWhenTheOtherIsEmpty) {
  const std::vector<Box<2>> none, bad = {{{1, 0}, {0, 0}}};
  expect_error([&] { return find_pairs(bad, none); }, Cause::inverted_box, 0,
               "box 0 of the first set: min.x (1) is above max.x (0)");
  expect_error([&] { return find_pairs(none, bad); }, Cause::inverted_box, 0,
               "box 0 of the second set: min.x (1) is above max.x (0)");
}

TEST(Errors, NameTheOption) {
  const auto rejected = [](const Options& options, const std::string& message) {
    expect_error([&] { return PairFinder<2>(options); }, Cause::bad_option, Error::no_index, message);
  };
  rejected({.margin = -1}, "margin (-1) must be zero or more");
  rejected({.margin = nan}, "margin (nan) must be zero or more");
  rejected({.cell_size = -2}, "cell_size (-2) must be zero or more");
  rejected({.method = static_cast<Method>(99)}, "method (99) is not in all_methods");
}

/// Spoils each number of each shape in turn, so that every lane and the tail of the vector check has one.
template <class T, class Shape>
void expect_every_place_checked(std::initializer_list<T> bad_values) {
  std::vector<Shape> shapes(37);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    for (std::size_t k = 0; k < sizeof(Shape) / sizeof(T); ++k) {
      for (const T value : bad_values) {
        std::array<T, sizeof(Shape) / sizeof(T)> numbers{};
        numbers[k] = value;
        shapes[i] = std::bit_cast<Shape>(numbers);
        std::size_t index = Error::no_index;
        try {
          static_cast<void>(find_pairs(shapes));
        } catch (const Error& error) {
          index = error.index();
        }
        ASSERT_EQ(index, valid(shapes[i]) ? Error::no_index : i) << "number " << k << " set to " << value;
      }
    }
    shapes[i] = {};
  }
}

TEST(Errors, AreFoundInEveryLane) {
  testing::on_every_simd_target([] {
    expect_every_place_checked<float, Box<2>>({nan, inf, -1e-45F, -0.0F});
    expect_every_place_checked<double, Box<3, double>>({nan, -inf, 5e-324});
    expect_every_place_checked<float, Sphere<2>>({nan, inf, -1});
    expect_every_place_checked<float, Sphere<3>>({nan, -inf, -1e-45F});
    expect_every_place_checked<double, Sphere<3, double>>({nan, 1e150, -2e150});
  });
}

TEST(Errors, NameTheFirstBadShapeOnAnyNumberOfThreads) {
  std::vector<Box<2>> boxes(100'000);
  boxes[40'000].min[0] = boxes[90'000].min[0] = nan;
  testing::ThreadExecutor executor(4);
  expect_error([&] { return find_pairs(boxes, {.executor = &executor}); }, Cause::not_a_number, 40'000,
               "box 40000: min.x is NaN");
}

TEST(Overlaps, FollowsTheReference) {
  scenes::Random random(1);
  const auto tenths = [&](std::size_t most) { return static_cast<float>(random.below(most)) / 10; };
  const auto box = [&] {
    const float x = tenths(9), y = tenths(9);
    return Box<2>{{x, y}, {x + tenths(5), y + tenths(5)}};
  };
  const auto sphere = [&] { return Sphere<2>{{tenths(9), tenths(9)}, tenths(4)}; };
  for (int i = 0; i < 4000; ++i) {
    const Options options{.touching = i % 2 == 0, .margin = i % 4 < 2 ? 0 : 0.05};
    const auto check = [&](const auto& a, const auto& b) {
      EXPECT_EQ(overlaps(a, b, options), reference::overlap(a, b, options));
    };
    check(box(), box());
    check(sphere(), sphere());
    check(sphere(), box());
    check(box(), sphere());
  }
  EXPECT_THROW(static_cast<void>(overlaps(box(), Box<2>{{1, 1}, {0, 0}})), Error);
}

/// A chain of spheres. A few links are within a rounding error of breaking, and the rest are in no doubt.
template <std::size_t D>
void check_chain(double scale, double margin) {
  scenes::Random random(7);
  std::vector<Sphere<D>> chain;
  for (int i = 0; i < 200; ++i) {
    Sphere<D> next{{}, static_cast<float>(scale * (1 + random.unit()))};
    if (i % 8 != 0) {
      const double stretch = i % 8 == 1 ? 1 + (random.unit() - 0.5) * 3e-7 : 0.7 + 0.5 * random.unit();
      const double apart = (chain.back().radius + 2 * margin + next.radius) * stretch / std::sqrt(double{D});
      for (std::size_t d = 0; d < D; ++d) next.center[d] = static_cast<float>(chain.back().center[d] + apart);
    }
    chain.push_back(next);
  }
  for (const bool touching : {true, false}) {
    const Options options{.touching = touching, .margin = margin, .sorted = true};
    const auto expected = reference::pairs(chain, options);
    testing::on_every_simd_target([&] { EXPECT_TRUE(find_pairs(chain, options) == expected) << scale; });
  }
}

TEST(Overlaps, FloatSpheresAreDecidedAsInDoubleAtEveryScale) {
  for (const double scale : {1e-43, 1e-30, 1e-22, 1e-19, 1.0, 5e18, 1e30}) {
    check_chain<2>(scale, 0);
    check_chain<3>(scale, scale / 3);
  }
}

TEST(Overlaps, SpheresAreFoundWhereTheirSquaresRoundUnderflowOrOverflow) {
  const auto expect_pair = [](const auto& a, const auto& b, const Options& options = {}) {
    ASSERT_TRUE(reference::overlap(a, b, options));
    EXPECT_EQ(find_pairs(std::vector{a}, std::vector{b}, options).size(), 1);
  };
  using Ball = Sphere<2, double>;
  expect_pair(Ball{{0, 0}, 0.1}, Ball{{0.4, 0}, 0.3});
  expect_pair(Ball{{0, 0}, 0}, Ball{{1e-170, 0}, 0});
  expect_pair(Ball{{0, 0}, 1}, Box<2, double>{{1e300, 0}, {1e300, 0}}, {.margin = 1e200});
}

TEST(Bounds, OfASphereRoundOutwardOnlyWhereInexact) {
  EXPECT_EQ(bounds(Sphere<2>{{1, 2}, 0.5F}), (Box<2>{{0.5F, 1.5F}, {1.5F, 2.5F}}));
  const auto tiny = bounds(Sphere<2, double>{{1, -1}, 1e-30});
  EXPECT_EQ(tiny.min, (std::array{std::nextafter(1.0, 0.0), std::nextafter(-1.0, -2.0)}));
  EXPECT_EQ(tiny.max, (std::array{std::nextafter(1.0, 2.0), std::nextafter(-1.0, 0.0)}));
  EXPECT_EQ(bounds(Sphere<2>{{3e38F, 0}, 3e38F}).max[0], inf);
}

TEST(Bounds, OfPointsAndOfASweep) {
  const std::vector<std::array<float, 2>> points = {{1, 5}, {-2, 7}, {0, 6}};
  EXPECT_EQ(bounds(points), (Box<2>{{-2, 5}, {1, 7}}));
  EXPECT_EQ(bounds(Box<2>{{0, 0}, {1, 1}}, Box<2>{{5, -3}, {6, -2}}), (Box<2>{{0, -3}, {6, 1}}));
  using Points = std::vector<std::array<float, 2>>;
  expect_error([] { return bounds(Points{}); }, Cause::bad_argument, Error::no_index,
               "bounds needs at least one point");
  expect_error([] { return bounds(Points{{0, 0}, {nan, 0}}); }, Cause::not_a_number, 1, "point 1: x is NaN");
}

TEST(Bounds, OfATransformedBoxHoldItWhateverIsRoundedOrCancelled) {
  using Matrix = std::array<std::array<double, 2>, 2>;
  const auto of_point = [](double x, double y, const Matrix& matrix, double shift) {
    return bounds(Box<2, double>{{x, y}, {x, y}}, matrix, {shift, 0});
  };
  const auto cancelled = of_point(1e30, -1e30, {{{1, 1}, {1, 0}}}, 1);  // 1 is lost in the first sum
  EXPECT_TRUE(cancelled.min[0] <= 1 && 1 <= cancelled.max[0] && cancelled.max[0] < 1.001);
  EXPECT_EQ(cancelled.min[1], 1e30);
  EXPECT_EQ(cancelled.max[1], 1e30);

  const double above_one = std::nextafter(1.0, 2.0);
  const auto squared = of_point(above_one, 1e-200, {{{above_one, 0}, {0, 1e-200}}}, 0);
  EXPECT_EQ(squared.min[0], above_one * above_one);
  EXPECT_EQ(squared.max[0], std::nextafter(above_one * above_one, 2.0));
  EXPECT_TRUE(squared.min[1] <= 0 && 0 < squared.max[1]);

  const auto overflowed = of_point(1e300, 1e300, {{{1e10, -1e10}, {1e10, 0}}}, 0);
  EXPECT_TRUE(valid(overflowed) && overflowed.min[0] <= 0 && 0 <= overflowed.max[0]);
  EXPECT_EQ(overflowed.max[1], std::numeric_limits<double>::infinity());
}

TEST(Bounds, OfARotatedBox) {
  constexpr std::array<std::array<float, 2>, 2> quarter_turn = {{{0, -1}, {1, 0}}};
  EXPECT_EQ(bounds(Box<2>{{1, 2}, {3, 4}}, quarter_turn, {10, 0}), (Box<2>{{6, 1}, {8, 3}}));
  EXPECT_EQ(bounds(Box<2>{{-inf, -inf}, {inf, 0}}, quarter_turn), (Box<2>{{0, -inf}, {inf, inf}}));

  scenes::Random random(2);
  for (int i = 0; i < 1000; ++i) {
    const float angle = random.between(0, 7), shift = random.between(-100, 100);
    const std::array<std::array<float, 2>, 2> turn = {
        {{std::cos(angle), -std::sin(angle)}, {std::sin(angle), std::cos(angle)}}};
    const Box<2> box{{-random.between(0, 9), -random.between(0, 9)},
                     {random.between(0, 9), random.between(0, 9)}};
    const Box<2> turned = bounds(box, turn, {shift, shift});
    for (std::size_t d = 0; d < 2; ++d) {
      std::vector<double> corners;  // products of floats are exact in double
      for (const double x : {box.min[0], box.max[0]})
        for (const double y : {box.min[1], box.max[1]})
          corners.push_back(turn[d][0] * x + turn[d][1] * y + shift);
      const auto [least, greatest] = std::ranges::minmax(corners);
      EXPECT_TRUE(turned.min[d] <= least && least - turned.min[d] < 1e-5);
      EXPECT_TRUE(turned.max[d] >= greatest && turned.max[d] - greatest < 1e-5);
    }
  }
}

}  // namespace
}  // namespace abut
