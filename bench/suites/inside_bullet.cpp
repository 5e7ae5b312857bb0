// Bullet's own simulations, with BulletBroadphase and with btDbvtBroadphase.
#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletDynamicsCommon.h>
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <deque>
#include <memory>
#include <stdexcept>

#include <abut/bullet.hpp>
#include <abut/find_pairs.hpp>

#include "frames/replay.hpp"
#include "harness/clock.hpp"
#include "scenes/random.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

constexpr int bullet_runs = 3;
constexpr std::size_t bullet_frames = 40;

/// Adds up the time of the calls that end in the broad phase. Bullet's own work on their way, such as
/// computing each box, is part of it.
class TimedWorld final : public btDiscreteDynamicsWorld {
public:
  using btDiscreteDynamicsWorld::btDiscreteDynamicsWorld;

  void count(auto work) { broad_seconds += seconds_in(Clock::thread, work); }
  void updateAabbs() override {
    count([&] { btDiscreteDynamicsWorld::updateAabbs(); });
  }
  void computeOverlappingPairs() override {
    count([&] { btDiscreteDynamicsWorld::computeOverlappingPairs(); });
  }

  double broad_seconds = 0;
};

btTransform placed_at(const btVector3& position) {
  return btTransform(btQuaternion::getIdentity(), position);
}

/// A world, and the pieces that the scenes are made of.
class Stage {
public:
  explicit Stage(btBroadphaseInterface& broadphase)
      : world_(&dispatcher_, &broadphase, &solver_, &configuration_) {
    world_.setForceUpdateAllAabbs(false);  // or both would be handed every resting body's box in each step
    world_.getPairCache()->setInternalGhostPairCallback(&ghost_callback_);
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  /// With no pairs left, btDbvtBroadphase does not search them all for each body.
  ~Stage() {
    btOverlappingPairCache& cache = *world_.getPairCache();
    while (cache.getNumOverlappingPairs() > 0) {
      const btBroadphasePair& last = cache.getOverlappingPairArray()[cache.getNumOverlappingPairs() - 1];
      cache.removeOverlappingPair(last.m_pProxy0, last.m_pProxy1, &dispatcher_);
    }
  }

  TimedWorld& world() { return world_; }

  /// Columns of ten, which topple into each other.
  void build_pile(std::size_t count) {
    add(ground_, 0, {0, 0, 0});
    const auto side = static_cast<std::size_t>(std::sqrt(static_cast<double>(count) / 10)) + 1;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t column = i / 10, row = column / side;
      const btVector3 place(btScalar(column % side), btScalar(i % 10) + 0.5F, btScalar(row));
      add_mover(place * 1.2F + around(0.09F));
    }
  }

  /// Bodies that drift with no gravity, and fill a twentieth of their space.
  void build_swarm(std::size_t count) {
    world_.setGravity({0, 0, 0});
    reach_ = std::cbrt(20 * static_cast<float>(count)) / 2;
    for (std::size_t i = 0; i < count; ++i) add_mover(around(reach_)).setLinearVelocity(around(4));
  }

  /// A floor of tiles with a crate on one in four, and a body that slides over it for every 50 of those.
  void build_level(std::size_t count) {
    const int half = static_cast<int>(std::sqrt(static_cast<double>(count) * 0.8)) / 2;
    reach_ = static_cast<float>(2 * half);
    std::vector<btVector3> places;
    for (int x = -half; x < half; ++x)
      for (int z = -half; z < half; ++z) places.emplace_back(btScalar(2 * x), -0.5F, btScalar(2 * z));
    // Row by row, btDbvtBroadphase would take seconds to load them.
    for (std::size_t i = places.size(); i > 1; --i) std::swap(places[i - 1], places[random_.below(i)]);
    for (const btVector3& place : places) {
      add(tile_, 0, place);
      if (random_.below(4) == 0) add(cube_, 0, place + btVector3(0, 1, 0));
    }
    for (std::size_t i = 0; i < count / 50; ++i) add_mover(on_floor(2)).setLinearVelocity(around(6));
  }

