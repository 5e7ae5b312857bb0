#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "finder/cells.hpp"
#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

template <class Space>
class Periodic : public ::testing::Test {};
TYPED_TEST_SUITE(Periodic, Spaces, SpaceNames);

template <class A, class B, std::size_t D>
std::vector<ImagePair<D>> image_pairs_by_loop(const std::vector<A>& first, const std::vector<B>& second,
                                              bool one_set, const std::vector<Translation<D>>& moves,
                                              const Options& options) {
  std::vector<ImagePair<D>> all;
  for (std::uint32_t a = 0; a < first.size(); ++a) {
    for (std::uint32_t b = one_set ? a : 0; b < second.size(); ++b) {
      for (const Translation<D>& move : moves)
        if (!(one_set && a == b && !move.forward()) &&
            overlap_when_moved(first[a], second[b], move.offset, options))
          all.push_back({a, b, move.shift});
    }
  }
  return all;
}

TYPED_TEST(Periodic, EveryMethodEqualsATripleLoop) {
  constexpr std::size_t D = TypeParam::dimensions;
  constexpr std::size_t count = 8;  // they lie within about 3 of the origin
  Inputs<TypeParam> inputs(1);
  scenes::Random random(2);
  std::size_t met = 0;
  for (std::size_t round = 0; round < (D == 2 ? 32 : 8); ++round) {
    SCOPED_TRACE(round);
    const double side = std::array{2.0, 8.0, 3.0, D == 2 ? 0.5 : 1.5}[round % 4];
    const PeriodicCell<D> cell = random_cell<D>(side, random);
    const auto moves = translations(cell, static_cast<std::int32_t>((D == 2 ? 9 : 6) / side) + 1);
    const Kind kind = round / 4 % 2 == 0 ? Kind::scattered : Kind::lattice;
    const auto boxes = inputs.boxes(count, kind);
    const auto spheres = inputs.spheres(count, kind);
    const Options options{.method = all_methods[round % all_methods.size()],
                          .touching = round % 3 != 1,
                          .margin = round % 5 == 2 ? 0.1 : 0,
                          .sorted = true};
    const auto check = [&](auto found, const auto& first, const auto& second, bool one_set) {
      const auto wanted = image_pairs_by_loop(first, second, one_set, moves, options);
      EXPECT_TRUE(std::ranges::equal(found, wanted)) << found.size() << " against " << wanted.size();
      met += wanted.size();
    };
    typename TypeParam::Finder finder(options);
    check(finder.find_periodic_pairs(boxes, cell), boxes, boxes, true);
    check(finder.find_periodic_pairs(spheres, cell), spheres, spheres, true);
    check(finder.find_periodic_pairs(boxes, spheres, cell), boxes, spheres, false);
    check(finder.find_periodic_pairs(spheres, boxes, cell), spheres, boxes, false);
  }
  EXPECT_GT(met, 1000U);
}

TEST(PeriodicPairs, ManyShapesInALargeCell) {
  Inputs<Space<2, float>> inputs(3);
  for (const Kind kind : {Kind::scattered, Kind::lattice}) {
    const auto boxes = inputs.boxes(400, kind);
    const PeriodicCell<2> cell = cubic_cell<2>(kind == Kind::lattice ? 40 : 20);
    const auto wanted = image_pairs_by_loop(boxes, boxes, true, translations(cell, 1), {});
    for_each_method({.sorted = true}, [&](Options options) {
      EXPECT_TRUE(find_periodic_pairs(boxes, cell, options) == wanted);
    });
  }
}

/// Most of these lie well inside the cell, which a kernel decides in the shapes' own precision.
TYPED_TEST(Periodic, EveryInstructionSetFindsTheShapesAtTheFaces) {
  constexpr std::size_t D = TypeParam::dimensions;
  using T = typename TypeParam::Scalar;
  scenes::Random random(5);
  for (const double skew : {0.0, 3.0}) {
    PeriodicCell<D> cell = cubic_cell<D>(8);
    cell.vectors[1][0] = skew;
    const double first_cell = skew == 0 ? 0 : 1000;
    typename TypeParam::Boxes boxes(D == 2 ? 100 : 150);
    for (auto& box : boxes) {
      for (std::size_t k = 0; k < D; ++k) {
        const double place = first_cell + static_cast<double>(random.below(16)) / 16;
        for (std::size_t d = 0; d < D; ++d) box.min[d] += static_cast<T>(place * cell.vectors[k][d]);
      }
      for (std::size_t d = 0; d < D; ++d) box.max[d] = box.min[d] + static_cast<T>(1 + random.below(3)) / 2;
    }
    const auto wanted = image_pairs_by_loop(boxes, boxes, true, translations(cell, 1), {});
    EXPECT_GT(std::ranges::count_if(wanted, [](const ImagePair<D>& pair) { return pair.shift[0] != 0; }), 5);
    const auto in_order = find_periodic_pairs(boxes, cell);
    on_every_simd_target([&] {
      EXPECT_TRUE(find_periodic_pairs(boxes, cell, {.sorted = true}) == wanted);
      EXPECT_TRUE(find_periodic_pairs(boxes, cell) == in_order);
    });
  }
}

