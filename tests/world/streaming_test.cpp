// Levels of which many objects leave and arrive at one step.
#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include <abut/abut.hpp>

#include "support/machine.hpp"
#include "world/core.hpp"
#include "world/game.hpp"

namespace abut {
namespace {

using namespace testing;
using IdPairs = std::vector<std::pair<Id, Id>>;

IdPairs ids_in(const Contacts& contacts) {
  IdPairs pairs;
  for (const Contact contact : contacts) pairs.emplace_back(contact.a, contact.b);
  return pairs;
}

IdPairs by_double_loop(const Game& game) {
  IdPairs pairs;
  const std::vector<Box<2>>& boxes = game.scene.boxes;
  for (std::size_t i = 0; i < boxes.size(); ++i)
    for (std::size_t j = 0; j < i; ++j)
      if ((boxes[i].min[0] <= boxes[j].max[0]) & (boxes[j].min[0] <= boxes[i].max[0]) &
          (boxes[i].min[1] <= boxes[j].max[1]) & (boxes[j].min[1] <= boxes[i].max[1]))
        pairs.emplace_back(std::minmax(game.ids[i], game.ids[j]));
  std::ranges::sort(pairs);
  return pairs;
}

IdPairs without(const IdPairs& pairs, const IdPairs& others) {
  IdPairs rest;
  std::ranges::set_difference(pairs, others, std::back_inserter(rest));
  return rest;
}

/// Gives each of `count` objects, `stride` apart, a new Id.
void replace(Game& game, std::size_t first, std::size_t count, std::size_t stride) {
  for (std::size_t i = first; i < first + count * stride; i += stride) {
    game.world.remove(game.ids[i]);
    game.ids[i] = game.world.add(game.scene.boxes[i]);
  }
}

const detail::PairSet& pair_set_of(World<2>& world) {
  return detail::WorldAccess::core(world).state().contacts.pairs;
}

TEST(WorldStreaming, ChunksAndScatteredObjectsLeaveWithTheirPairs) {
  constexpr std::size_t size = 4500, count = 90;
  ThreadExecutor executor(2);
  for (Executor* const used : std::array<Executor*, 2>{nullptr, has_threads ? &executor : nullptr}) {
    Game game("level", size, {.executor = used});
    game.play(1);
    IdPairs before = ids_in(game.world.pairs());
    // The first and the last slots, a run that is not of whole words, and two that are spread out.
    for (const auto& [first, stride] :
         {std::pair<std::size_t, std::size_t>{0, 1}, {size - count, 1}, {1999, 1}, {7, 49}, {1000, 3}}) {
      replace(game, first, count, stride);
      game.play(1);
      EXPECT_EQ(game.world.stats().strategy, StepStrategy::around_changes);
      EXPECT_GE(game.world.stats().tests, before.size()) << "the pairs were not swept";
      IdPairs now = by_double_loop(game);
      ASSERT_TRUE(ids_in(game.world.pairs()) == now && ids_in(game.world.began()) == without(now, before) &&
                  ids_in(game.world.ended()) == without(before, now))
          << first;
      before = std::move(now);
    }
  }
}

TEST(WorldStreaming, AFewThatLeaveDoNotPayForAllThePairs) {
  Game game("level", 20'000);
  game.world.step();
  replace(game, 500, 5, 1);
  game.world.step();
  EXPECT_LT(game.world.stats().tests, 500);
}

TEST(WorldStreaming, AStepThatOnlyUnloadsBuildsNoTree) {
  Game game("level", 20'000);
  game.world.step();
  const detail::Index<2, float>& index = detail::WorldAccess::core(game.world).index();
  const std::uint64_t built = index.items_built();
  game.world.remove(std::span(game.ids).subspan(8000));
  game.world.step();
  EXPECT_EQ(index.items_built(), built);
  EXPECT_EQ(game.world.pairs().size(), find_pairs(std::span(game.scene.boxes).first(8000)).size());
}

TEST(WorldStreaming, ABurstLeavesTheFoldToTheQuietStepsAfterIt) {
  Game game("level", 20'000);
  game.play(3);
  const detail::PairSet& pairs = pair_set_of(game.world);
  const detail::Stamp stamp = pairs.base_stamp;
  replace(game, 5000, 750, 1);
  game.play(1);
  EXPECT_EQ(pairs.base_stamp, stamp);
  EXPECT_GT(pairs.toggled.size(), pairs.size / 8);
  game.play(5);
  EXPECT_LT(pairs.toggled.size(), pairs.size / 20);
}

/// No later step may come to fold it, and a long list of changes is slow to read.
TEST(WorldStreaming, AHugeBurstIsFoldedAtOnce) {
  Game game("level", 20'000);
  game.play(3);
  replace(game, 5000, 3000, 1);
  game.play(1);
  EXPECT_TRUE(pair_set_of(game.world).toggled.empty());
}

}  // namespace
}  // namespace abut
