// Every method finds what the double loop finds.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "scenes/awkward.hpp"
#include "scenes/scenes.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void for_each_kind(const std::function<void(Kind)>& test) {
  for (const Kind kind : all_kinds) {
    SCOPED_TRACE("kind " + std::to_string(static_cast<int>(kind)));
    test(kind);
  }
}

/// Each kind of input with and without touching and a margin.
void for_each_kind_and_rule(const std::function<void(Kind, const Options&)>& test) {
  for_each_kind([&](Kind kind) {
    for (const bool touching : {true, false}) {
      for (const double margin : {0.0, 0.5}) {
        SCOPED_TRACE("touching " + std::to_string(touching) + ", margin " + std::to_string(margin));
        test(kind, {.touching = touching, .margin = margin});
      }
    }
  });
}

template <class S>
class Answers : public ::testing::Test {
protected:
  Inputs<S> inputs{1};
};
TYPED_TEST_SUITE(Answers, Spaces, SpaceNames);

TYPED_TEST(Answers, EveryCountAroundTheWidthOfAVectorOrALeaf) {
  for (std::size_t count = 0; count <= 70; ++count) {
    SCOPED_TRACE(count);
    const auto boxes = this->inputs.boxes(count, all_kinds[count % all_kinds.size()]);
    expect_all_exact({}, boxes);
    expect_all_exact({}, boxes, this->inputs.boxes(count % 19));
    expect_all_exact({}, this->inputs.boxes(count % 3), boxes);
  }
}

TYPED_TEST(Answers, Boxes) {
  for_each_kind_and_rule([&](Kind kind, const Options& options) {
    expect_all_exact(options, this->inputs.boxes(150, kind));
    expect_all_exact(options, this->inputs.boxes(60, kind), this->inputs.boxes(100, kind));
  });
}

TYPED_TEST(Answers, Spheres) {
  for_each_kind_and_rule([&](Kind kind, const Options& options) {
    expect_all_exact(options, this->inputs.spheres(120, kind));
    expect_all_exact(options, this->inputs.spheres(70, kind), this->inputs.spheres(50, kind));
  });
}

TYPED_TEST(Answers, BoxesAgainstSpheres) {
  for_each_kind_and_rule([&](Kind kind, const Options& options) {
    const auto boxes = this->inputs.boxes(70, kind);
    const auto spheres = this->inputs.spheres(60, kind);
    expect_all_exact(options, boxes, spheres);
    expect_all_exact(options, spheres, boxes);
  });
}

TYPED_TEST(Answers, LargerSets) {
  for_each_kind([&](Kind kind) {
    const auto boxes = this->inputs.boxes(1000, kind);
    expect_all_exact({}, boxes);
    expect_all_exact({}, boxes, this->inputs.boxes(300, kind));
  });
}

TYPED_TEST(Answers, ASetAgainstItselfHasEachPairBothWaysAndEachBoxWithItself) {
  const auto boxes = this->inputs.boxes(200);
  const Pairs wanted = reference::pairs(boxes, boxes);
  ASSERT_EQ(wanted.size(), 2 * reference::pairs(boxes).size() + boxes.size());
  expect_all_find(wanted, {}, boxes, boxes);
}

TYPED_TEST(Answers, SortedIsAscending) {
  const auto first = this->inputs.boxes(600), second = this->inputs.boxes(300);
  const Pairs within = reference::pairs(first), between = reference::pairs(first, second);
  for_each_method({.sorted = true}, [&](Options options) {
    typename TypeParam::Finder finder(options);
    expect_same_order(finder.find(first), within);
    expect_same_order(finder.find(first, second), between);
    Pairs streamed;
    finder.stream(first, append_to(streamed));
    expect_same_order(streamed, within);
  });
}

TYPED_TEST(Answers, SameOrderOnEverySimdTarget) {
  for (const Kind kind : {Kind::lattice, Kind::extremes}) {
    const auto first = this->inputs.boxes(500, kind), second = this->inputs.boxes(150, kind);
    const Pairs wanted = reference::pairs(first);
    for_each_method({}, [&](Options options) {
      const Pairs within = find_pairs(first, options), between = find_pairs(first, second, options);
      expect_same_pairs(within, wanted);
      on_every_simd_target([&] {
        expect_same_order(find_pairs(first, options), within);
        expect_same_order(find_pairs(first, second, options), between);
      });
    });
  }
}

TYPED_TEST(Answers, AwkwardLayouts) {
  for (const std::string_view layout : scenes::awkward_names) {
    SCOPED_TRACE(layout);
    const auto boxes = this->inputs.converted(scenes::make_awkward<TypeParam::dimensions>(layout, 700));
    expect_all_exact({}, boxes);
    const auto middle = boxes.begin() + 300;
    using Boxes = typename TypeParam::Boxes;
    expect_all_exact({}, Boxes(boxes.begin(), middle), Boxes(middle, boxes.end()));
  }
}

