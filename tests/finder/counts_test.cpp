// What each method costs, in counts that are the same on every machine.
#include <algorithm>
#include <cstdint>
#include <limits>

#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "scenes/awkward.hpp"
#include "scenes/scenes.hpp"
#include "support/allocations.hpp"

namespace abut::testing {
namespace {

using Plane = Inputs<Space<2, float>>;
using Boxes = Plane::Boxes;

constexpr std::array grids = {Method::spatial_hash, Method::neighbor_grid};
constexpr std::array trees = {Method::quadtree, Method::kd_tree, Method::bvh};
constexpr std::array grids_and_trees = {grids[0], grids[1], trees[0], trees[1], trees[2]};
constexpr float endless = std::numeric_limits<float>::infinity();

template <std::size_t D, class T, class... Second>
Stats stats_of(const Options& options, const std::vector<Box<D, T>>& first, const Second&... second) {
  PairFinder<D, T> finder(options);
  finder.count(first, second...);
  return finder.stats();
}

/// Checks that the search takes a bounded number of tests for each box and pair.
template <class... Sets>
void expect_linear(const Options& options, const Sets&... sets) {
  const Stats stats = stats_of(options, sets...);
  EXPECT_LE(stats.tests, 100 * (sets.size() + ...) + 10 * stats.pairs) << name(options.method);
}

TEST(Counts, BruteForceTestsEveryPair) {
  Plane inputs(1);
  const Options options{.method = Method::brute_force};
  for (const std::size_t n : {0, 1, 2, 17, 1000}) {
    EXPECT_EQ(stats_of(options, inputs.boxes(n)).tests, n * (n - 1) / 2);
    EXPECT_EQ(stats_of(options, inputs.boxes(n), inputs.boxes(33)).tests, n * 33);
  }
}

template <std::size_t D>
void expect_tests_grow_with_the_boxes(std::string_view scene) {
  const auto few = scenes::make<D>(scene, 2000).boxes, many = scenes::make<D>(scene, 20000).boxes;
  for (const Method method : grids_and_trees) {
    // More boxes of mixed sizes include larger ones, and each new level of a neighbour grid adds tests.
    const std::uint64_t most = method == Method::neighbor_grid && scene == "mixed" ? 17 : 15;
    EXPECT_LE(stats_of({.method = method}, many).tests, most * stats_of({.method = method}, few).tests)
        << name(method) << " on " << scene << " in " << D << "D";
  }
}

TEST(Counts, TenTimesTheBoxesCostGridsAndTreesAtMostAboutFifteenTimesTheTests) {
  for (const std::string_view scene : {"uniform", "mixed"}) {
    expect_tests_grow_with_the_boxes<2>(scene);
    expect_tests_grow_with_the_boxes<3>(scene);
  }
}

TEST(Counts, GiantInfiniteAndDistantBoxesSpoilNoGridOrTree) {
  for (const std::string_view layout : {"outlier", "ground", "world_box", "points", "row_x", "diagonal"}) {
    SCOPED_TRACE(layout);
    const auto boxes = scenes::make_awkward<3>(layout, 4000);
    for (const Method method : grids_and_trees) expect_linear({.method = method}, boxes);
  }
}

TEST(Counts, BoxesThatStraddleTheSplitsSpoilNoTree) {
  for (const std::string_view layout : {"cross", "planks", "frames", "sheets", "fractal", "two_sizes"}) {
    SCOPED_TRACE(layout);
    const auto flat = scenes::make_awkward<2>(layout, 4000);
    const auto solid = scenes::make_awkward<3>(layout, 4000);
    for (const Method method : trees) {
      expect_linear({.method = method}, flat);
      expect_linear({.method = method}, solid);
    }
  }
}

TEST(Counts, ThousandsOfInfiniteStripsSpoilNeitherTheSpatialHashNorATree) {
  Boxes boxes = Plane(1).boxes(3000);
  for (int y = 100; y < 2100; ++y)
    boxes.push_back({{-endless, static_cast<float>(y)}, {endless, static_cast<float>(y)}});
  expect_linear({.method = Method::spatial_hash}, boxes);
  for (const Method method : trees) expect_linear({.method = method}, boxes);
}

TEST(Counts, TwoSetsAreNotTestedWithinThemselves) {
  const Boxes first = Plane::cubes(3000, 0, 1), second = Plane::cubes(3000, 50, 51);
  for_each_method({}, [&](Options options) {
    if (options.method != Method::brute_force) expect_linear(options, first, second);
  });
}

TEST(Counts, AGridUsesTheCellSizeThatItIsGiven) {
  const Boxes boxes = Plane::cubes(10, 0.5, 2.5);
  const Stats hash = stats_of({.method = Method::spatial_hash, .cell_size = 1}, boxes);
  EXPECT_EQ(hash.cell_size, 1);
  EXPECT_EQ(hash.entries, 90U);
  EXPECT_EQ(hash.tests, 45U);  // once each, though they share nine cells
  const Stats neighbors = stats_of({.method = Method::neighbor_grid, .cell_size = 1}, boxes);
  EXPECT_EQ(neighbors.cell_size, 1);
  EXPECT_EQ(neighbors.entries, 10U);
}

TEST(Counts, AGridChoosesCellsOfAboutATypicalBox) {
  Boxes boxes = Plane(1).boxes(1000);
  boxes[0] = Plane::cubes(1, -1e9, 1e9)[0];
  for (const Method method : grids) {
    const double cell_size = stats_of({.method = method}, boxes).cell_size;
    EXPECT_TRUE(1 < cell_size && cell_size < 4) << name(method) << " chose " << cell_size;
  }
}

TEST(Counts, ATinyCellSizeCostsBoundedMemoryAndTests) {
  const Boxes boxes = Plane(1).boxes(3000);
  const auto points = scenes::make_awkward<2>("points", 3000);
  for (const Method method : grids) {
    const Options options{.method = method, .cell_size = 1e-300};
    EXPECT_LT(peak_bytes_in([&] { expect_linear(options, boxes); }), 64U << 20);
    expect_linear(options, points);
  }
}

TEST(Counts, AGridsCellsAreTheOccupiedOnes) {
  const Boxes boxes{{{-0.5, 0.25}, {0.5, 0.75}}, {{0.25, 0.25}, {0.75, 0.75}}};
  for (const Method method : grids) {
    PairFinder<2> finder({.method = method, .cell_size = 1});
    finder.count(boxes);
    Boxes cells;
    for (const Cell<2>& cell : finder.cells()) cells.push_back(cell.box);
    std::ranges::sort(cells, {}, &Box<2>::min);
    EXPECT_TRUE((cells == Boxes{{{-1, 0}, {0, 1}}, {{0, 0}, {1, 1}}})) << name(method);
  }
}

TEST(Counts, ATreesCellsNestUnderOneRoot) {
  const Boxes boxes = Plane(1).boxes(500);
  const auto holds = [](const Box<2>& outer, const Box<2>& inner) {
    return outer.min[0] <= inner.min[0] && outer.min[1] <= inner.min[1] && inner.max[0] <= outer.max[0] &&
           inner.max[1] <= outer.max[1];
  };
  for (const Method method : trees) {
    SCOPED_TRACE(name(method));
    PairFinder<2> finder({.method = method});
    finder.count(boxes);
    const std::vector<Cell<2>> cells = finder.cells();
    EXPECT_GT(cells.size(), boxes.size() / 16);
    EXPECT_EQ(std::ranges::count(cells, 0, &Cell<2>::depth), 1);
    for (const Cell<2>& cell : cells) {
      const auto is_parent = [&](const Cell<2>& other) {
        return other.depth == cell.depth - 1 && holds(other.box, cell.box);
      };
      EXPECT_TRUE(cell.depth == 0 || std::ranges::any_of(cells, is_parent));
    }
  }
}

TEST(Counts, AStillSceneCostsSweepAndPruneNoSwaps) {
  for (const Kind kind : {Kind::scattered, Kind::lattice}) {
    const Boxes boxes = Plane(1).boxes(1000, kind);
    PairFinder<2> finder({.method = Method::sweep_and_prune});
    for (int frame = 0; frame < 3; ++frame) {
      finder.count(boxes);
      EXPECT_EQ(finder.stats().swaps, 0U);
    }
    EXPECT_EQ(finder.stats().tests, finder.stats().pairs);
  }
}

TEST(Counts, SweepAndPruneSwapsTheEndpointsThatPassEachOther) {
  Boxes boxes{{{0, 0}, {1, 3}}, {{2, 1}, {4, 2}}};
  PairFinder<2> finder({.method = Method::sweep_and_prune});
  EXPECT_EQ(finder.count(boxes), 0U);
  boxes[0].max[0] = 3;
  EXPECT_EQ(finder.count(boxes), 1U);
  EXPECT_EQ(finder.stats().swaps, 1U);
  boxes[0].min[0] = 5, boxes[0].max[0] = 6;
  EXPECT_EQ(finder.count(boxes), 0U);
  EXPECT_EQ(finder.stats().swaps, 3U);
}

TEST(Counts, SlowMotionCostsSweepAndPruneLessThanASweep) {
  Plane inputs(1);
  Boxes boxes = inputs.boxes(2000);
  PairFinder<2> finder({.method = Method::sweep_and_prune});
  finder.count(boxes);
  const Stats first = finder.stats();
  inputs.move(boxes, 0.01);
  finder.count(boxes);
  EXPECT_GT(finder.stats().swaps, 0U);
  EXPECT_LT(finder.stats().swaps + finder.stats().tests, first.tests / 4);
}

TEST(Counts, AFrameInWhichEverythingJumpsCostsNoMoreThanAFreshStart) {
  constexpr std::size_t n = 4000;
  Plane inputs(1);
  const Boxes before = inputs.boxes(n), after = inputs.boxes(n);
  for_each_method({}, [&](Options options) {
    PairFinder<2> finder(options);
    finder.count(before);
    finder.count(after);
    EXPECT_EQ(finder.stats().tests, stats_of(options, after).tests);
    EXPECT_LT(finder.stats().swaps, 100 * n);
  });
}

TEST(Counts, TheBvhIsRefittedWhileThatStaysCheap) {
  scenes::Scene<2> scene = scenes::make<2>("uniform", 2000);
  const Options options{.method = Method::bvh};
  PairFinder<2> finder(options);
  int refits = 0;
  for (int frame = 0; frame < 60; ++frame, scene.step()) {
    finder.count(scene.boxes);
    const std::uint64_t if_rebuilt = stats_of(options, scene.boxes).tests;
    refits += finder.stats().tests != if_rebuilt;
    EXPECT_LT(finder.stats().tests, if_rebuilt * 3 / 2);
  }
  EXPECT_GT(refits, 30);
}

}  // namespace
}  // namespace abut::testing
