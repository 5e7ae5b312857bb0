#include <algorithm>
#include <cmath>

#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

using Labels = std::vector<std::uint32_t>;

template <class Space>
class Grouped : public ::testing::Test {};
TYPED_TEST_SUITE(Grouped, Spaces, SpaceNames);

Labels random_labels(std::size_t count, std::size_t kinds, scenes::Random& random) {
  Labels labels(count);
  for (std::uint32_t& label : labels)
    label =
        random.below(10) == 0 ? no_group : static_cast<std::uint32_t>(random.below(kinds) * 2'654'435'761U);
  return labels;
}

Pairs with_equal_labels(Pairs pairs, const Labels& first, const Labels& second) {
  std::erase_if(pairs,
                [&](Pair pair) { return first[pair.a] != second[pair.b] || first[pair.a] == no_group; });
  return pairs;
}

TYPED_TEST(Grouped, PairsAreThoseWithEqualLabels) {
  Inputs<TypeParam> inputs(1);
  scenes::Random random(2);
  for (std::size_t round = 0; round < 12; ++round) {
    SCOPED_TRACE(round);
    const auto boxes = inputs.boxes(120, all_kinds[round % all_kinds.size()]);
    const auto spheres = inputs.spheres(60, all_kinds[round % all_kinds.size()]);
    const std::size_t kinds = std::array<std::size_t, 4>{1, 3, 8, 20}[round % 4];
    Labels first = random_labels(boxes.size(), kinds, random);
    const Labels second = random_labels(spheres.size(), kinds + 1, random);
    if (round % 3 == 0) std::ranges::sort(first);
    const Options options{.method = round < 8 ? all_methods[round] : Method::automatic,
                          .touching = round % 2 == 0,
                          .margin = round % 5 == 0 ? 1.0 : 0.0};
    const Pairs within = with_equal_labels(reference::pairs(boxes, options), first, first);
    const Pairs between = with_equal_labels(reference::pairs(boxes, spheres, options), first, second);

    typename TypeParam::Finder finder(options);
    expect_same_pairs(finder.find(boxes, {first}), within);
    expect_same_pairs(finder.find(boxes, spheres, {first, second}), between);
    EXPECT_EQ(finder.count(boxes, Groups{first}), within.size());
    EXPECT_EQ(finder.count(boxes, spheres, {first, second}), between.size());
    Pairs streamed;
    finder.stream(boxes, spheres, {first, second}, append_to(streamed));
    expect_same_pairs(streamed, between);
  }
}

TEST(GroupedPairs, ComeAsFromACallForEachGroupOnAnyThreads) {
  const auto boxes = Inputs<Space<2, float>>(3).boxes(12'000, Kind::lattice);
  std::vector<Box<2>> all;
  Labels labels;
  Pairs wanted;
  for (const std::uint32_t size : {2U, 3U, 7U, 16U, 17U, 40U, 400U, 12'000U, 5U}) {
    const auto group = size < 100 ? Inputs<Space<2, float>>(size).boxes(size)
                                  : std::vector(boxes.begin(), boxes.begin() + size);
    const auto start = static_cast<std::uint32_t>(all.size());
    for (const Pair pair : find_pairs(group, {.touching = false}))
      wanted.push_back({start + pair.a, start + pair.b});
    all.insert(all.end(), group.begin(), group.end());
    labels.resize(all.size(), start);
  }
  ThreadExecutor executor(3);
  on_every_simd_target(
      [&] { expect_same_order(PairFinder<2>({.touching = false}).find(all, {labels}), wanted); });
  expect_same_order(PairFinder<2>({.touching = false, .executor = &executor}).find(all, {labels}), wanted);
}

TEST(GroupedPairs, SkipBadShapesOnlyInNoGroupAndStopWhenAsked) {
  std::vector<Sphere<2>> spheres(9000, {{0, 0}, 1});
  Labels labels(spheres.size());
  for (std::uint32_t i = 0; i < labels.size(); ++i) labels[i] = i % 3000;
  spheres[5].radius = std::nanf("");
  PairFinder<2> finder;
  EXPECT_EQ(refusal_of([&] { finder.find(spheres, {labels}); }), "sphere 5: radius is NaN");
  EXPECT_EQ(refusal_of([&] { finder.find(spheres, spheres, {labels}); }),
            "0 labels were given for the 9000 shapes of the second set");
  labels[5] = no_group;
  EXPECT_EQ(finder.find(spheres, {labels}).size(), 8998U);
  EXPECT_EQ(allocations_in([&] { finder.find(spheres, {labels}); }), 0U);

  std::size_t batches = 0;
  finder.stream(spheres, Groups{labels}, [&](std::span<const Pair> /*pairs*/) { return ++batches == 0; });
  EXPECT_EQ(batches, 1U);
}

}  // namespace
}  // namespace abut::testing