  /// The level, with a character controller for every 500 objects.
  void build_game(std::size_t count) {
    build_level(count);
    for (std::size_t i = 0; i <= count / 500; ++i) {
      btPairCachingGhostObject& ghost = ghosts_.emplace_back();
      ghost.setCollisionShape(&capsule_);
      ghost.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
      btKinematicCharacterController& character =
          characters_.emplace_back(&ghost, &capsule_, 0.25F, btVector3(0, 1, 0));
      ghost.setWorldTransform(placed_at(on_floor(2)));
      character.setWalkDirection(around(0.1F) * btVector3(1, 0, 1));
      world_.addCollisionObject(&ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::AllFilter);
      world_.addAction(&character);
    }
  }

  /// Each character casts ten rays.
  void look_around() {
    world_.count([&] {
      for (const btPairCachingGhostObject& ghost : ghosts_) {
        for (int i = 0; i < 10; ++i) {
          const btVector3 from = ghost.getWorldTransform().getOrigin() + btVector3(0, 1, 0);
          const btVector3 to = from + around(30) * btVector3(1, 0.1F, 1);
          btCollisionWorld::ClosestRayResultCallback ray(from, to);
          world_.rayTest(from, to, ray);
        }
      }
    });
  }

  /// Removes one of the swarm in a hundred, and adds it again somewhere else.
  void respawn() {
    world_.count([&] {
      for (std::size_t i = 0; i <= bodies_.size() / 100; ++i) {
        btRigidBody& body = bodies_[random_.below(bodies_.size())];
        world_.removeRigidBody(&body);
        body.setCenterOfMassTransform(placed_at(around(reach_)));
        world_.addRigidBody(&body);
      }
    });
  }

  /// Each simulation goes its own way, since the order of the pairs differs. So each is checked by itself.
  void require_every_pair(const std::string& whose) {
    world_.performDiscreteCollisionDetection();
    std::vector<btBroadphaseProxy*> proxies;
    std::vector<Box<3, btScalar>> boxes;
    for (int i = 0; i < world_.getNumCollisionObjects(); ++i) {
      btBroadphaseProxy* const proxy =
          proxies.emplace_back(world_.getCollisionObjectArray()[i]->getBroadphaseHandle());
      const btVector3 &min = proxy->m_aabbMin, &max = proxy->m_aabbMax;
      boxes.push_back({{min.x(), min.y(), min.z()}, {max.x(), max.y(), max.z()}});
    }
    btOverlappingPairCache& cache = *world_.getPairCache();
    for (const auto [a, b] : find_pairs(boxes))
      if (cache.needsBroadphaseCollision(proxies[a], proxies[b]) && !cache.findPair(proxies[a], proxies[b]))
        throw std::runtime_error(fmt::format("{} lacks the pair of objects {} and {}", whose, a, b));
  }

private:
  btVector3 around(float reach) {
    return {random_.between(-reach, reach), random_.between(-reach, reach), random_.between(-reach, reach)};
  }
  btVector3 on_floor(float height) {
    return around(reach_ * 0.9F) * btVector3(1, 0, 1) + btVector3(0, height, 0);
  }

  btRigidBody& add(btCollisionShape& shape, btScalar mass, const btVector3& position) {
    btVector3 inertia(0, 0, 0);
    if (mass > 0) shape.calculateLocalInertia(mass, inertia);
    btRigidBody& body = bodies_.emplace_back(mass, nullptr, &shape, inertia);
    body.setCenterOfMassTransform(placed_at(position));
    world_.addRigidBody(&body);
    return body;
  }

  btRigidBody& add_mover(const btVector3& position) {
    return add(random_.below(2) == 0 ? static_cast<btCollisionShape&>(cube_) : ball_, 1, position);
  }

  scenes::Random random_{3};
  float reach_ = 0;
  btBoxShape cube_{{0.5F, 0.5F, 0.5F}}, tile_{{1, 0.5F, 1}};
  btSphereShape ball_{0.5F};
  btCapsuleShape capsule_{0.25F, 1};
  btStaticPlaneShape ground_{{0, 1, 0}, 0};
  std::deque<btRigidBody> bodies_;
  std::deque<btPairCachingGhostObject> ghosts_;
  std::deque<btKinematicCharacterController> characters_;

