// Flush-to-zero changes no answer. The inputs and the expected answers are made before the switch.
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

template <class S>
class FlushToZero : public ::testing::Test {
protected:
  using T = typename S::Scalar;
  using Spheres = std::vector<Sphere<S::dimensions, T>>;

  template <class First, class Second>
  static Pairs by_overlaps(const First& first, const Second& second, const Options& options, bool one_set) {
    Pairs pairs;
    for (std::uint32_t a = 0; a < first.size(); ++a)
      for (std::uint32_t b = one_set ? a + 1 : 0; b < second.size(); ++b)
        if (overlaps(first[a], second[b], options)) pairs.push_back({a, b});
    return pairs;
  }

  /// Within `first`, and between the two.
  template <class First, class Second>
  static void expect_agreement(const First& first, const Second& second, double margin) {
    for (const bool touching : {true, false}) {
      SCOPED_TRACE(touching ? "touching" : "not touching");
      const Options options{.touching = touching, .margin = margin};
      const Pairs within = reference::pairs(first, options),
                  between = reference::pairs(first, second, options);
      with_flush_to_zero([&] {
        expect_same_order(by_overlaps(first, first, options, true), within);
        expect_same_order(by_overlaps(first, second, options, false), between);
        expect_all_find(within, options, first);
        expect_all_find(between, options, first, second);
      });
    }
  }

  typename S::Boxes boxes(std::size_t count, double scale) {
    typename S::Boxes result = inputs.boxes(count);
    for (auto& box : result)
      for (auto* corner : {&box.min, &box.max})
        for (T& x : *corner) x = static_cast<T>(x * scale);
    return result;
  }

  Spheres spheres(std::size_t count, double scale) {
    Spheres result = inputs.spheres(count);
    for (auto& sphere : result) {
      for (T& x : sphere.center) x = static_cast<T>(x * scale);
      sphere.radius = static_cast<T>(sphere.radius * scale);
    }
    return result;
  }

  /// At `min`, many coordinates and most differences are denormal. At `root`, many squares are.
  const double min = std::numeric_limits<T>::min(), root = std::sqrt(min);
  Inputs<S> inputs{5};
};
TYPED_TEST_SUITE(FlushToZero, Spaces, SpaceNames);

#ifdef __SSE2__
/// Results are flushed, and operands are not: some programs set just the one flag.
TYPED_TEST(FlushToZero, DenormalOperandsStillCount) {
  const auto boxes = this->boxes(60, this->min / 4);
  const Pairs expected = reference::pairs(boxes);
  with_flush_to_zero([&] {
    constexpr unsigned denormals_are_zero = 0x40;
    _mm_setcsr(_mm_getcsr() & ~denormals_are_zero);
    expect_all_find(expected, {}, boxes);
  });
}
#endif

TYPED_TEST(FlushToZero, TinyBoxesAndSpheres) {
  for (const double scale : {this->min / 4, this->min * 2, this->root / 4, this->root * 2}) {
    SCOPED_TRACE(scale);
    const auto boxes = this->boxes(60, scale);
    const auto spheres = this->spheres(60, scale);
    for (const double margin : {0.0, scale / 4, scale}) {
      this->expect_agreement(boxes, spheres, margin);
      this->expect_agreement(spheres, this->spheres(30, scale), margin);
    }
  }
}

TYPED_TEST(FlushToZero, EnoughBoxesForTilesOnEveryInstructionSet) {
  for (const auto& boxes : {this->boxes(700, this->min / 2), this->boxes(700, this->min * 8),
                            this->inputs.boxes(700, Kind::extremes)}) {
    const Pairs wanted = reference::pairs(boxes);
    with_flush_to_zero([&] { on_every_simd_target([&] { expect_all_find(wanted, {}, boxes); }); });
  }
}

