// `automatic` on inputs large and uneven enough to reach its recursion, its fallbacks and its threads.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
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
  std::erase_if(first, [&](const Box<D, T>& box) {
    const bool moves = random.below(3) == 0;
    if (moves) second.push_back(box);
    return moves;
  });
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

/// Boxes in a unit cube, or spread over a larger one, that make few pairs with `touching = false`.
template <std::size_t D>
struct Layout {
  std::string_view kind;
  double spread, thin;
  std::size_t axis;

  /// The start and the length of box `i` on axis `d`. `along` is random for each box, `unit` for each side.
  [[nodiscard]] std::pair<double, double> side(std::size_t i, std::size_t d, double along,
                                               double unit) const {
    const double from = unit * spread;
    if (kind == "rods") return {from, d == (D == 2 ? axis : i % D) ? 1 : thin};
    if (kind == "plates") return {from, d == axis ? thin : 1};
    if (kind == "spot" || (kind == "sheet" && d == axis)) return {0, 0};
    if (kind == "sheet") return {from, 0.5};
    if (kind == "diagonal") return {along * spread, thin};
    if (kind == "frames" && d == i % D) return {i / D % 2 == 0 ? along : -along, thin};
    if (kind == "frames") return {-along, 2 * along};
    return {from, std::pow(thin, 1.0 / D)};
  }
};

/// A random mixture of layouts, each with a place, a scale and a share of its own, and few pairs within it.
template <std::size_t D, class T>
std::vector<Box<D, T>> mixture(std::size_t n, scenes::Random& random, std::string& description) {
  constexpr std::array kinds = {"cubes", "rods", "plates", "spot", "sheet", "diagonal", "frames"};
  const double octaves = random.unit() * (sizeof(T) == 4 ? 8 : 30);
  std::vector<Box<D, T>> boxes;
  while (boxes.size() < n) {
    const std::size_t count = std::min(n - boxes.size(), n / 50 + random.below(n / (1 + random.below(4))));
    const std::string_view kind = kinds[random.below(kinds.size())];
    const double scale = std::exp2(random.unit() * octaves);
    const double spread = random.below(4) == 0 ? std::exp2(random.unit() * octaves) : 1;
    const Layout<D> layout{kind, spread, 0.1 / static_cast<double>(count), random.below(D)};
    std::array<double, D> place{};
    for (double& x : place)
      x = random.below(2) == 0 ? 0 : (random.unit() - 0.5) * std::exp2(random.unit() * octaves);
    description += ' ' + std::to_string(count) + ' ' + std::string(kind);

    for (std::size_t i = 0; i < count; ++i) {
      Box<D, T>& box = boxes.emplace_back();
      const double along = random.unit();
      for (std::size_t d = 0; d < D; ++d) {
        const auto [from, size] = layout.side(i, d, along, random.unit());
        box.min[d] = static_cast<T>(place[d] + scale * from);
        box.max[d] = static_cast<T>(place[d] + scale * (from + size));
      }
    }
  }
  return boxes;
}

/// The tests made for each box and pair, with `touching = false`. 0 if the pairs are too many to wait for.
template <std::size_t D, class T, class... Sets>
std::uint64_t strict_work(const Sets&... sets) {
  const std::size_t boxes = (sets.size() + ...);
  PairFinder<D, T> finder({.touching = false});
  std::uint64_t pairs = 0;
  finder.stream(sets..., [&](std::span<const Pair> batch) { return (pairs += batch.size()) < 20 * boxes; });
  return finder.stats().tests / (boxes + pairs);
}

template <std::size_t D, class T>
void check_mixture(std::uint64_t seed) {
  scenes::Random random(seed);
  std::string description = "seed " + std::to_string(seed);
  const auto boxes = mixture<D, T>(40'000, random, description);
  EXPECT_LT((strict_work<D, T>(boxes)), 400U) << description;

  std::array<std::vector<Box<D, T>>, 2> sets;
  const std::size_t one_in = 2U << random.below(7);
  for (const Box<D, T>& box : boxes) sets[random.below(one_in) == 0].push_back(box);
  EXPECT_LT((strict_work<D, T>(sets[0], sets[1])), 400U) << description;

  const auto few = mixture<D, T>(1500, random, description);
  EXPECT_EQ(digest(find_pairs(few, {.touching = false})),
            digest(find_pairs(few, {.method = Method::brute_force, .touching = false})));
}

TEST(Automatic, MakesFewTestsOnMixturesOfLayouts) {
  for (std::uint64_t seed = 0; seed < 32; seed += 4) {
    check_mixture<2, float>(seed);
    check_mixture<3, float>(seed + 1);
    check_mixture<2, double>(seed + 2);
    check_mixture<3, double>(seed + 3);
  }
}

TEST(Automatic, MakesFewTestsOnRodsWithOutliers) {
  constexpr std::size_t n = 60'000;
  for (const double spread : {30.0, 1e4, 1e9}) {
    for (const std::size_t one_in : {4, 7, 10}) {
      scenes::Random random(one_in);
      std::vector<Box<3, double>> rods(n);
      for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t d = 0; d < 3; ++d) {
          rods[i].min[d] = random.unit() * (i < n / one_in ? spread : 1);
          rods[i].max[d] = rods[i].min[d] + (d == i % 3 ? 1 : 0.1 / n);
        }
      }
      PairFinder<3, double> finder;
      finder.count(rods);
      EXPECT_LT(finder.stats().tests, 50 * n) << "one in " << one_in << " within " << spread;
    }
  }
}