  btGhostPairCallback ghost_callback_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btSequentialImpulseConstraintSolver solver_;
  TimedWorld world_;
};

struct BulletScene {
  const char* name;
  std::size_t objects;
  std::size_t warm_up;  ///< Frames, enough for what is dropped to land.
  void (Stage::*build)(std::size_t);
  void (Stage::*before_step)() = nullptr;
};

constexpr std::array<BulletScene, 5> bullet_scenes = {{
    {"pile", 3000, 40, &Stage::build_pile},
    {"swarm", 10'000, 10, &Stage::build_swarm},
    {"spawning", 10'000, 10, &Stage::build_swarm, &Stage::respawn},
    {"level", 50'000, 30, &Stage::build_level},
    {"game", 50'000, 30, &Stage::build_game, &Stage::look_around},
}};

struct StepTimes {
  FrameTimes broad, whole;

  void keep_least(const StepTimes& run) {
    if (whole.seconds.empty()) *this = run;
    broad.keep_least(run.broad);
    whole.keep_least(run.whole);
  }
};

template <class Broadphase>
StepTimes simulate(const BulletScene& scene, const char* name, const Settings& settings) {
  Broadphase broadphase;
  const auto stage = std::make_unique<Stage>(broadphase);
  (*stage.*scene.build)(settings.size(scene.objects));
  const auto play_frame = [&] {
    if (scene.before_step) (*stage.*scene.before_step)();
    stage->world().stepSimulation(btScalar(1) / 60, 0);
  };
  for (std::size_t frame = 0; frame < scene.warm_up; ++frame) {
    play_frame();
    // By now it has moved what rests to a tree of its own.
    if constexpr (requires { broadphase.optimize(); })
      if (frame == 4) broadphase.optimize();
  }

  StepTimes times;
  for (std::size_t frame = 0; frame < settings.frames_or(bullet_frames); ++frame) {
    stage->world().broad_seconds = 0;
    times.whole.seconds.push_back(seconds_in(Clock::thread, play_frame));
    times.broad.seconds.push_back(stage->world().broad_seconds);
  }
  stage->require_every_pair(fmt::format("{}: {}", scene.name, name));
  return times;
}

}  // namespace

void run_inside_bullet(const Settings& settings, Report& report) {
  Table table{{"case", "objects", "time of", "abut mean", "abut slowest", "Dbvt mean", "Dbvt slowest",
               "lead in the mean", "lead in the slowest"}};
  for (const BulletScene& scene : bullet_scenes) {
    if (!settings.wants_case(fmt::format("bullet-{}", scene.name))) continue;
    show_progress(scene.name);
    StepTimes ours, theirs;
    for (int run = 0; run < bullet_runs; ++run) {
      ours.keep_least(simulate<BulletBroadphase>(scene, "BulletBroadphase", settings));
      if (settings.peers) theirs.keep_least(simulate<btDbvtBroadphase>(scene, "btDbvtBroadphase", settings));
    }
    const auto add_row = [&](const char* part, const FrameTimes& abut, const FrameTimes& dbvt) {
      table.add({scene.name, Entry::count(settings.size(scene.objects)), part, abut.mean_ms(),
                 abut.slowest_ms(), dbvt.mean_ms(), dbvt.slowest_ms(),
                 Entry::ratio(dbvt.mean_ms() / abut.mean_ms()),
                 Entry::ratio(dbvt.slowest_ms() / abut.slowest_ms())});
    };
    add_row("broad phase", ours.broad, theirs.broad);
    add_row("whole step", ours.whole, theirs.whole);
  }
  if (table.rows.empty()) return;
  report.heading("bullet",
                 fmt::format("Milliseconds a frame in a btDiscreteDynamicsWorld, with BulletBroadphase and "
                             "with btDbvtBroadphase. Each frame's time is its least in {} identical runs.",
                             bullet_runs));
  report.table("bullet", table);
}

}  // namespace abut::bench
