// A call that fails or is cancelled leaves the world as it was.
#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <stdexcept>

#include "support/allocations.hpp"
#include "support/machine.hpp"
#include "world/core.hpp"
#include "world/forcing.hpp"
#include "world/game.hpp"

namespace abut {
namespace {

using namespace testing;

/// Fails each allocation of `action` in turn, on a fresh world from `start`. The world must be as it was, and
/// a second try must give what an undisturbed one does.
void check_every_failure(const std::function<World<2>()>& start,
                         const std::function<void(World<2>&)>& action) {
  const auto observed = [](const World<2>& world) {
    return std::tuple(all_lists(world), found_in(world, square(0, 12)), world.size());
  };
  const auto future = [&](World<2>& world) {
    const auto now = observed(world);
    const Id id = world.add(square(3, 6));
    world.step();
    return std::tuple(now, id, observed(world));
  };
  World<2> undisturbed = start();
  const auto before = observed(World<2>(undisturbed));
  action(undisturbed);
  const auto after = future(undisturbed);

  for (std::size_t nth = 0;; ++nth) {
    World<2> world = start();
    if (!fails_at_allocation(nth, [&] { action(world); })) {
      EXPECT_GT(nth, 0);
      return;
    }
    detail::WorldAccess::core(world).validate();
    World<2> copy = world;
    ASSERT_TRUE(observed(nth % 2 == 0 ? world : copy) == before) << nth;
    action(world);
    ASSERT_TRUE(future(world) == after) << nth;
  }
}

/// A world in mid-play, with a live tree and, under that strategy, a live list. Its next step has far more
/// events than it has had room for.
World<2> in_play(StepStrategy strategy) {
  Game game("pile", 300);
  force(game.world, strategy);
  game.play(3);
  for (int i = 0; i < 6; ++i) (void)game.world.raycast({}, {9, 9});
  game.move();
  game.world.remove(game.ids.front());
  game.world.set_filter(game.ids[1], {2, 2});
  for (int i = 0; i < 25; ++i) game.world.add(Sphere<2>{{5, 5}, 9});
  return std::move(game.world);
}

TEST(WorldFailure, AFailedStepLosesNoEvent) {
  const auto step = [](World<2>& world) { world.step(); };
  check_every_failure([] { return Game("uniform", 400).world; }, step);
  for (const StepStrategy strategy :
       {StepStrategy::around_changes, StepStrategy::near_pairs, StepStrategy::everything}) {
    SCOPED_TRACE(name(strategy));
    check_every_failure([&] { return in_play(strategy); }, step);
  }
}

TEST(WorldFailure, ACancelledStepLosesNoEvent) {
  struct Switch final : Canceller {
    void throw_if_cancelled() override {
      if (is_on) throw std::domain_error("cancelled");
    }
    std::atomic<bool> is_on = false;
  } canceller;
  for (const unsigned threads : {1U, 4U}) {
    Game game("uniform", 3000, {.threads = threads, .canceller = &canceller});
    game.play(2);
    for (int i = 0; i < 600; ++i) game.world.add(square(0, 12));
    const auto before = all_lists(game.world);
    World<2> undisturbed = game.world;
    undisturbed.step();

    canceller.is_on = true;
    EXPECT_THROW(game.world.step(), std::domain_error);
    EXPECT_TRUE(all_lists(game.world) == before);
    canceller.is_on = false;
    game.world.step();
    EXPECT_TRUE(all_lists(game.world) == all_lists(undisturbed));
  }
}

TEST(WorldFailure, ACancellerThatThrowsOnceStopsEveryWorker) {
  struct Backward final : Executor {
    [[nodiscard]] unsigned workers() const override { return 4; }
    void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) override {
      while (count > 0) task(context, --count);
    }
  } executor;
  struct Once final : Canceller {
    void throw_if_cancelled() override {
      if (++polls == 10) throw std::domain_error("cancelled");
    }
    int polls = 0;
  } canceller;
  Game game("uniform", 100'000, {.executor = &executor, .canceller = &canceller});
  EXPECT_THROW(game.world.step(), std::domain_error);
  EXPECT_EQ(canceller.polls, 10);
}

TEST(WorldFailure, AFailedEditCopyOrQueryChangesNothing) {
  const auto start = [] { return in_play(StepStrategy::near_pairs); };
  Game larger("uniform", 900);
  larger.play(2);
  larger.world.move(larger.ids[0], square(1, 2));
  check_every_failure(start, [&](World<2>& world) { world = larger.world; });
  check_every_failure(start, [bytes = larger.world.save()](World<2>& world) { world.load(bytes); });
  check_every_failure(start, [](World<2>& world) {
    const Contact first = world.pairs().front();
    EXPECT_EQ(world.pairs(first.a).front(), first);
  });
  check_every_failure(start, [](World<2>& world) { world.reserve(2000); });
  check_every_failure(start, [](World<2>& world) { world.shrink_to_fit(); });
  check_every_failure(start, [](World<2>& world) {
    for (int i = 0; i < 3; ++i) {
      EXPECT_EQ(found_in(world, square(-inf, inf)).size(), world.size());
      EXPECT_EQ(world.nearest({}, 5).size(), 5);
      EXPECT_FALSE(world.raycast_all({}, {20, 20}).empty());
    }
  });

  const auto full = [] {
    Game game("level", 64);
    game.play(2);
    return std::move(game.world);
  };
  check_every_failure(full, [](World<2>& world) { world.add(Sphere<2>{{4, 4}, 1}); });
  check_every_failure(full, [](World<2>& world) { world.move(Id{1}, Sphere<2>{{4, 4}, 1}); });
}

}  // namespace
}  // namespace abut
