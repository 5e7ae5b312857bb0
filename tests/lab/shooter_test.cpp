#include "shooter/game.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace shooter {
namespace {

/// A game with nothing in it but the player, at (300, 720).
class Shooter : public testing::Test {
protected:
  void play(int frames, Controls controls = {}) {
    for (int frame = 0; frame < frames; ++frame) game.update(controls);
  }
  [[nodiscard]] std::ptrdiff_t count(Kind kind) const {
    return std::ranges::count(game.scene().nodes, kind, [](const auto& entry) { return entry.second.kind; });
  }
  [[nodiscard]] bool alive(abut::Id id) const { return game.world().contains(id); }

  Game game{{}, false};
};

TEST_F(Shooter, EscortsFollowTheirLeaderAndOutliveIt) {
  const abut::Id leader = game.spawn({.kind = Kind::leader, .offset = {100, 100}, .velocity = {0, 1}});
  const abut::Id escort = game.spawn({.kind = Kind::escort, .offset = {80, 0}, .parent = leader});
  play(10);
  const Vec at = game.scene().nodes.at(leader).offset;
  EXPECT_EQ(game.world().bounds(escort).min[1], 110 - 14);
  EXPECT_FLOAT_EQ(game.world().bounds(escort).min[0], at.x + 80 - 16);

  game.spawn({Kind::player_bullet, at + Vec{0, 40}, {0, -45}});
  play(10);
  EXPECT_FALSE(alive(leader));
  EXPECT_EQ(game.world().bounds(escort).min[1], 120 - 14);
  EXPECT_EQ(count(Kind::repair) + count(Kind::spread), 1);
}

TEST_F(Shooter, AFastBulletHitsOnlyTheFirstThingInItsPath) {
  const abut::Id behind = game.spawn({Kind::escort, {100, 200}});
  const abut::Id in_front = game.spawn({Kind::escort, {100, 300}});
  const abut::Id bullet = game.spawn({Kind::player_bullet, {100, 600}, {0, -550}});
  play(2);
  EXPECT_FALSE(alive(in_front));
  EXPECT_FALSE(alive(bullet));
  EXPECT_TRUE(alive(behind));
  EXPECT_EQ(game.score(), 10);
}

TEST_F(Shooter, FriendlyFireAppliesAtOnceToBulletsInFlight) {
  const abut::Id escort = game.spawn({Kind::escort, {100, 300}}, 1);
  const abut::Id shooter = game.spawn({Kind::escort, {200, 300}}, 2);
  game.spawn({Kind::enemy_bullet, {100, 300}}, 2);
  game.spawn({Kind::enemy_bullet, {200, 300}}, 2);
  play(3);
  EXPECT_TRUE(alive(escort));

  game.set_rules({.friendly_fire = true});
  play(1);
  EXPECT_FALSE(alive(escort));
  EXPECT_TRUE(alive(shooter));
}

TEST_F(Shooter, MissilesCanBeShotDownOnlyUnderThatRule) {
  const abut::Id missile = game.spawn({Kind::missile, {300, 100}, {0, 2}});
  play(40, {.fire = true});
  EXPECT_TRUE(alive(missile));
  game.set_rules({.shoot_down_missiles = true});
  play(20, {.fire = true});
  EXPECT_FALSE(alive(missile));
  EXPECT_EQ(game.health(), full_health);
}

TEST_F(Shooter, EachContactWithThePlayerCountsOnce) {
  game.spawn({Kind::enemy_bullet, {300, 720}});
  game.spawn({Kind::missile, {300, 720}});
  game.spawn({.kind = Kind::leader, .offset = {300, 720}, .health = 10, .age = 1});
  play(5);
  EXPECT_EQ(game.health(), full_health - 1 - 3 - 3);

  game.spawn({Kind::repair, {300, 720}});
  play(5);
  EXPECT_EQ(game.health(), full_health - 7 + 4);
  EXPECT_EQ(count(Kind::repair), 0);
}

TEST_F(Shooter, TheSpreadPickupTriplesTheFire) {
  game.spawn({Kind::spread, {300, 720}});
  play(1);
  play(1, {.fire = true});
  EXPECT_EQ(count(Kind::player_bullet), 3);
}

TEST_F(Shooter, AnIdlePlayerIsShotDownAndNothingPilesUp) {
  game = Game({.friendly_fire = true, .shoot_down_missiles = true});
  for (int frame = 0; frame < 3000; ++frame) {
    game.update({});
    ASSERT_EQ(game.world().size(), game.scene().nodes.size());
    ASSERT_LT(game.world().size(), 100U);
  }
  EXPECT_TRUE(game.over());
  EXPECT_EQ(game.health(), 0);
}

}  // namespace
}  // namespace shooter