TYPED_TEST(FlushToZero, ABoxInvertedByADenormalAmountIsRefused) {
  auto boxes = this->inputs.boxes(100);
  boxes[37].min[1] = static_cast<typename TypeParam::Scalar>(1.5 * this->min);
  boxes[37].max[1] = static_cast<typename TypeParam::Scalar>(this->min);
  with_flush_to_zero([&] {
    EXPECT_FALSE(valid(boxes[37]));
    on_every_simd_target([&] { EXPECT_THROW(typename TypeParam::Finder().find(boxes), Error); });
  });
}

TYPED_TEST(FlushToZero, MayBeSwitchedBetweenTwoSearchesOfAFinder) {
  const auto boxes = this->boxes(100, this->min);
  const Pairs wanted = reference::pairs(boxes);
  for_each_method({}, [&](Options options) {
    typename TypeParam::Finder finder(options);
    const auto search = [&] { expect_same_pairs(finder.find(boxes), wanted); };
    search();
    with_flush_to_zero(search);
    search();
  });
}

bool flushes() {
  const volatile float min = std::numeric_limits<float>::min();
  const volatile float half = min / 2;
  return half == 0;
}

TEST(FlushToZeroCases, SpheresWhoseDistanceHasADenormalSquareAreApart) {
  const std::vector<Sphere<2, double>> spheres = {{{0, 0}, 0}, {{1e-155, 0}, 0}};
  with_flush_to_zero([&] {
    EXPECT_FALSE(overlaps(spheres[0], spheres[1]));
    expect_all_find({}, {}, spheres);
    EXPECT_TRUE(find_periodic_pairs(spheres, {{{{1, 0}, {0, 1}}}, {true, true}}).empty());
    const std::vector<std::array<double, 2>> points{spheres[0].center, spheres[1].center};
    EXPECT_EQ(NeighborFinder<2>().search(points, 1e-156), 0U);
  });
}

TEST(FlushToZeroCases, BoundsHoldADenormalShape) {
  const Sphere<2> sphere{{0, 0}, 1e-40F};
  const Box<2> expected{{-1e-40F, -1e-40F}, {1e-40F, 1e-40F}};
  Box<2> around{}, turned{};
  with_flush_to_zero([&] {
    around = bounds(sphere);
    turned = bounds(expected, {{{0, 1}, {1, 0}}});
  });
  EXPECT_EQ(around, expected);
  EXPECT_EQ(turned, expected);
}

TEST(FlushToZeroCases, ASinkRunsInTheCallersModeWhichOutlastsAThrow) {
  const std::vector<Box<2>> boxes(2, {{0, 0}, {1, 1}});
  with_flush_to_zero([&] {
    const bool callers = flushes();
    std::vector<bool> seen;
    const auto sink = [&](auto /*pairs*/) { seen.push_back(flushes()); };
    PairFinder<2> finder;
    finder.stream(boxes, sink);
    finder.candidates(boxes, sink);
    finder.stream_periodic_pairs(boxes, {}, sink);
    EXPECT_EQ(seen, std::vector(3, callers));
    EXPECT_THROW(finder.stream(boxes, [](auto /*pairs*/) { throw std::bad_alloc(); }), std::bad_alloc);
    EXPECT_EQ(flushes(), callers);
  });
}

/// Its threads flush denormals to zero, whatever the caller's does.
class FlushingExecutor final : public Executor {
public:
  [[nodiscard]] unsigned workers() const override { return 2; }
  void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) override {
    with_flush_to_zero([&] {
      const bool flushed = flushes();
      for (std::size_t i = 0; i < count; ++i) task(context, i);
      EXPECT_EQ(flushes(), flushed) << "a task changed the mode of the thread that ran it";
    });
  }
};

TEST(FlushToZeroCases, AnExecutorsThreadsKeepDenormalsToo) {
  std::vector<Sphere<2, double>> spheres;  // in twos, which overlap only if their distance is squared to 0
  spheres.reserve(9000);
  for (int i = 0; i < 9000; ++i) spheres.push_back({{static_cast<double>(i & ~1), i % 2 * 1e-161}, 0});
  FlushingExecutor executor;
  for_each_method({.executor = &executor},
                  [&](Options options) { EXPECT_EQ(find_pairs(spheres, options).size(), 0U); });
}

}  // namespace
}  // namespace abut::testing
