// A sink that takes the finder away from under the search that called it.
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

#include "finder/suite.hpp"

namespace abut::testing {
namespace {

using OwnedFinder = std::unique_ptr<PairFinder<2>>;

/// A search must throw after the first call of a sink that does `change`, and leave a finder that works.
void expect_error_if_sink(const std::function<void(OwnedFinder&)>& change) {
  // The pairs of the first come after the method has finished, and those of the second while it runs.
  for (const std::size_t count : {3U, 200U}) {
    const std::vector<Box<2>> boxes(count, {{0, 0}, {1, 1}});
    for_each_method({}, [&](Options options) {
      for (const auto& [candidates, in_order] : {std::pair(false, false), {false, true}, {true, false}}) {
        options.sorted = in_order;
        OwnedFinder finder = std::make_unique<PairFinder<2>>(options);
        int calls = 0;
        const auto sink = [&](std::span<const Pair> pairs) {
          ++calls;
          change(finder);
          EXPECT_LT(pairs.back().a, pairs.back().b);  // the batch outlives the change
        };
        EXPECT_THROW(candidates ? finder->candidates(boxes, sink) : finder->stream(boxes, sink), Error);
        EXPECT_EQ(calls, 1);
        if (!finder) continue;
        EXPECT_EQ(finder->count(boxes), count * (count - 1) / 2);
      }
    });
  }
}

TEST(Sink, ThatReplacesItsFinderEndsTheSearchWithAnError) {
  expect_error_if_sink([](OwnedFinder& finder) { *finder = PairFinder<2>{}; });
  const PairFinder<2> other;
  expect_error_if_sink([&](OwnedFinder& finder) { *finder = other; });
}

TEST(Sink, ThatMovesFromItsFinderEndsTheSearchWithAnError) {
  expect_error_if_sink([](OwnedFinder& finder) { const PairFinder<2> taken = std::move(*finder); });
  PairFinder<2> other;
  expect_error_if_sink([&](OwnedFinder& finder) {
    std::swap(other, *finder);
    EXPECT_EQ(other.count(std::vector<Box<2>>(2)), 1U);
  });
}

TEST(Sink, ThatDestroysItsFinderEndsTheSearchWithAnError) {
  expect_error_if_sink([](OwnedFinder& finder) { finder.reset(); });
}

TEST(Sink, ThatDestroysItsFinderAndThrowsHasItsOwnExceptionPassedOn) {
  OwnedFinder finder = std::make_unique<PairFinder<2>>();
  const auto sink = [&](std::span<const Pair>) {
    finder.reset();
    throw std::range_error("the sink's own");
  };
  EXPECT_THROW(finder->stream(std::vector<Box<2>>(2), sink), std::range_error);
}

}  // namespace
}  // namespace abut::testing