TEST(PeriodicPairs, ReachBeyondHalfTheCell) {
  std::vector<Sphere<2>> sites;
  for (const float x : {0.F, 1.F, 2.F, 3.F})
    for (const float y : {0.F, 1.F, 2.F, 3.F}) sites.push_back({{x, y}, 1.0625F});
  const auto found = find_periodic_pairs(sites, cubic_cell<2>(4));
  std::set<Pair> distinct;
  for (const ImagePair<2>& pair : found) distinct.insert({pair.a, pair.b});
  EXPECT_EQ(found.size(), 96U);
  EXPECT_EQ(distinct.size(), 80U);
}

TEST(PeriodicPairs, AShapeMeetsItself) {
  const std::vector<ImagePair<3>> wanted = {{0, 0, {0, 0, 1}}, {0, 0, {0, 1, 0}}, {0, 0, {1, 0, 0}}};
  const std::vector<Sphere<3>> one = {{{0, 0, 0}, 0.625}};
  EXPECT_TRUE(find_periodic_pairs(one, cubic_cell<3>(1), {.sorted = true}) == wanted);
}

TEST(PeriodicPairs, UnwrappedPositions) {
  const std::vector<Sphere<2>> spheres = {{{0.25, 1}, 0.25}, {{31.75, 1}, 0.25}, {{-15.25, 1}, 0.25}};
  const std::vector<ImagePair<2>> wanted = {{0, 1, {-4, 0}}, {0, 2, {2, 0}}};
  EXPECT_TRUE(find_periodic_pairs(spheres, cubic_cell<2>(8), {.sorted = true}) == wanted);
}

TEST(PeriodicPairs, AnOpenAxis) {
  const PeriodicCell<2> cell{{{{8, 0}, {0, 0}}}, {true, false}};
  const std::vector<Sphere<2>> spheres = {
      {{0.25, 0.25}, 0.3125}, {{7.75, 0.25}, 0.3125}, {{0.25, 7.75}, 0.3125}, {{0.25, 8.25}, 0.3125}};
  const std::vector<ImagePair<2>> wanted = {{0, 1, {-1, 0}}, {2, 3, {0, 0}}};
  EXPECT_TRUE(find_periodic_pairs(spheres, cell, {.sorted = true}) == wanted);

  constexpr float wall_end = std::numeric_limits<float>::infinity();
  const std::vector<Box<2>> walls = {{{7.5, -wall_end}, {8.5, wall_end}}, {{0, 1e30F}, {1, 1e30F}}};
  EXPECT_TRUE(find_periodic_pairs(walls, cell) == (std::vector<ImagePair<2>>{{0, 1, {1, 0}}}));
}

TEST(PeriodicPairs, APerfectCrystal) {
  for (const double nudge : {0.0, -1e-17, 0.5, 4.0, 4e9}) {
    std::vector<Sphere<3, double>> sites;
    sites.reserve(64);
    for (int i = 0; i < 64; ++i)
      sites.push_back({{(i & 3) + nudge, (i >> 2 & 3) + nudge, (i >> 4) + nudge}, 0.501});
    EXPECT_EQ(find_periodic_pairs(sites, cubic_cell<3>(4)).size(), 192U) << nudge;
  }
}

