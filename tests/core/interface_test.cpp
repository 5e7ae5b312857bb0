// The forms that a call can take, and the scenes that every figure is stated on.
#include <gtest/gtest.h>

#include <array>
#include <list>
#include <set>
#include <span>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <abut/abut.hpp>

#include "scenes/scenes.hpp"
#include "support/reference.hpp"

namespace abut {
namespace {

using Pairs = std::vector<Pair>;

constexpr std::array<Box<2>, 3> three = {{{{0, 0}, {2, 2}}, {{5, 5}, {6, 6}}, {{1, 1}, {3, 3}}}};
constexpr Pair their_pair{0, 2};

TEST(Interface, TakesAnyContiguousRange) {
  const Box<2> plain[] = {three[0], three[1], three[2]};
  EXPECT_EQ(find_pairs(three), Pairs{their_pair});
  EXPECT_EQ(find_pairs(plain), Pairs{their_pair});
  EXPECT_EQ(find_pairs(std::span(three)), Pairs{their_pair});
  EXPECT_EQ(find_pairs(std::vector(three.begin(), three.end()), Options{.sorted = true}), Pairs{their_pair});
  EXPECT_EQ(find_pairs(three, std::array{Sphere<2>{{7, 6}, 1}}), (Pairs{{1, 0}}));
  EXPECT_EQ(find_pairs(std::span<const Sphere<3, double>>()), Pairs{});
}

TEST(Interface, ProjectsTheCallersObjects) {
  struct Unit {
    Box<2> box;
    [[nodiscard]] Sphere<2> reach() const { return {box.min, 3}; }
  };
  const std::list<Unit> units = {{three[0]}, {three[1]}, {three[2]}};
  EXPECT_EQ(find_pairs(units, &Unit::box), Pairs{their_pair});
  EXPECT_EQ(find_pairs(units, [](const Unit& unit) { return unit.box; }), Pairs{their_pair});
  EXPECT_EQ(find_pairs(units, &Unit::reach, {.sorted = true}), (Pairs{{0, 2}, {1, 2}}));

  PairFinder<2> finder;
  EXPECT_EQ(finder.find(units, &Unit::reach).size(), 2);
  EXPECT_EQ(finder.find(units, &Unit::box).size(), 1);
}

TEST(Interface, ASinkMayReturnNothingAndKeepState) {
  struct Counter {
    std::size_t pairs = 0;
    void operator()(std::span<const Pair> batch) { pairs += batch.size(); }
  } counter;
  PairFinder<2>().stream(three, counter);
  EXPECT_EQ(counter.pairs, 1);
}

TEST(Interface, ASinkThatSearchesWithItsOwnFinderIsRefused) {
  PairFinder<2> finder;
  EXPECT_THROW(finder.stream(three, [&](std::span<const Pair>) { finder.count(three); }), Error);
  EXPECT_EQ(finder.count(three), 1);
}

TEST(Interface, AFinderWorksAfterBeingCopiedOrMovedFrom) {
  PairFinder<2> finder({.margin = 1.5});
  ASSERT_EQ(finder.count(three), 3);
  PairFinder<2> copy = finder, moved = std::move(finder);
  EXPECT_EQ(moved.stats().pairs, 3);
  EXPECT_EQ(copy.count(three), 3);
  EXPECT_EQ(finder.count(three), 3);  // NOLINT(bugprone-use-after-move)
}

TEST(Interface, PairsAreOrderedAndHashable) {
  EXPECT_LT((Pair{1, 9}), (Pair{2, 3}));
  EXPECT_EQ((std::unordered_set<Pair>{{1, 2}, {2, 1}, {1, 2}}).size(), 2);
}

TEST(Interface, EveryMethodHasItsOwnName) {
  std::set<std::string_view> names;
  for (const Method method : all_methods) names.insert(name(method));
  EXPECT_EQ(names, (std::set<std::string_view>{"auto", "brute-force", "spatial-hash", "neighbor-grid",
                                               "sweep-and-prune", "quadtree", "kd-tree", "bvh"}));
}

template <std::size_t D>
std::uint64_t pairs_in(std::string_view scene, std::size_t n) {
  return PairFinder<D>().count(scenes::make<D>(scene, n).boxes);
}

// These counts were taken with other libraries.
TEST(Scenes, HaveTheirKnownPairCounts) {
  EXPECT_EQ(pairs_in<2>("game", 100), 85);
  EXPECT_EQ(pairs_in<2>("game", 1000), 9156);
  EXPECT_EQ(pairs_in<2>("balls", 5000), 15878);
  EXPECT_EQ(pairs_in<3>("sparse", 10'000), 11292);
  EXPECT_EQ(pairs_in<2>("uniform", 100'000), 199595);
  EXPECT_EQ(pairs_in<3>("level", 100'000), 195118);
  EXPECT_EQ(pairs_in<2>("mixed", 100'000), 413154);
  EXPECT_EQ(pairs_in<3>("mixed", 100'000), 277816);
  EXPECT_EQ(pairs_in<2>("clusters", 100'000), 244017);
  EXPECT_EQ(pairs_in<3>("clusters", 100'000), 524434);
  EXPECT_EQ(pairs_in<2>("pile", 100'000), 326966);
  EXPECT_EQ(pairs_in<3>("pile", 100'000), 950202);
  EXPECT_EQ(pairs_in<2>("slivers", 100'000), 223280);
  EXPECT_EQ(pairs_in<3>("slivers", 100'000), 1767461);
}

}  // namespace
}  // namespace abut
