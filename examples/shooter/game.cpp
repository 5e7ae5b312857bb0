#include "game.hpp"

#include <algorithm>
#include <variant>

namespace shooter {
namespace {

namespace category {
constexpr std::uint64_t player = 1, enemy = 2, player_bullet = 4, enemy_bullet = 8, missile = 16, pickup = 32;
}

/// Who collides with whom. A pair needs both sides to agree, so targets accept whatever could hit them, and
/// the rules are left to the bullets' masks.
abut::Filter filter_of(Kind kind, Rules rules, std::uint32_t group) {
  using namespace category;
  switch (kind) {
    case Kind::player:
      return {player, enemy | enemy_bullet | missile | pickup, group};
    case Kind::leader:
    case Kind::escort:
      return {enemy, player | player_bullet | enemy_bullet, group};
    case Kind::missile:
      return {missile, player | player_bullet, group};
    case Kind::player_bullet:
      return {player_bullet, enemy | (rules.shoot_down_missiles ? missile : 0), group};
    case Kind::enemy_bullet:
      return {enemy_bullet, player | (rules.friendly_fire ? enemy : 0), group};
    default:
      return {pickup, player, group};
  }
}

/// Calls `use` with a node's shape: aircraft are boxes, and all else is round.
template <class Use>
auto with_shape(Kind kind, Vec at, Use use) {
  const auto box = [&](float x, float y) {
    return use(abut::Box<2>{{at.x - x, at.y - y}, {at.x + x, at.y + y}});
  };
  const auto circle = [&](float radius) { return use(abut::Sphere<2>{{at.x, at.y}, radius}); };
  switch (kind) {
    case Kind::player:
    case Kind::escort:
      return box(16, 14);
    case Kind::leader:
      return box(28, 22);
    case Kind::player_bullet:
      return circle(2);
    case Kind::enemy_bullet:
      return circle(4);
    case Kind::missile:
      return circle(9);
    default:
      return circle(13);
  }
}

/// Further in one frame than an escort is long, so a test for overlap alone would let bullets through.
constexpr float bullet_speed = 45;
constexpr int ramming_damage = 3;

bool has_left_field(Vec at, Kind kind) {
  const float headroom = kind == Kind::leader || kind == Kind::escort ? 200 : 0;  // enemies fly in from above
  return at.x < -100 || at.x > field.x + 100 || at.y < -headroom || at.y > field.y + 100;
}

}  // namespace

Game::Game(Rules rules, bool waves) : rules_(rules), waves_(waves) {
  player_ = spawn({.kind = Kind::player, .offset = {field.x / 2, field.y - 80}, .health = full_health});
}

void Game::update(const Controls& controls) {
  if (waves_ && frame_ % 260 == 0) spawn_squadron({130 + static_cast<float>(random_() % 340), -90});
  ++frame_;
  std::erase_if(bursts_, [](const Burst& burst) { return burst.age >= Burst::lifetime; });
  for (Burst& burst : bursts_) ++burst.age;

  if (!over()) {
    fly_player(controls);
    fly_enemies();
  }
  move_all_but_bullets();
  cast_bullets();
  world_.step();
  handle_contacts();
  remove_dead();
}

void Game::set_rules(Rules rules) {
  rules_ = rules;
  // What is already in flight follows the new rules too. The next step reports any pairs that result.
  for (const auto& [id, node] : scene_.nodes)
    world_.set_filter(id, filter_of(node.kind, rules_, world_.filter(id).group));
}

abut::Id Game::spawn(const Node& node, std::uint32_t group) {
  // The user value comes back in every contact. Here it is the damage that a projectile does.
  const std::uint64_t damage = node.kind == Kind::missile ? 3 : 1;
  const abut::Id id = with_shape(node.kind, scene_.position(node), [&](const auto& shape) {
    return world_.add(shape, filter_of(node.kind, rules_, group), damage);
  });
  scene_.nodes.emplace(id, node);
  return id;
}

abut::Id Game::spawn_squadron(Vec at) {
  const abut::Id leader =
      spawn({.kind = Kind::leader, .offset = at, .velocity = {0, 1}, .health = 10}, ++last_group_);
  for (const Vec offset : {Vec{-88, 24}, Vec{-36, 66}, Vec{36, 66}, Vec{88, 24}}) {
    const int age = static_cast<int>(random_() % 100);  // so that they do not all fire together
    spawn({.kind = Kind::escort, .offset = offset, .parent = leader, .health = 2, .age = age}, ++last_group_);
  }
  return leader;
}

void Game::fly_player(const Controls& controls) {
  Vec& at = scene_.nodes.at(player_).offset;
  at = at + controls.steer.with_length(5.5F);
  at = {std::clamp(at.x, 20.0F, field.x - 20), std::clamp(at.y, 20.0F, field.y - 20)};
  if (!controls.fire || frame_ < reloaded_at_) return;

  reloaded_at_ = frame_ + 8;
  const int sides = frame_ < spread_until_ ? 1 : 0;
  for (int side = -sides; side <= sides; ++side)
    spawn({Kind::player_bullet, at, Vec{static_cast<float>(side), -8}.with_length(bullet_speed)});
}

void Game::fly_enemies() {
  const Vec target = scene_.nodes.at(player_).offset;
  for (auto& [id, node] : scene_.nodes) {  // a std::map may grow while it is walked
    const Vec at = scene_.position(node), aim = target - at;
    if (node.kind == Kind::missile && node.age < 240)
      node.velocity = (node.velocity + aim.with_length(0.06F)).with_length(2.6F);
    if (node.kind == Kind::leader) node.velocity.x = 0.8F * std::cos(static_cast<float>(node.age) / 50);
    if (at.y < 0 || aim.y < 0) continue;

    const std::uint32_t group = world_.filter(id).group;
    if (node.kind == Kind::leader && node.age % 200 == 120) spawn({Kind::missile, at, {0, 2}}, group);
    if ((node.kind == Kind::leader && node.age % 70 == 0) ||
        (node.kind == Kind::escort && node.age % 190 == 0))
      spawn({Kind::enemy_bullet, at, aim.with_length(4)}, group);
  }
}

void Game::move_all_but_bullets() {
  for (auto& [id, node] : scene_.nodes) {
    ++node.age;
    if (node.kind != Kind::player_bullet) node.offset = node.offset + node.velocity;
  }
  // Only now that every parent has moved are the children's positions known.
  for (const auto& [id, node] : scene_.nodes)
    with_shape(node.kind, scene_.position(node), [&](const auto& shape) { world_.move(id, shape); });
}

/// A cast finds the first thing in a bullet's path. It sees this frame's moves without waiting for a step.
void Game::cast_bullets() {
  for (auto& [id, bullet] : scene_.nodes) {
    if (bullet.kind != Kind::player_bullet) continue;
    abut::Sphere<2> shot = std::get<abut::Sphere<2>>(world_.shape(id));
    const auto hit =
        world_.cast(shot, {bullet.velocity.x, bullet.velocity.y}, {.mask = world_.filter(id).mask});
    bullet.offset = bullet.offset + bullet.velocity * (hit ? hit->t : 1);
    shot.center = {bullet.offset.x, bullet.offset.y};
    world_.move(id, shot);
    if (hit) strike(id, hit->id, world_.user(id));
  }
}

/// One loop for each interaction. In each contact, `a` is of the first category and `b` of the second.
void Game::handle_contacts() {
  using namespace category;
  for (const abut::Contact contact : world_.began(enemy_bullet | missile, player | enemy))
    strike(contact.a, contact.b, contact.user_a);

  for (const abut::Contact contact : world_.began(player, enemy)) {
    hurt(contact.a, ramming_damage);
    hurt(contact.b, ramming_damage);
  }

  for (const abut::Contact contact : world_.began(player, pickup)) collect(contact.b);
}

void Game::remove_dead() {
  std::vector<abut::Id> gone;
  for (const auto& [id, node] : scene_.nodes)
    if (node.health <= 0 || has_left_field(scene_.position(node), node.kind)) gone.push_back(id);

  for (const abut::Id id : gone) {
    scene_.remove(id);
    world_.remove(id);
  }
}

void Game::hurt(abut::Id id, int damage) {
  Node& node = scene_.nodes.at(id);
  if (node.health <= 0) return;
  node.health -= damage;
  if (node.health > 0) return;

  const Vec at = scene_.position(node);
  bursts_.push_back({at, node.kind == Kind::leader ? 64.0F : 38.0F});
  if (node.kind != Kind::player && !over()) score_ += node.kind == Kind::leader ? 50 : 10;
  if (node.kind == Kind::leader) spawn({random_() % 2 == 0 ? Kind::repair : Kind::spread, at, {0, 2}});
}

void Game::strike(abut::Id projectile, abut::Id target, std::uint64_t damage) {
  Node& shot = scene_.nodes.at(projectile);
  if (shot.health <= 0) return;  // it is spent on the first thing that it meets
  shot.health = 0;
  bursts_.push_back({shot.offset, 12});
  hurt(target, static_cast<int>(damage));
}

void Game::collect(abut::Id pickup) {
  Node& item = scene_.nodes.at(pickup);
  int& health = scene_.nodes.at(player_).health;
  item.health = 0;
  if (item.kind == Kind::repair) health = std::min(health + 4, full_health);
  if (item.kind == Kind::spread) spread_until_ = frame_ + 600;
}

}  // namespace shooter