/// Unit boxes, of which every fifth is replaced by `odd`.
std::vector<Box<3>> scene_with(const Box<3>& odd, std::size_t n) {
  auto boxes = scenes::make<3>("uniform", n).boxes;
  for (std::size_t i = 0; i < n; i += 5) boxes[i] = odd;
  return boxes;
}

template <class... Sets>
void expect_strict_and_quick(const Sets&... sets) {
  PairFinder<3> finder({.touching = false});
  const auto pairs = finder.find(sets...);
  EXPECT_EQ(digest({pairs.begin(), pairs.end()}),
            digest(find_pairs(sets..., {.method = Method::brute_force, .touching = false})));
  EXPECT_LT(finder.stats().tests, 50 * (sets.size() + ...));
}

TEST(Automatic, NeverTestsFlatBoxesAgainstEachOtherUnlessTouchingCounts) {
  const Box<3> point{{5, 5, 5}, {5, 5, 5}}, segment{{5, 5, 5}, {6, 5, 5}}, sheet{{5, 5, 5}, {6, 5, 6}};
  for (const Box<3>& flat : {point, segment, sheet}) {
    auto boxes = scene_with(flat, 8000);
    boxes[1] = {{5.5, 4, 4}, {5.5, 6, 6}};  // flat on another axis, and so it may cross them
    expect_strict_and_quick(boxes);
    expect_strict_and_quick(std::span(boxes).first(3000), std::span(boxes).subspan(3000));
  }
  expect_strict_and_quick(std::vector(100, point), std::vector(10'000, point));

  const std::vector points(1000, point);
  EXPECT_EQ(PairFinder<3>().count(points), 499'500U);
  EXPECT_EQ(PairFinder<3>({.touching = false, .margin = 0.5}).count(points), 499'500U);
}

TEST(Automatic, NeverTestsSpheresOfNoRadiusAgainstEachOtherUnlessTouchingCounts) {
  std::vector<Sphere<3>> spheres;
  for (const Box<3>& box : scene_with({}, 8000)) spheres.push_back({box.min, (box.max[0] - box.min[0]) / 2});
  expect_strict_and_quick(spheres);
  expect_strict_and_quick(std::span(spheres).first(3000), std::span(spheres).subspan(3000));
  expect_strict_and_quick(std::vector(2000, Sphere<3>{}), std::vector(2000, Box<3>{{-1, -1, -1}, {1, 1, 1}}));

  // These have a radius, though it is lost in the rounding of their bounds.
  EXPECT_EQ(PairFinder<3>({.touching = false}).count(std::vector(1000, Sphere<3>{{1e6, 1e6, 1e6}, 1e-9F})),
            499'500U);
}

/// Mixed sizes reach past their cells, and the heap crowds one, so some boxes are left for a second plan.
template <std::size_t D>
void check_lopsided(std::string_view scene) {
  SCOPED_TRACE(scene);
  auto boxes = scenes::make<D>(scene, 30'000).boxes;
  std::fill_n(boxes.begin(), 260, boxes[2000]);
  boxes[300].max.fill(std::numeric_limits<float>::infinity());
  boxes[3000].min.fill(-std::numeric_limits<float>::infinity());
  const auto few = std::span(boxes).first(1000), many = std::span(boxes).subspan(1000);

  testing::ThreadExecutor three(3);
  for (const auto& sets : {std::pair(few, many), std::pair(many, few)}) {
    const Pairs pairs = find_pairs(sets.first, sets.second);
    EXPECT_EQ(digest(pairs), digest(find_pairs(sets.first, sets.second, {.method = Method::brute_force})));
    EXPECT_TRUE(find_pairs(sets.first, sets.second, {.executor = &three}) == pairs);
    testing::on_every_simd_target([&] { EXPECT_TRUE(find_pairs(sets.first, sets.second) == pairs); });
  }
}

TEST(Automatic, IsExactAndKeepsItsOrderOnLopsidedSets) {
  for (const std::string_view scene : {"uniform", "mixed", "clusters", "pile"}) {
    check_lopsided<2>(scene);
    check_lopsided<3>(scene);
  }
}

TEST(Automatic, NeitherCopiesNorTestsMostOfALargeSetAgainstASmallOne) {
  const auto boxes = scenes::make<2>("uniform", 200'000).boxes;
  const auto few = std::span(boxes).first(100), many = std::span(boxes).subspan(100);
  PairFinder<2> finder;
  EXPECT_LT(testing::peak_bytes_in([&] { finder.count(few, many); }), 12 * many.size());
  EXPECT_LT(finder.stats().tests, many.size() / 10);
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
