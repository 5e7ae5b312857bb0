// When a world allocates, and how much it holds.
#include <gtest/gtest.h>

#include "scenes/random.hpp"
#include "support/allocations.hpp"
#include "support/machine.hpp"
#include "world/core.hpp"
#include "world/forcing.hpp"
#include "world/game.hpp"

namespace abut {
namespace {

using namespace testing;

TEST(WorldMemory, AWarmStepAllocatesNothing) {
  for (const char* name : {"uniform", "pile", "level", "slivers", "mixed", "balls"}) {
    Game game(name, 3000);
    game.play(3);
    EXPECT_EQ(allocations_in([&] { game.play(60); }), 0) << name;
  }
}

TEST(WorldMemory, WarmChurnAndQueriesAllocateNothing) {
  Game game("level", 3000);
  scenes::Random random(1);
  std::size_t found = 0;
  const auto play = [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      for (int i = 0; i < 20; ++i) {
        const std::size_t chosen = random.below(game.ids.size());
        game.world.remove(game.ids[chosen]);
        game.ids[chosen] = game.world.add(game.scene.boxes[chosen], {1, 1, static_cast<std::uint32_t>(i)});
      }
      game.play(1);
      game.world.query(square(0, 30), [&](Id, std::uint64_t) { ++found; });
      found += game.world.cast(Sphere<2>{{-5, -5}, 1}, {50, 50}).has_value();
    }
  };
  play(10);
  EXPECT_EQ(allocations_in([&] { play(300); }), 0);
  EXPECT_GT(found, 300 * 800);
}

TEST(WorldMemory, AWarmRollbackAllocatesNothing) {
  Game game("level", 3000);
  game.play(3);
  World<2> saved = game.world;
  const auto save_play_and_restore = [&] {
    saved = game.world;
    game.play(3);
    game.world = saved;
    game.play(1);
  };
  save_play_and_restore();
  EXPECT_EQ(allocations_in([&] {
              for (int i = 0; i < 2; ++i) save_play_and_restore();
            }),
            0);
}

TEST(WorldMemory, ARepeatedBurstAllocatesNothing) {
  Game game("level", 200);
  const std::vector<Box<2>> boxes = scenes::make<2>("uniform", 2000).boxes;
  std::vector<Id> ids(boxes.size());
  const auto bursts = [&] {
    for (int burst = 0; burst < 4; ++burst) {
      for (std::size_t i = 0; i < boxes.size(); ++i) ids[i] = game.world.add(boxes[i]);
      game.world.step();
      for (const Id id : ids) game.world.remove(id);
      game.world.step();
    }
  };
  bursts();
  EXPECT_EQ(allocations_in(bursts), 0);
}

TEST(WorldMemory, StaysLevel) {
  constexpr int steps = 100'000;
  World<2> world;
  const Id faller = world.add(square(0, 1));
  std::size_t warm = 0;
  for (int i = 0; i < steps; ++i) {
    const auto y = static_cast<float>(-2 * i);
    world.move(faller, Box<2>{{0, y}, {1, y + 1}});
    const Id passer = world.add(world.bounds(faller));
    world.step();
    world.remove(passer);
    if (i == 100) warm = live_bytes();
  }
  EXPECT_EQ(live_bytes(), warm);
  EXPECT_EQ(world.began().size() + world.ended().size(), 2);
}

TEST(WorldMemory, StatsCountTheBytesHeld) {
  Game game("uniform", 5000);
  game.world = World<2>();
  const std::size_t before = live_bytes();
  for (std::size_t i = 0; i < game.ids.size(); ++i)
    game.ids[i] = game.world.add(game.scene.boxes[i], {3, 3, i % 2 == 0 ? 1U : 0U});
  game.play(5);
  for (int i = 0; i < 9; ++i) game.world.query(square(0, 30), [](Id, std::uint64_t) {});
  EXPECT_NEAR(static_cast<double>(game.world.stats().bytes), static_cast<double>(live_bytes() - before), 256);
}

TEST(WorldMemory, AfterReserveAddingAllocatesNothing) {
  World<2> world;
  world.reserve(3000);
  const auto fill = [&] {
    for (int i = 0; i < 3000; ++i) i % 2 == 0 ? world.add(square(0, 1)) : world.add(Sphere<2>{});
  };
  EXPECT_EQ(allocations_in(fill), 0);
  expect_error(Error::Cause::too_many, "a World holds at most 2147483647 objects",
               [&] { world.reserve(std::size_t{1} << 31); });
}

TEST(WorldMemory, ASmallLevelDoesNotPayForALargeOne) {
  constexpr std::size_t peak = 20'000;
  Game game("uniform", peak);
  game.play(2);
  game.world.clear();
  game.world.step();
  game.scene = scenes::make<2>("uniform", 100);
  game.ids = add_all(game.world, game.scene.boxes);
  game.play(2);
  // What is left is a record of each slot's last Id.
  EXPECT_LT(World<2>(game.world).stats().bytes, 16 * peak);
  const auto lists = all_lists(game.world);
  game.world.shrink_to_fit();
  EXPECT_LT(game.world.stats().bytes, 16 * peak);
  EXPECT_EQ(all_lists(game.world), lists);
}

TEST(WorldMemory, TheEachFormsAllocateNothing) {
  Game game("uniform", 5000);
  game.play(2);
  std::size_t visits = 0;
  const auto ask = [&] {
    game.world.query_each(square(-inf, inf), [&](Id, std::uint64_t) { ++visits; });
    game.world.cast_each(square(-9, 9), {999, 999},
                         [&](const auto&) { return static_cast<float>(++visits); });
  };
  for (int i = 0; i < 4; ++i) ask();
  visits = 0;
  EXPECT_EQ(allocations_in(ask), 0);
  EXPECT_GT(visits, 5100);
}

TEST(WorldMemory, AskingForAllOfARareKindHoldsNoRoomForTheRest) {
  World<2> world;
  for (int i = 0; i < 20'000; ++i)
    world.add(square(static_cast<float>(i), static_cast<float>(i + 1)),
              {.category = i % 1000 == 0 ? 2U : 1U});
  world.prepare_queries();
  const auto find_rare = [&] { EXPECT_EQ(world.nearest({0, 0}, world.size(), {.mask = 2}).size(), 20); };
  EXPECT_LT(peak_bytes_in(find_rare), world.size());
  const auto common = world.nearest({0, 0}, world.size(), {.mask = 1});
  ASSERT_EQ(common.size(), 19'980);
  EXPECT_EQ(common.back().id.index(), 19'999);
}

TEST(WorldMemory, AVisitorWhoseAddFailsGetsAnError) {
  // Some of the lists that the query reads may have moved by then.
  const std::vector boxes(64, square(0, 1));
  Ids ids(boxes.size());
  const std::vector<std::function<void(World<2>&)>> ways = {[&](World<2>& world) { world.add(boxes[0]); },
                                                            [&](World<2>& world) { world.add(boxes, ids); }};
  for (const auto& way : ways) {
    World<2> world;
    world.add(boxes, ids);
    const auto visitor = [&](Id, std::uint64_t) {
      EXPECT_TRUE(fails_at_allocation(8, [&] { way(world); }));
      return false;
    };
    EXPECT_THROW(world.query_each(boxes[0], visitor), Error);
    EXPECT_EQ(found_in(world, boxes[0]), ids);
  }
}

TEST(WorldMemory, OnlyThoseWhoAskForOneObjectsPairsPay) {
  Game game("pile", 3000);
  game.play(2);
  const std::size_t unasked = game.world.stats().bytes;
  const Contacts own = game.world.pairs(game.ids[9]);
  const std::vector<Contact> expected = listed(own);
  EXPECT_FALSE(expected.empty());
  EXPECT_GT(game.world.stats().bytes, unasked);
  EXPECT_EQ(allocations_in([&] { EXPECT_FALSE(game.world.pairs(expected[0].b).empty()); }), 0);

  game.world.remove(game.ids[9]);
  game.world.shrink_to_fit();
  EXPECT_EQ(listed(own), expected);
  EXPECT_EQ(listed(game.world.pairs(game.ids[9])), expected);
  EXPECT_TRUE(game.world.pairs(game.world.add(square(0, 99))).empty());
  game.world.step();
  EXPECT_THROW((void)game.world.pairs(game.ids[9]), Error);
  EXPECT_THROW((void)World<2>().pairs(Id{}), Error);
}

}  // namespace
}  // namespace abut
