// What PairFinder's calls promise beside the right pairs, with every method.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <thread>

#include "finder/inputs.hpp"
#include "finder/suite.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"

namespace abut::testing {
namespace {

template <class S>
class Calls : public ::testing::Test {
protected:
  using Finder = typename S::Finder;

  /// One search by each of `find`, `count` and `stream` must agree.
  template <class... Sets>
  static void expect_calls_agree(Finder& finder, const Pairs& wanted, const Sets&... sets) {
    expect_same_order(finder.find(sets...), wanted);
    EXPECT_EQ(finder.count(sets...), wanted.size());
    Pairs streamed;
    finder.stream(sets..., append_to(streamed));
    expect_same_order(streamed, wanted);
  }

  template <class... Sets>
  static void expect_candidates_are_the_tests(const Options& options, const Sets&... sets) {
    const Pairs wanted = reference::pairs(sets...);
    Finder finder(options);
    finder.count(sets...);
    EXPECT_EQ(finder.stats().pairs, wanted.size());
    Pairs tested;
    Finder(options).candidates(sets..., append_to(tested));
    Stats stats = finder.stats();
    // `automatic` also counts the lanes that it spends on a pair that belongs to another band.
    if (options.method == Method::automatic)
      stats.tests = std::min<std::uint64_t>(stats.tests, tested.size());
    check_candidates(sorted(tested), wanted, stats, sizeof...(Sets) == 2);
  }

  static void check_candidates(const Pairs& tested, const Pairs& wanted, const Stats& stats, bool two_sets) {
    EXPECT_EQ(tested.size(), stats.tests);
    EXPECT_TRUE(std::ranges::adjacent_find(tested) == tested.end()) << "a pair was tested twice";
    EXPECT_TRUE(std::ranges::includes(tested, wanted));
    EXPECT_TRUE(two_sets || std::ranges::all_of(tested, [](Pair pair) { return pair.a < pair.b; }));
  }

