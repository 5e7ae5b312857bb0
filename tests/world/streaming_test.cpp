// Levels of which many objects leave and arrive at one step.
#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include <abut/abut.hpp>

#include "scenes/random.hpp"
#include "support/machine.hpp"
#include "world/core.hpp"
#include "world/forcing.hpp"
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

TEST(WorldStreaming, LoneObjectsThatLeaveDoNotPayForAPile) {
  World<2> world;
  add_all(world, std::vector(500, square(-2, -1)));
  std::vector<Id> lone(50'000);
  for (std::size_t i = 0; i < lone.size(); ++i)
    lone[i] = world.add(square(static_cast<float>(2 * i), static_cast<float>(2 * i + 1)));
  world.step();
  world.remove(std::span(lone).first(600));
  world.step();
  EXPECT_LT(world.stats().tests, world.pairs().size() / 10);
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

TEST(WorldStreaming, ACheckpointAfterABurstIsNotFoldedAtEveryReturn) {
  Game game("level", 20'000);
  game.play(3);
  replace(game, 5000, 750, 1);
  game.play(1);
  const World<2> checkpoint = game.world;
  const detail::Stamp stamp = pair_set_of(game.world).base_stamp;
  game.world = checkpoint;
  game.play(2);
  EXPECT_EQ(pair_set_of(game.world).base_stamp, stamp);
}

/// The pairs that the highest slots had are still listed, as ended, when a copy has no room for those slots.
TEST(WorldStreaming, NoStepLooksUpTheSlotsOfALevelThatIsGone) {
  for (const bool sweeps : {false, true}) {
    Game game("uniform", 3000);
    std::vector<Id> level(20'000);
    for (std::size_t i = 0; i < level.size(); ++i) {
      const auto x = static_cast<float>(100 + 2 * i);
      level[i] = game.world.add(i + 20 < level.size() ? square(x, x + 1) : game.scene.boxes[i % 3000]);
    }
    game.world.step();
    std::ranges::reverse(level);  // so that the lowest slot is the next to be used
    game.world.remove(level);
    game.world.step();
    game.world.step();
    game.world.shrink_to_fit();
    const std::size_t extent = detail::WorldAccess::core(game.world).objects().extent();
    ASSERT_TRUE(
        std::ranges::any_of(pair_set_of(game.world).base, [&](Pair pair) { return pair.b >= extent; }));

    const IdPairs before = ids_in(game.world.pairs());
    if (sweeps) {
      replace(game, 0, 100, 30);
    } else {
      force(game.world, StepStrategy::everything);
    }
    game.world.step();
    const IdPairs now = by_double_loop(game);
    EXPECT_TRUE(ids_in(game.world.pairs()) == now && ids_in(game.world.ended()) == without(before, now));
  }
}

TEST(WorldStreaming, RunsAreThePairsInJustOneList) {
  scenes::Random random(1);
  // In percent: how many of all possible pairs each list has.
  for (const auto& [in_base, in_toggled] :
       {std::pair(60U, 0U), {60, 1}, {50, 50}, {100, 100}, {1, 60}, {0, 60}}) {
    detail::PairSet pairs;
    const detail::NewMemoryScope scope(nullptr);
    for (std::uint32_t a = 0; a < 150; ++a)
      for (std::uint32_t b = a + 1; b < 150; ++b) {
        if (random.below(100) < in_base) pairs.base.push_back({a, b});
        if (random.below(100) < in_toggled) pairs.toggled.push_back({a, b});
      }
    std::vector<Pair> expected, found;
    std::ranges::set_symmetric_difference(pairs.base, pairs.toggled, std::back_inserter(expected));
    for (std::size_t part = 0; part < 3; ++part)
      pairs.for_each_run({part, 3}, [&](std::span<const Pair> run) {
        EXPECT_LE(run.size(), detail::PairSet::max_run);
        found.insert(found.end(), run.begin(), run.end());
      });
    EXPECT_TRUE(found == expected) << in_base << ' ' << in_toggled;
  }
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