TEST(PeriodicPairs, AGreatSkewAndAReachOfManyCellsAreOrdinary) {
  const std::vector<Box<2, double>> square = {{{0, 0}, {1, 1}}};
  const PeriodicCell<2> skewed{{{{1, 0}, {1e6, 1}}}, {true, true}};
  const std::vector<ImagePair<2>> wanted = {
      {0, 0, {1, 0}}, {0, 0, {999'999, -1}}, {0, 0, {1'000'000, -1}}, {0, 0, {1'000'001, -1}}};
  EXPECT_TRUE(find_periodic_pairs(square, skewed, {.sorted = true}) == wanted);

  PairFinder<2, double> finder;
  EXPECT_EQ(finder.find_periodic_pairs(square, cubic_cell<2>(1.0 / 64)).size(), (129U * 129 - 1) / 2);
  EXPECT_LT(finder.stats().tests, 2U * 129 * 129);
}

TEST(PeriodicPairs, HaveOneOrderOnAnyThreads) {
  const auto spheres = Inputs<Space<2, float>>(4).spheres(20'000);
  ThreadExecutor executor(3);
  EXPECT_TRUE(find_periodic_pairs(spheres, cubic_cell<2>(130)) ==
              find_periodic_pairs(spheres, cubic_cell<2>(130), {.executor = &executor}));
  EXPECT_GT(executor.runs(), 0U);
}

TEST(PeriodicPairs, AreStreamedInTheirOrderUntilTheSinkStops) {
  const auto spheres = Inputs<Space<2, float>>(6).spheres(2000);
  const std::span some = std::span(spheres).first(60);
  // In these cells most shapes are at home, most are not, and each has many images.
  const auto check = [&](const PeriodicCell<2>& cell, bool sorted, const auto&... sets) {
    PairFinder<2> finder({.sorted = sorted});
    std::vector<ImagePair<2>> streamed;
    finder.stream_periodic_pairs(sets..., cell, [&](std::span<const ImagePair<2>> pairs) {
      streamed.insert(streamed.end(), pairs.begin(), pairs.end());
    });
    EXPECT_EQ(finder.stats().pairs, streamed.size());
    std::size_t calls = 0;
    finder.stream_periodic_pairs(sets..., cell, [&](std::span<const ImagePair<2>>) { return ++calls == 0; });
    EXPECT_EQ(calls, 1U);
    EXPECT_TRUE(std::ranges::equal(finder.find_periodic_pairs(sets..., cell), streamed));
  };
  for (const bool sorted : {false, true}) {
    check(cubic_cell<2>(100), sorted, spheres);
    check(cubic_cell<2>(20), sorted, spheres, some);
    check(cubic_cell<2>(0.5), sorted, some);
  }

  PairFinder<2> finder;
  const auto replace = [&](std::span<const ImagePair<2>>) { finder = PairFinder<2>(); };
  EXPECT_THROW(finder.stream_periodic_pairs(spheres, cubic_cell<2>(100), replace), Error);
}

TEST(PeriodicPairs, NameBadInputAndThenAllocateNothing) {
  std::vector<Box<2>> boxes(5, {{0, 0}, {1, 1}});
  PairFinder<2> finder({.sorted = true});
  const auto refuses = [&](const PeriodicCell<2>& cell, const char* words) {
    const std::string message = refusal_of([&] { finder.find_periodic_pairs(boxes, cell); });
    EXPECT_NE(message.find(words), std::string::npos) << message;
  };
  refuses({{{{1, 2}, {2, 4}}}, {true, true}}, "the cell is flat");
  refuses({{{{0.1, 0.3}, {0.7, 2.1}}}, {true, true}}, "the cell is flat");
  refuses({{{{1, 0}, {0, 0}}}, {true, true}}, "the cell is flat");
  refuses({{{{1, 0}, {0, std::nan("")}}}, {true, true}}, "cell vector 1: y is NaN");
  refuses({{{{8, 0}, {0, 8}}}, {}}, "vectors but no periodic axis");
  refuses(cubic_cell<2>(1e-4), "more than 16777216 periodic images");
  boxes[3] = {{1e20F, 0}, {1e20F, 1}};
  refuses(cubic_cell<2>(4), "box 3: it reaches so many cells");
  boxes[3].max[0] = std::numeric_limits<float>::infinity();
  refuses(cubic_cell<2>(4), "box 3: it is infinite in a periodic direction");

  boxes.resize(3);
  EXPECT_TRUE(finder.find_periodic_pairs(std::vector<Box<2>>(), cubic_cell<2>(4)).empty());
  EXPECT_EQ(finder.find_periodic_pairs(boxes, cubic_cell<2>(4)).size(), 3U);
  EXPECT_EQ(allocations_in([&] { finder.find_periodic_pairs(boxes, cubic_cell<2>(4)); }), 0U);
}

}  // namespace
}  // namespace abut::testing