  Inputs<S> inputs{2};
};
TYPED_TEST_SUITE(Calls, Spaces, SpaceNames);

TYPED_TEST(Calls, FindCountAndStreamAgreeFrameAfterFrame) {
  for_each_method({}, [&](Options options) {
    auto first = this->inputs.boxes(700), second = this->inputs.boxes(200);
    typename TypeParam::Finder within(options), between(options);
    for (int frame = 0; frame < 3; ++frame, this->inputs.move(first, 0.02)) {
      this->expect_calls_agree(within, copy_of(within.find(first)), first);
      this->expect_calls_agree(between, copy_of(between.find(first, second)), first, second);
    }
  });
}

TYPED_TEST(Calls, FindsAmongTheCallersOwnObjects) {
  struct Crate {
    int weight;
    typename TypeParam::Box box;
  };
  const auto boxes = this->inputs.boxes(50);
  std::vector<Crate> crates;
  for (const auto& box : boxes) crates.push_back({1, box});
  for_each_method({}, [&](Options options) {
    expect_same_pairs(find_pairs(crates, &Crate::box, options), reference::pairs(boxes));
  });
}

TYPED_TEST(Calls, ASinkThatStopsOrThrowsIsNotCalledAgainAndTheNextSearchIsRight) {
  for (const double margin : {0.0, 2.0}) {
    auto boxes = this->inputs.boxes(margin == 0 ? 900 : 250);
    auto moved = boxes;
    this->inputs.move(moved, 0.02);
    const Pairs wanted = reference::pairs(moved, {.margin = margin});
    for_each_method({.margin = margin}, [&](Options options) {
      typename TypeParam::Finder finder(options);
      int calls = 0;
      finder.stream(boxes, [&](std::span<const Pair>) { return ++calls == 0; });
      expect_same_pairs(finder.find(moved), wanted);
      const auto throwing = [&](std::span<const Pair>) -> bool {
        throw std::range_error(std::to_string(++calls));
      };
      EXPECT_THROW(finder.stream(boxes, throwing), std::range_error);
      expect_same_pairs(finder.find(moved), wanted);
      EXPECT_THROW(finder.candidates(boxes, throwing), std::range_error);
      expect_same_pairs(finder.find(moved), wanted);
      EXPECT_EQ(calls, 3);
    });
  }
}

TYPED_TEST(Calls, ABadBoxIsNamedAndTheNextSearchIsRight) {
  const auto boxes = this->inputs.boxes(100);
  auto bad = boxes;
  bad[37].max.back() = std::numeric_limits<typename TypeParam::Scalar>::quiet_NaN();
  for_each_method({}, [&](Options options) {
    typename TypeParam::Finder finder(options);
    finder.find(boxes);
    std::size_t named = 0;
    try {
      finder.find(bad);
    } catch (const Error& error) {
      named = error.index();
    }
    EXPECT_EQ(named, 37U);
    expect_same_pairs(finder.find(boxes), reference::pairs(boxes));
  });
}

TYPED_TEST(Calls, CandidatesAreTheTestsOnceEachAndHoldEveryPair) {
  for (const Kind kind : all_kinds) {
    const auto first = this->inputs.boxes(250, kind), second = this->inputs.boxes(100, kind);
    for_each_method({}, [&](Options options) {
      this->expect_candidates_are_the_tests(options, first);
      this->expect_candidates_are_the_tests(options, first, second);
    });
  }
}

TYPED_TEST(Calls, CandidatesHoldEveryPairOfAMovingScene) {
  for_each_method({}, [&](Options options) {
    auto boxes = this->inputs.boxes(200);
    typename TypeParam::Finder finder(options);
    for (int frame = 0; frame < 6; ++frame, this->inputs.move(boxes, 0.05)) {
      Pairs tested;
      finder.candidates(boxes, append_to(tested));
      const Pairs wanted = reference::pairs(boxes);
      this->check_candidates(sorted(tested), wanted, finder.stats(), false);
      EXPECT_EQ(finder.stats().pairs, wanted.size());
      if (frame % 2 == 0) expect_same_pairs(finder.find(boxes), wanted);
    }
  });
}

TYPED_TEST(Calls, CellsAreValidBoxesAndOutliveTheInput) {
  for (const Kind kind : all_kinds) {
    for_each_method({}, [&](Options options) {
      typename TypeParam::Finder finder(options);
      EXPECT_TRUE(finder.cells().empty());
      finder.count(this->inputs.boxes(300, kind));
      const auto cells = finder.cells();
      EXPECT_TRUE(
          std::ranges::all_of(cells, [](const auto& cell) { return valid(cell.box) && cell.depth >= 0; }));
      finder.count(this->inputs.boxes(0));
      EXPECT_TRUE(finder.cells().empty());
    });
  }
}

TYPED_TEST(Calls, AWarmFinderDoesNotAllocate) {
  const auto first = this->inputs.boxes(800), second = this->inputs.boxes(300);
  const auto spheres = this->inputs.spheres(500);
  auto moved = first;
  this->inputs.move(moved, 0.02);
  for_each_method({}, [&](Options options) {
    typename TypeParam::Finder finder(options);
    finder.find(first);
    EXPECT_EQ(allocations_in([&] { finder.find(first); }), 0U);
    const auto searches = [&] {
      finder.find(first);
      finder.find(moved);
      finder.count(first, second);
      finder.stream(spheres, [](std::span<const Pair>) {});
    };
    searches();
    EXPECT_EQ(allocations_in(searches), 0U);
  });
}

TYPED_TEST(Calls, CountingAndStreamingNeedNoMemoryForThePairs) {
  constexpr std::size_t count = 1200, pairs = count * (count - 1) / 2;
  const auto boxes = this->inputs.cubes(count, 0, 1);
  for_each_method({}, [&](Options options) {
    typename TypeParam::Finder finder(options);
    std::uint64_t total = 0;
    const std::size_t peak = peak_bytes_in([&] {
      total = finder.count(boxes);
      finder.stream(boxes, [&](std::span<const Pair> batch) { total += batch.size(); });
    });
    EXPECT_EQ(total, 2 * pairs);
    EXPECT_LT(peak, pairs * sizeof(Pair) / 4);
  });
}

TYPED_TEST(Calls, AFailedAllocationAtAnyPointLeavesTheFinderUsable) {
  const auto few = this->inputs.boxes(30), many = this->inputs.boxes(200, Kind::extremes);
  auto moved = many;
  this->inputs.move(moved, 0.05);
  const Pairs in_few = reference::pairs(few), in_moved = reference::pairs(moved);
  for_each_method({}, [&](Options options) {
    for (std::size_t nth = 0, failures = 0; failures == nth / 2; ++nth) {
      typename TypeParam::Finder finder(options);
      const bool failed = fails_at_allocation(nth / 2, [&] {
        finder.find(few);
        finder.find(many);
        finder.find(moved);
        finder.find(few, many);
      });
      // What a method kept may belong to either set, so each failure is followed once by each.
      expect_same_pairs(finder.find(nth % 2 == 0 ? few : moved), nth % 2 == 0 ? in_few : in_moved);
      failures += failed && nth % 2 == 1;
    }
  });
}

TYPED_TEST(Calls, OneOrderForEveryThreadCount) {
  const auto first = this->inputs.boxes(9000), second = this->inputs.boxes(1000);
  const Pairs wanted = sorted(find_pairs(first, {.method = Method::brute_force}));
  for_each_method({}, [&](Options options) {
    const Pairs within = find_pairs(first, options), between = find_pairs(first, second, options);
    expect_same_pairs(within, wanted);
    ThreadExecutor executor(3);
    options.executor = &executor;
    typename TypeParam::Finder finder(options);
    this->expect_calls_agree(finder, within, first);
    expect_same_order(finder.find(first, second), between);
    options.executor = nullptr;
    options.threads = 2;
    expect_same_order(find_pairs(first, options), within);
  });
}

TEST(Streaming, ThreadsStreamADenseSceneInOrderOnTheCallingThread) {
  Inputs<Space<2, float>> inputs(3);
  auto boxes = inputs.boxes(9000);
  for (const auto& box : inputs.cubes(900, 100, 101)) boxes.push_back(box);
  for_each_method({}, [&](Options options) {
    PairFinder<2> alone(options);
    const std::span<const Pair> wanted = alone.find(boxes);
    ThreadExecutor executor(2);
    options.executor = &executor;
    PairFinder<2> finder(options);
    Pairs streamed;
    finder.stream(boxes, [&, caller = std::this_thread::get_id()](std::span<const Pair> batch) {
      return std::this_thread::get_id() == caller && append_to(streamed)(batch);
    });
    expect_same_order(streamed, wanted);
    EXPECT_EQ(finder.stats().tests, alone.stats().tests);
  });
}

}  // namespace
}  // namespace abut::testing
