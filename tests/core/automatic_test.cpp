// `automatic` on inputs large and uneven enough to reach its recursion, its fallbacks and its threads.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include <abut/abut.hpp>

#include "scenes/awkward.hpp"
#include "scenes/random.hpp"
#include "scenes/scenes.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"
#include "support/reference.hpp"

namespace abut {
namespace {

using Pairs = std::vector<Pair>;

/// Heaps of boxes, each with a place, a spread, a shape and a grain of its own, some inside others.
template <std::size_t D, class T>
std::vector<Box<D, T>> heaps(std::size_t n, scenes::Random& random) {
  const double octaves = random.unit() * (sizeof(T) == 4 ? 20 : 45);
  std::vector<Box<D, T>> boxes;
  std::array<double, D> place{};
  while (boxes.size() < n) {
    const std::size_t count = std::min(n - boxes.size(), 1 + random.below(n / (1 + random.below(8))));
    const double scale = std::exp2(random.unit() * octaves), grain = random.below(3) == 0 ? scale / 64 : 0;
    const auto snap = [&](double x) { return static_cast<T>(grain > 0 ? std::round(x / grain) * grain : x); };
    std::array<double, D> spread{}, size{};
    for (std::size_t d = 0; d < D; ++d) {
      if (random.below(2) == 0) place[d] += (random.unit() - 0.5) * std::exp2(random.unit() * octaves);
      spread[d] = random.below(6) == 0 ? 0 : scale;
      size[d] = random.below(5) == 0 ? scale : scale * random.unit() * 20 / static_cast<double>(count + 1000);
    }
    for (std::size_t i = 0; i < count; ++i) {
      Box<D, T>& box = boxes.emplace_back();
      for (std::size_t d = 0; d < D; ++d) {
        const double from = place[d] + spread[d] * random.unit();
        box.min[d] = snap(from);
        box.max[d] = random.below(1000) == 0 ? std::numeric_limits<T>::infinity()
                                             : snap(from + size[d] * random.unit());
      }
    }
  }
  return boxes;
}

/// A digest of some pairs that is the same in any order, since there can be millions to sort.
std::uint64_t digest(const Pairs& pairs) {
  std::uint64_t sum = pairs.size();
  for (const Pair pair : pairs) sum += std::hash<Pair>()(pair) * (std::hash<Pair>()({pair.b, pair.a}) | 1);
  return sum;
}

template <std::size_t D, class T>
void check_heaps(std::uint64_t seed) {
  SCOPED_TRACE(seed);
  scenes::Random random(seed);
  auto first = heaps<D, T>(300 + random.below(1500), random);
  EXPECT_EQ(digest(find_pairs(first)), digest(reference::pairs(first)));

  std::vector<Box<D, T>> second;
  std::erase_if(first,
                [&](const Box<D, T>& box) { return random.below(3) == 0 && (second.push_back(box), true); });
  EXPECT_EQ(digest(find_pairs(first, second)), digest(reference::pairs(first, second)));
}

TEST(Automatic, IsExactOnHeapsAtManyScales) {
  for (std::uint64_t seed = 0; seed < 60; seed += 4) {
    check_heaps<2, float>(seed);
    check_heaps<3, float>(seed + 1);
    check_heaps<2, double>(seed + 2);
    check_heaps<3, double>(seed + 3);
  }
}

template <std::size_t D>
std::vector<std::pair<std::string_view, std::vector<Box<D>>>> layouts(std::size_t n) {
  std::vector<std::pair<std::string_view, std::vector<Box<D>>>> all;
  all.reserve(scenes::awkward_names.size() + 3);
  for (const std::string_view name : scenes::awkward_names)
    all.emplace_back(name, scenes::make_awkward<D>(name, n));
  for (const std::string_view name : {"mixed", "clusters", "slivers"})
    all.emplace_back(name, scenes::make<D>(name, n).boxes);
  return all;
}

/// A double loop is too slow here, so the witness is a method that shares no search code with `automatic`.
template <std::size_t D>
void check_large_layouts() {
  testing::ThreadExecutor three(3);
  for (const auto& [name, boxes] : layouts<D>(14'000)) {
    SCOPED_TRACE(name);
    const Pairs pairs = find_pairs(boxes);
    EXPECT_EQ(digest(pairs), digest(find_pairs(boxes, {.method = Method::kd_tree})));
    EXPECT_TRUE(find_pairs(boxes, {.executor = &three}) == pairs);
    EXPECT_TRUE(find_pairs(boxes, {.threads = 2}) == pairs);

    const auto first = std::span(boxes).first(5000), second = std::span(boxes).subspan(5000);
    EXPECT_EQ(digest(find_pairs(first, second, {.executor = &three})),
              digest(find_pairs(first, second, {.method = Method::kd_tree})));
  }
  EXPECT_GT(three.runs(), 0);
}

TEST(Automatic, IsExactAndKeepsItsOrderOnThreadsIn2d) { check_large_layouts<2>(); }
TEST(Automatic, IsExactAndKeepsItsOrderOnThreadsIn3d) { check_large_layouts<3>(); }

TEST(Automatic, KeepsItsOrderOnEveryInstructionSet) {
  for (const auto& layout : layouts<3>(6000)) {
    SCOPED_TRACE(layout.first);
    const Pairs pairs = find_pairs(layout.second);
    testing::on_every_simd_target([&] { EXPECT_TRUE(find_pairs(layout.second) == pairs); });
  }
}

template <std::size_t D>
void expect_few_tests() {
  PairFinder<D> finder;
  for (const auto& [name, boxes] : layouts<D>(40'000)) {
    const std::uint64_t pairs = finder.count(boxes);
    EXPECT_LT(finder.stats().tests, 50 * (boxes.size() + pairs)) << name << " in " << D << "D";
  }
}

TEST(Automatic, MakesFewTestsOnEveryLayout) {
  expect_few_tests<2>();
  expect_few_tests<3>();
}

TEST(Automatic, TellsApartDoublesThatFloatsCannot) {
  std::vector<Box<2, double>> boxes;
  for (const Box<2>& box : scenes::make<2>("uniform", 20'000).boxes) {
    const double far = boxes.size() % 2 == 0 ? 1e12 : -1e12;
    boxes.push_back({{far + box.min[0], far + box.min[1]}, {far + box.max[0], far + box.max[1]}});
  }
  PairFinder<2, double> finder;
  EXPECT_EQ(finder.count(boxes), find_pairs(boxes, {.method = Method::kd_tree}).size());
  EXPECT_LT(finder.stats().tests, 50 * boxes.size());
}

TEST(Automatic, StreamsOnThreadsInFindsOrderThoughATileOverflowsItsWorker) {
  auto boxes = scenes::make<2>("uniform", 20'000).boxes;
  boxes.insert(boxes.end(), 1200, Box<2>{{50, 50}, {51, 51}});
  testing::ThreadExecutor executor(3);
  Pairs streamed;
  PairFinder<2>({.executor = &executor}).stream(boxes, [&](std::span<const Pair> pairs) {
    streamed.insert(streamed.end(), pairs.begin(), pairs.end());
  });
  EXPECT_TRUE(streamed == find_pairs(boxes));
}

TEST(Automatic, NeedsUnder128BytesABox) {
  const auto boxes = scenes::make<3>("uniform", 100'000).boxes;
  EXPECT_LT(testing::peak_bytes_in([&] { PairFinder<3>().count(boxes); }), 128 * boxes.size());
}

}  // namespace
}  // namespace abut
