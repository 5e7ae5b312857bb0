// The rules of the game, and all of its use of abut::World. Nothing here needs a window.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include <abut/abut.hpp>

#include "scene_graph.hpp"

namespace shooter {

inline constexpr Vec field{600, 800};
inline constexpr int full_health = 10;

struct Controls {
  Vec steer{};  ///< only its direction counts
  bool fire = false;
};

/// Each of these is one bit in one mask.
struct Rules {
  bool friendly_fire = false;        ///< enemy bullets hit other enemies
  bool shoot_down_missiles = false;  ///< the player's bullets hit missiles
};

/// Where something was hit, for the picture.
struct Burst {
  static constexpr int lifetime = 20;

  Vec at;
  float radius;
  int age = 0;
};

class Game {
public:
  /// Without `waves`, nothing appears that the caller does not spawn.
  explicit Game(Rules rules = {}, bool waves = true);

  /// Plays a sixtieth of a second.
  void update(const Controls& controls);
  void set_rules(Rules rules);

  /// Nothing collides with others of its non-zero `group`: that keeps an aircraft safe from its own shots.
  abut::Id spawn(const Node& node, std::uint32_t group = 0);
  /// A leader with four escorts. Returns the leader.
  abut::Id spawn_squadron(Vec at);

  [[nodiscard]] const SceneGraph& scene() const { return scene_; }
  [[nodiscard]] const abut::World<2>& world() const { return world_; }
  [[nodiscard]] const std::vector<Burst>& bursts() const { return bursts_; }
  [[nodiscard]] Rules rules() const { return rules_; }
  [[nodiscard]] int score() const { return score_; }
  [[nodiscard]] bool over() const { return !world_.contains(player_); }
  [[nodiscard]] int health() const { return over() ? 0 : scene_.nodes.at(player_).health; }

private:
  void fly_player(const Controls& controls);
  void fly_enemies();
  void move_all_but_bullets();
  void cast_bullets();
  void handle_contacts();
  void remove_dead();

  void hurt(abut::Id id, int damage);
  void strike(abut::Id projectile, abut::Id target, std::uint64_t damage);
  void collect(abut::Id pickup);

  abut::World<2> world_;
  SceneGraph scene_;
  std::vector<Burst> bursts_;
  Rules rules_;
  bool waves_;
  abut::Id player_;
  std::minstd_rand random_;
  std::uint32_t last_group_ = 0;
  int frame_ = 0, score_ = 0, reloaded_at_ = 0, spread_until_ = 0;
};

}  // namespace shooter
