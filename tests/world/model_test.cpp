// Random histories, each played on a World and on the plain model. ABUT_SEED picks other ones.
#include <gtest/gtest.h>

#include <cstdlib>
#include <set>
#include <string>

#include "support/machine.hpp"
#include "world/history.hpp"

namespace abut {
namespace {

using testing::Filters;
using testing::Setting;
using Strategies = std::set<StepStrategy>;

Strategies every_strategy() {
  return {StepStrategy::around_changes, StepStrategy::near_pairs, StepStrategy::everything};
}

std::uint64_t next_seed() {
  static const char* const chosen = std::getenv("ABUT_SEED");
  static std::uint64_t seed = chosen ? std::stoull(chosen) : 0;
  return ++seed;
}

template <std::size_t D, class T>
Strategies play(const Setting& setting) {
  const std::uint64_t seed = next_seed();
  SCOPED_TRACE("seed " + std::to_string(seed) + ", forced to " +
               std::string(setting.forced ? name(*setting.forced) : "nothing"));
  testing::History<D, T> history(setting, seed);
  history.play();
  return history.strategies();
}

template <std::size_t D, class T>
void play_under_each_strategy(Setting setting) {
  for (const StepStrategy strategy : every_strategy()) {
    setting.forced = strategy;
    EXPECT_EQ((play<D, T>(setting)), Strategies{strategy});
  }
}

/// With the choice left free, every strategy must have had its turn.
void play_in_every_space(const Setting& setting) {
  Strategies used = play<2, float>(setting);
  used.merge(play<3, float>(setting));
  used.merge(play<2, double>(setting));
  used.merge(play<3, double>(setting));
  EXPECT_EQ(used, every_strategy());
}

const Setting with_filters{.filters = Filters::mixed};
const Setting strict_spheres{{.touching = false}, true, Filters::mixed};
const Setting spheres_with_a_margin{{.margin = 0.125}, true, Filters::none};
const Setting crowd{{}, true, Filters::crowded, 140};

TEST(WorldModel, Boxes) { play_in_every_space({}); }
TEST(WorldModel, BoxesWithFilters) { play_in_every_space(with_filters); }
TEST(WorldModel, SpheresWithoutTouching) { play_in_every_space(strict_spheres); }
TEST(WorldModel, SpheresWithAMargin) { play_in_every_space(spheres_with_a_margin); }
TEST(WorldModel, ACrowdThatMostlyCannotPair) { play_in_every_space(crowd); }

TEST(WorldModelForced, BoxesWithAMargin) { play_under_each_strategy<2, float>({{.margin = 0.1}}); }
TEST(WorldModelForced, BoxesWithFilters) { play_under_each_strategy<3, float>(with_filters); }
TEST(WorldModelForced, SpheresWithoutTouching) { play_under_each_strategy<2, float>(strict_spheres); }
TEST(WorldModelForced, SpheresWithAMargin) { play_under_each_strategy<3, double>(spheres_with_a_margin); }
TEST(WorldModelForced, ACrowdThatMostlyCannotPair) { play_under_each_strategy<2, double>(crowd); }

TEST(WorldModelForced, AFewObjects) {
  for (const std::size_t size : {3U, 20U, 70U})
    play_under_each_strategy<2, float>({{}, true, Filters::mixed, size});
}

/// Enough for the list of near pairs to be kept in slabs, and for a tree of several levels.
Setting thousands(Setting setting, std::optional<StepStrategy> forced = {}) {
  setting.size = 2400;
  setting.forced = forced;
  setting.max_steps_in_a_mood = 9;
  return setting;
}

TEST(WorldModelLarge, Free) { EXPECT_EQ((play<2, float>(thousands(with_filters))), every_strategy()); }
TEST(WorldModelLarge, NearPairs) {
  EXPECT_EQ((play<3, float>(thousands(strict_spheres, StepStrategy::near_pairs))),
            Strategies{StepStrategy::near_pairs});
}
TEST(WorldModelLarge, AroundChanges) {
  EXPECT_EQ((play<2, double>(thousands({}, StepStrategy::around_changes))),
            Strategies{StepStrategy::around_changes});
}

TEST(WorldModel, OnEverySimdTarget) {
  testing::on_every_simd_target([] {
    play<2, double>({.filters = Filters::mixed, .size = 70});
    play<2, float>({.size = 70});
    play<3, float>({.spheres = true, .filters = Filters::mixed, .size = 70});
  });
}

}  // namespace
}  // namespace abut
