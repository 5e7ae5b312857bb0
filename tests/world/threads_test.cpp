// A world among its caller's threads.
#include <gtest/gtest.h>

#include <functional>
#include <thread>

#include "support/machine.hpp"
#include "world/game.hpp"

namespace abut {
namespace {

using namespace testing;

TEST(WorldThreads, ConstMembersRunConcurrently) {
  if (!has_threads) GTEST_SKIP() << "this platform has no threads";
  Game game("level", 2000);
  const auto read = [](const World<2>& world) {
    std::size_t hits = 0;
    world.raycast_each({}, {40, 40}, [&](const auto&) { return static_cast<float>(++hits); });
    const auto one_objects =
        world.pairs().empty() ? std::vector<Contact>() : listed(world.pairs(world.pairs().front().b));
    return std::tuple(hits, one_objects, world.save(), found_in(world, square(0, 30)),
                      world.raycast_all({}, {40, 40}), world.nearest({9, 9}, 5), all_lists(world));
  };
  for (int frame = 0; frame < 12; ++frame) {
    game.play(frame % 2);
    game.move();  // so that the threads race to bring the index up to date
    const auto expected = read(World<2>(game.world));
    std::array<std::thread, 4> threads;
    for (std::size_t i = 0; i < threads.size(); ++i)
      threads[i] = std::thread(
          [&, i] { EXPECT_TRUE((i == 1 ? read(World<2>(game.world)) : read(game.world)) == expected); });
    for (std::thread& thread : threads) thread.join();
  }
}

/// As a job system does, it runs other work while it waits, and that work queries the same world.
TEST(WorldThreads, ABatchRunsOnTheExecutorWhichMayItselfQuery) {
  struct Busy final : Executor {
    std::function<void()> other_work;
    ThreadExecutor threads{2};

    [[nodiscard]] unsigned workers() const override { return threads.workers(); }
    void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) override {
      if (other_work) std::exchange(other_work, {})();
      threads.run(count, task, context);
    }
  } executor;
  Game alone("uniform", 40'000), shared("uniform", 40'000, {.executor = &executor});
  const std::vector<Id> expected = found_in(alone.world, square(20, 30));
  const auto query = [&] { EXPECT_EQ(found_in(shared.world, square(20, 30)), expected); };
  executor.other_work = query;
  const std::vector boxes(2000, square(20, 30));
  EXPECT_EQ(shared.world.query_many(boxes).size(), boxes.size() * expected.size());
  EXPECT_TRUE(executor.threads.runs() > 0 && !executor.other_work);
}

TEST(WorldThreads, ASmallStackIsEnough) {
  on_small_stack(std::size_t{256} * 1024, [] {
    World<2> world;
    add_all(world, std::vector(2000, square(0, 1)));
    world.step();
    EXPECT_EQ(world.pairs().size(), 1'999'000);
    EXPECT_EQ(world.raycast_all({-1, -1}, {3, 3}).size(), 2000);
  });
}

}  // namespace
}  // namespace abut