TYPED_TEST(Answers, ReferenceScenes) {
  for (const scenes::Description& scene : scenes::all) {
    if (scene.only_dimension != 0 && scene.only_dimension != TypeParam::dimensions) continue;
    SCOPED_TRACE(scene.name);
    expect_all_exact({}, this->inputs.converted(scenes::make<TypeParam::dimensions>(scene.name, 500).boxes));
  }
}

TYPED_TEST(Answers, BoxesNestedOverTheWholeRangeOfTheScalar) {
  using Limits = std::numeric_limits<typename TypeParam::Scalar>;
  typename TypeParam::Boxes boxes;
  for (int exponent = Limits::min_exponent - Limits::digits; exponent < Limits::max_exponent - 1; ++exponent)
    boxes.push_back(this->inputs.cubes(1, std::ldexp(1, exponent), std::ldexp(2, exponent))[0]);
  on_small_stack(std::size_t{256} << 10, [&] { expect_all_exact({}, boxes); });
}

#ifdef __SSE2__
TYPED_TEST(Answers, WithDenormalsFlushedToZeroAsGamesHaveThem) {
  using Limits = std::numeric_limits<typename TypeParam::Scalar>;
  typename TypeParam::Boxes points;  // each is a normal number, and the gaps between them are not
  for (const double base : {1, 9}) {
    for (int i = 0; i < 100; ++i) {
      const double x = Limits::min() * base * (1 + (i % 50) * 8 * double{Limits::epsilon()});
      points.push_back(this->inputs.cubes(1, x, x)[0]);
    }
  }
  const Pairs wanted = reference::pairs(points);
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | _MM_FLUSH_ZERO_ON);
  expect_all_find(wanted, {}, points);
  _mm_setcsr(mode);
}
#endif

TYPED_TEST(Answers, ManyGiantAndInfiniteBoxes) {
  auto boxes = this->inputs.boxes(300);
  for (const double size : {1e3, 1e30, infinity})
    for (const auto& giant : this->inputs.cubes(40, -size, size)) boxes.push_back(giant);
  expect_all_exact({}, boxes);
  expect_all_exact({}, boxes, this->inputs.cubes(70, -infinity, infinity));
  expect_all_exact({}, this->inputs.cubes(70, -infinity, 0), boxes);
}

TYPED_TEST(Answers, AnyCellSize) {
  for_each_kind([&](Kind kind) {
    const auto first = this->inputs.boxes(100, kind), second = this->inputs.boxes(40, kind);
    const Pairs within = reference::pairs(first), between = reference::pairs(first, second);
    for (const double cell_size : {5e-324, 1e-300, 1e-9, 0.1, 1.0, 7.0, 1e300, infinity}) {
      SCOPED_TRACE(cell_size);
      expect_all_find(within, {.cell_size = cell_size}, first);
      expect_all_find(between, {.cell_size = cell_size}, first, second);
    }
  });
}

TYPED_TEST(Answers, FramesInWhichShapesMoveJumpAppearAndVanish) {
  for (const Kind kind : {Kind::scattered, Kind::lattice, Kind::extremes}) {
    std::vector<typename TypeParam::Finder> finders;
    for_each_method({}, [&](Options options) { finders.emplace_back(options); });
    auto first = this->inputs.boxes(120, kind), second = this->inputs.boxes(60, kind);
    for (int frame = 0; frame < 80; ++frame) {
      SCOPED_TRACE("frame " + std::to_string(frame));
      const bool two_sets = frame / 20 % 2 == 1;
      const Pairs wanted = two_sets ? reference::pairs(first, second) : reference::pairs(first);
      for (auto& finder : finders) {
        SCOPED_TRACE(name(all_methods[&finder - finders.data()]));
        expect_same_pairs(two_sets ? finder.find(first, second) : finder.find(first), wanted);
      }
      this->inputs.advance(first, kind);
      if (frame % 3 == 0) this->inputs.advance(second, kind);
    }
  }
}

TYPED_TEST(Answers, TheSameBoxesSharedOutDifferentlyBetweenTheSets) {
  const auto boxes = this->inputs.boxes(120);
  for_each_method({}, [&](Options options) {
    typename TypeParam::Finder finder(options);
    for (const int cut : {60, 61, 120, 119, 0, 1}) {
      const typename TypeParam::Boxes first(boxes.begin(), boxes.begin() + cut);
      const typename TypeParam::Boxes second(boxes.begin() + cut, boxes.end());
      expect_same_pairs(finder.find(first, second), reference::pairs(first, second));
      if (cut > 100) expect_same_pairs(finder.find(boxes), reference::pairs(boxes));
    }
  });
}

TYPED_TEST(Answers, FramesInWhichBoxesSwellUntilAllOverlapAndShrinkAgain) {
  const auto start = this->inputs.boxes(200);
  for_each_method({}, [&](Options options) {
    typename TypeParam::Finder finder(options);
    for (int frame = 0; frame <= 16; ++frame) {
      auto boxes = start;
      const int swelling = std::min(frame, 16 - frame);
      for (auto& box : boxes)
        for (auto& x : box.max) x += static_cast<float>(swelling * swelling) / 4;
      expect_same_pairs(finder.find(boxes), reference::pairs(boxes));
    }
  });
}

}  // namespace
}  // namespace abut::testing
