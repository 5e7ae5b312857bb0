#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <string>
#include <thread>
#include <vector>

#include <abut/abut.hpp>

#include "support/allocations.hpp"
#include "support/machine.hpp"
#include "tree/checks.hpp"
#include "world/helpers.hpp"

namespace abut::testing {
namespace {

template <class S>
class TreeAnswers : public ::testing::Test {
protected:
  static constexpr std::size_t D = S::dimensions;
  using T = S::Scalar;
  using TreeChecks = Checks<D, T, Tree<D, T>>;

  static void check(const Tree<D, T>& tree, const auto& shapes, Kind kind, bool touching) {
    ASSERT_EQ(tree.size(), shapes.size());
    typename TreeChecks::Seen seen;
    for (const auto& shape : shapes) seen.emplace_back(seen.size(), shape);
    TreeChecks(tree, seen, touching).check_all({shapes.size() > 1000 ? 5U : 10U, kind, shapes.size()});
  }

  /// Trees of boxes, of spheres and of points.
  static void check_each_shape(std::size_t size, Kind kind, bool touching) {
    SCOPED_TRACE(std::to_string(size) + " of kind " + std::to_string(static_cast<int>(kind)) +
                 (touching ? "" : ", not touching"));
    const Options options{.touching = touching};
    Inputs<S> inputs(size + 1000);
    auto boxes = inputs.boxes(size, kind);
    const auto spheres = inputs.spheres(size, kind);
    check(Tree<D, T>(boxes, options), boxes, kind, touching);
    check(Tree<D, T>(spheres, options), spheres, kind, touching);

    std::vector<std::array<T, D>> points(size);
    for (std::size_t i = 0; i < size; ++i) boxes[i].min = boxes[i].max = points[i] = spheres[i].center;
    check(Tree<D, T>(points, options), boxes, kind, touching);
  }
};
TYPED_TEST_SUITE(TreeAnswers, Spaces, SpaceNames);

TYPED_TEST(TreeAnswers, MatchPlainLoopsAtEverySizeOfNode) {
  for (const std::size_t size : {0, 1, 16, 17, 256, 4097})
    for (const Kind kind : {Kind::scattered, Kind::lattice})
      this->check_each_shape(size, kind, size % 2 == 1);
}

TYPED_TEST(TreeAnswers, MatchPlainLoopsOnEveryKindOfCoordinateAndSimdTarget) {
  on_every_simd_target([&] {
    for (const Kind kind : all_kinds) {
      this->check_each_shape(257, kind, true);
      this->check_each_shape(40, kind, false);
    }
  });
}

/// A short ray takes its leaves in no order, unless they prove to be too many.
TYPED_TEST(TreeAnswers, MatchPlainLoopsAmongManyBoxesOfEveryKind) {
  for (const Kind kind : all_kinds) {
    const auto boxes = Inputs<TypeParam>(7).boxes(4500, kind);
    this->check(Tree<TypeParam::dimensions, typename TypeParam::Scalar>(boxes), boxes, kind, true);
  }
}

TYPED_TEST(TreeAnswers, BreakTiesAmongCoincidentShapesByIndex) {
  for (const double side : {0.0, 2.0}) {
    const auto boxes = Inputs<TypeParam>::cubes(700, -side, side);
    this->check(Tree<TypeParam::dimensions, typename TypeParam::Scalar>(boxes), boxes, Kind::lattice, true);
  }
}

TYPED_TEST(TreeAnswers, InABatchAreThoseOfALoop) {
  using AnyTree = Tree<TypeParam::dimensions, typename TypeParam::Scalar>;
  using AnyQuestions = Questions<TypeParam::dimensions, typename TypeParam::Scalar>;
  Inputs<TypeParam> inputs(1);
  // Few questions, and so many that they go through the pair search.
  for (const auto& [size, count] : {std::pair(0, 300), {300, 0}, {300, 7}, {300, 300}}) {
    for (const bool touching : {true, false}) {
      const AnyQuestions questions(count, Kind::lattice, size);
      check_batches(AnyTree(inputs.boxes(size, Kind::lattice), {.touching = touching}), questions);
      check_batches(AnyTree(inputs.spheres(size, Kind::lattice), {.touching = touching}), questions);
    }
  }
  for (const Kind kind : all_kinds)
    check_batches(AnyTree(inputs.boxes(300, kind)), AnyQuestions(300, kind, 300));
}

using Inputs3 = Inputs<Space<3, float>>;

/// Everything that the tree visits, in the order that it does.
std::vector<std::uint32_t> visits_of(const Tree<3>& tree, const Questions<3, float>& questions) {
  std::vector<std::uint32_t> visits;
  const auto note = [&](std::uint32_t index) { visits.push_back(index); };
  for (std::size_t i = 0; i < questions.points.size(); ++i) {
    tree.query_each(questions.boxes[i], note);
    tree.query_each(questions.spheres[i], note);
    tree.query_each(questions.planes(i), note);
    for (const auto& hit : tree.raycast_all(questions.points[i], questions.deltas[i])) note(hit.index);
    std::array<Tree<3>::Neighbor, 5> neighbors;
    for (const auto& neighbor : tree.nearest(questions.points[i], neighbors)) note(neighbor.index);
  }
  return visits;
}

TEST(Tree, IsTheSameOnAnyThreadsAndSimdTarget) {
  const auto boxes = Inputs3(2).boxes(70'000, Kind::lattice);
  const Questions<3, float> questions(5, Kind::lattice, boxes.size());
  const auto expected = visits_of(Tree<3>(boxes), questions);
  on_every_simd_target([&] { EXPECT_TRUE(visits_of(Tree<3>(boxes), questions) == expected); });

  ThreadExecutor executor(3);
  const Tree<3> tree(boxes, {.executor = &executor});
  const std::size_t runs_to_build = executor.runs();
  EXPECT_GT(runs_to_build, 0U);
  EXPECT_TRUE(visits_of(tree, questions) == expected);
  EXPECT_EQ(executor.runs(), runs_to_build);
  check_batches(tree, Questions<3, float>(1100, Kind::lattice, 9000));  // so many that they are put in order
  EXPECT_GT(executor.runs(), runs_to_build);
}

TEST(Tree, AnswersSeveralThreadsAtOnce) {
  if (!has_threads) GTEST_SKIP();
  const Tree<3> tree(Inputs3(3).spheres(300), {.threads = 2});
  const Questions<3, float> questions(1100, Kind::scattered, tree.size());
  std::thread other([&] { check_batches(tree, questions); });
  check_batches(tree, questions);
  other.join();
}

TEST(Tree, AnswersTheSameWhereDenormalsAreFlushed) {
  const auto spheres = Inputs3(4).spheres(500, Kind::tiny);
  const Questions<3, float> questions(1, Kind::tiny, 1), more(40, Kind::tiny, spheres.size());
  const Tree<3> tree(spheres);
  const auto answers = [&](const Tree<3>& any) {
    std::vector<std::optional<Tree<3>::Hit>> hits(more.points.size());
    std::vector<Tree<3>::Neighbor> neighbors(more.points.size() * 4);
    any.raycast_many(more.points, more.deltas, hits);
    any.nearest_many(more.points, 4, neighbors);
    return std::tuple(any.query_many(more.boxes), hits, neighbors, visits_of(any, questions));
  };
  auto flushed = answers({});
  with_flush_to_zero([&] { flushed = answers(Tree<3>(spheres)); });
  EXPECT_TRUE(flushed == answers(tree));
}

TEST(Tree, AQueryDoesNotAllocate) {
  const Tree<3> tree(Inputs3(5).boxes(5000));
  const Questions<3, float> questions(20, Kind::scattered, tree.size());
  const auto planes = questions.planes(2);
  std::size_t found = 0;
  EXPECT_EQ(allocations_in([&] { found = ask_without_lists<3, float>(tree, questions, planes); }), 0U);
  EXPECT_GT(found, 0U);
}

/// A long ray first tries a stretch that suits the density of the tree. Here the hit is at every distance
/// from well within that stretch to far beyond it, on two walls that tie.
TEST(Tree, ALongRayFindsItsHitAtTheEndOfACorridor) {
  std::vector<Box<2>> boxes{{{64, -1}, {65, 0}}, {{64, 0}, {70, 1}}};
  for (int x = 0; x < 64; ++x)
    for (int y = -40; y < 40; ++y) {
      const std::array corner{static_cast<float>(x), static_cast<float>(y) + 0.25F};
      boxes.push_back({corner, {corner[0] + 0.5F, corner[1] + 0.5F}});
    }
  const Tree<2> tree(boxes);
  for (int sixteenths = 1; sixteenths <= 1024; ++sixteenths) {
    const float distance = static_cast<float>(sixteenths) / 16;
    ASSERT_TRUE(tree.raycast({64 - distance, 0}, {128, 0}) == (Tree<2>::Hit{0, distance / 128, {-1, 0}, 0}))
        << distance;
    ASSERT_FALSE(tree.raycast({64 - distance, 0}, {-128, 0})) << distance;
  }
}

TEST(Tree, HoldsAtMost64BytesABoxAndSaysHowMany) {
  for (const std::size_t size : {200, 257, 600, 1500, 4097}) {
    for (const Kind kind : all_kinds) {
      const auto boxes = Inputs3(6).boxes(size, kind);
      const std::size_t before = live_bytes();
      const Tree<3> tree(boxes);
      const std::size_t held = live_bytes() - before;
      EXPECT_LE(held, 64 * size) << size << " of kind " << static_cast<int>(kind);
      EXPECT_NEAR(static_cast<double>(tree.bytes()), static_cast<double>(held), 256);
    }
  }
}

TEST(Tree, OutlivesItsShapesAndItsOriginal) {
  Tree<2> copy;
  EXPECT_TRUE(copy.empty());
  {
    const Tree<2> original(std::vector<Sphere<2>>{{{0, 0}, 1}, {{4, 0}, 1}});
    EXPECT_EQ(allocations_in([&] { copy = original; }), 0U);
  }
  EXPECT_TRUE(copy.raycast({9, 0}, {-8, 0}) == (Tree<2>::Hit{1, 0.5, {1, 0}, 0}));
}

TEST(Tree, LeaksNothingWhenMemoryRunsOut) {
  const auto spheres = Inputs3(7).spheres(600);
  const std::size_t before = live_bytes();
  std::size_t nth = 0;
  while (fails_at_allocation(nth, [&] { EXPECT_EQ(Tree<3>(spheres).size(), spheres.size()); })) ++nth;
  EXPECT_GT(nth, 0U);
  EXPECT_EQ(live_bytes(), before);
}

TEST(Tree, ACancellerAbandonsABatch) {
  struct Always final : Canceller {
    void throw_if_cancelled() override { throw std::domain_error("cancelled"); }
  } always;
  const std::vector boxes(3000, Box<2>{{0, 0}, {1, 1}});
  const Tree<2> tree(boxes, {.canceller = &always});
  const std::vector<Tree<2>::Vec> points(10);
  std::vector<Tree<2>::Neighbor> neighbors(points.size());
  EXPECT_THROW(tree.nearest_many(points, 1, neighbors), std::domain_error);
  EXPECT_THROW(std::ignore = tree.query_many(std::span(boxes).first(10)), std::domain_error);
  EXPECT_THROW(std::ignore = tree.query_many(boxes), std::domain_error) << "through the pair search";
  EXPECT_TRUE(tree.raycast_any({-1, -1}, {2, 2})) << "a single query does not ask";
}

TEST(Tree, NamesBadInputAndWritesNoAnswer) {
  using enum Error::Cause;
  using Vecs = std::vector<Tree<2>::Vec>;
  const std::vector<Box<2>> good{square(0, 1), square(2, 3)}, bad{square(0, 1), {{0, nan}, {1, 1}}};
  const std::vector<Sphere<2>> bad_spheres{{{0, 0}, 1}, {{0, 0}, -1}};
  const Vecs two{{-1, 0}, {4, 0}}, endless{{0, 0}, {0, inf}};
  EXPECT_EQ(expect_error(not_a_number, "box 1: min.y is NaN", [&] { return Tree<2>(bad); }), 1U);
  expect_error(negative_radius, "sphere 1: radius (-1) is negative", [&] { return Tree<2>(bad_spheres); });
  expect_error(out_of_range, "point 1: y (inf) must be finite", [&] { return Tree<2>(endless); });
  expect_error(bad_option, "cell_size must be left at its default: a Tree chooses its own structures",
               [&] { return Tree<2>(good, {.cell_size = 1}); });

  for (const Tree<2>& tree : {Tree<2>(good), Tree<2>()}) {
    std::vector<std::optional<Tree<2>::Hit>> hits(2);
    std::vector<Tree<2>::Neighbor> neighbors(2, {7, 7});
    const std::vector<Plane<2>> planes{{{1, 0}, inf}, {{1, 0}, nan}};
    expect_error(not_a_number, "plane 1: offset is NaN",
                 [&] { tree.query_each(planes, [](std::uint32_t) {}); });
    expect_error(not_a_number, "delta: x is NaN", [&] { return tree.raycast_any({0, 0}, {nan, 0}); });
    expect_error(out_of_range, "origin: y (inf) must be finite",
                 [&] { return tree.raycast({0, inf}, {1, 0}); });
    expect_error(bad_argument, "max_distance is negative", [&] { tree.nearest({0, 0}, neighbors, -1); });
    expect_error(not_a_number, "box 1: min.y is NaN", [&] { return tree.query_many(bad); });
    expect_error(not_a_number, "box 1: min.y is NaN", [&] { tree.cast_many(bad, two, hits); });
    expect_error(out_of_range, "delta 1: y (inf) must be finite",
                 [&] { tree.raycast_many(two, endless, hits); });
    expect_error(out_of_range, "point 1: y (inf) must be finite",
                 [&] { tree.nearest_many(endless, 1, neighbors); });
    EXPECT_THROW(tree.raycast_many(two, Vecs(3), hits), Error);
    EXPECT_THROW(tree.raycast_many(Vecs(3), Vecs(3), hits), Error);
    EXPECT_THROW(tree.nearest_many(two, 2, neighbors), Error);
    EXPECT_TRUE(!hits[0] && neighbors[0].index == 7);
  }
}

}  // namespace
}  // namespace abut::testing
