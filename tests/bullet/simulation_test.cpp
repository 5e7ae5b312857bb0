// BulletBroadphase under a btDiscreteDynamicsWorld. Every step's pairs are checked against a double loop, and
// rays and sweeps against Bullet's own test of every object.
#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <BulletDynamics/Character/btKinematicCharacterController.h>
#include <btBulletDynamicsCommon.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <limits>
#include <memory>
#include <thread>

#include <abut/bullet.hpp>

#include "bullet/reference.hpp"
#include "scenes/random.hpp"

namespace abut::testing {
namespace {

using Objects = std::vector<const btCollisionObject*>;

btTransform at(const btVector3& position) { return btTransform(btQuaternion::getIdentity(), position); }

Objects sorted(Objects objects) {
  std::ranges::sort(objects);
  return objects;
}

Objects hit_by(const btCollisionWorld::AllHitsRayResultCallback& ray) {
  Objects objects;
  for (int i = 0; i < ray.m_collisionObjects.size(); ++i) objects.push_back(ray.m_collisionObjects[i]);
  return sorted(objects);
}

struct AllSweepHits : btCollisionWorld::ConvexResultCallback {
  Objects objects;

  btScalar addSingleResult(btCollisionWorld::LocalConvexResult& result, bool /*in_world_space*/) override {
    objects.push_back(result.m_hitCollisionObject);
    return 1;
  }
};

class CheckedWorld : public btDiscreteDynamicsWorld {
public:
  using btDiscreteDynamicsWorld::btDiscreteDynamicsWorld;

  PairRule rule = masks_agree;
  std::size_t most_pairs = 0;

  Proxies proxies() {
    Proxies all;
    for (int i = 0; i < getNumCollisionObjects(); ++i)
      all.push_back(m_collisionObjects[i]->getBroadphaseHandle());
    return all;
  }

  void computeOverlappingPairs() override {
    btDiscreteDynamicsWorld::computeOverlappingPairs();
    const std::vector<UidPair> expected = true_pairs(proxies(), rule);
    most_pairs = std::max(most_pairs, expected.size());
    if (!::testing::Test::HasFailure()) {
      EXPECT_EQ(cached_pairs(*getBroadphase()), expected);
    }
  }
};

class Simulation : public ::testing::Test {
protected:
  Simulation() { broadphase.getOverlappingPairCache()->setInternalGhostPairCallback(&ghost_callback); }

  void TearDown() override {
    while (!bodies.empty()) remove(bodies.size() - 1);
    for (btPairCachingGhostObject& ghost : ghosts)
      if (ghost.getBroadphaseHandle()) world.removeCollisionObject(&ghost);
    EXPECT_EQ(world.getPairCache()->getNumOverlappingPairs(), 0);
    EXPECT_EQ(dispatcher.getNumManifolds(), 0);
  }

  btRigidBody& add(btCollisionShape& shape, btScalar mass, const btVector3& position) {
    btVector3 inertia(0, 0, 0);
    if (mass > 0) shape.calculateLocalInertia(mass, inertia);
    btRigidBody& body = *bodies.emplace_back(std::make_unique<btRigidBody>(mass, nullptr, &shape, inertia));
    body.setCenterOfMassTransform(at(position));
    world.addRigidBody(&body);
    return body;
  }

  btRigidBody& drop(const btVector3& position) {
    return add(random.below(2) == 0 ? static_cast<btCollisionShape&>(cube) : ball, 1, position);
  }

  void remove(std::size_t index) {
    world.removeRigidBody(bodies[index].get());
    bodies.erase(bodies.begin() + static_cast<std::ptrdiff_t>(index));
  }

  btPairCachingGhostObject& add_ghost(std::size_t which, btCollisionShape& shape, const btVector3& position) {
    btPairCachingGhostObject& ghost = ghosts[which];
    ghost.setCollisionShape(&shape);
    ghost.setWorldTransform(at(position));
    world.addCollisionObject(&ghost, btBroadphaseProxy::CharacterFilter, btBroadphaseProxy::AllFilter);
    return ghost;
  }

  void place(btCollisionObject& object, const btVector3& position) {
    object.setWorldTransform(at(position));
    world.updateSingleAabb(&object);
  }

  /// Square tiles whose tops are at y = 0.
  void lay_floor(int side) {
    for (int x = 0; x < side; ++x)
      for (int z = 0; z < side; ++z)
        add(tile, 0, btVector3(btScalar(2 * x - side), -0.5, btScalar(2 * z - side)));
  }

  void step() { world.stepSimulation(btScalar(1) / 60, 0); }

  btVector3 somewhere(double reach) {
    const btScalar x = random.between(-reach, reach), y = random.between(-1, 5),
                   z = random.between(-reach, reach);
    return {x, y, z};
  }

  void check_queries(double reach) {
    world.updateAabbs();  // a step ends by moving the bodies
    const btVector3 from = somewhere(reach);
    const btVector3 to = random.below(3) == 0 ? from - btVector3(0, 9, 0) : somewhere(reach);
    btCollisionWorld::AllHitsRayResultCallback ray(from, to), every_ray(from, to);
    AllSweepHits sweep, every_sweep;
    const auto margin = btScalar(0.1);
    const btVector3 skin(margin, margin, margin);
    btVector3 opposite, capsule_extents;
    capsule.getAabb(at({0, 0, 0}), opposite, capsule_extents);
    world.rayTest(from, to, ray);
    world.convexSweepTest(&capsule, at(from), at(to), sweep);
    for (btBroadphaseProxy* proxy : world.proxies()) {
      if (!every_ray.needsCollision(proxy)) continue;
      auto* const object = static_cast<btCollisionObject*>(proxy->m_clientObject);
      const btTransform& transform = object->getWorldTransform();
      // Bullet's tests have a tolerance, and now and then report a hit that passes outside the object's box.
      if (is_on_the_way(*proxy, from, to, skin))
        btCollisionWorld::rayTestSingle(at(from), at(to), object, object->getCollisionShape(), transform,
                                        every_ray);
      if (is_on_the_way(*proxy, from, to, capsule_extents + skin))
        btCollisionWorld::objectQuerySingle(&capsule, at(from), at(to), object, object->getCollisionShape(),
                                            transform, every_sweep, 0);
    }
    EXPECT_EQ(hit_by(ray), hit_by(every_ray));
    EXPECT_EQ(sorted(sweep.objects), sorted(every_sweep.objects));
    ray_hits += hit_by(ray).size();
    sweep_hits += sweep.objects.size();
    expect_aabb_test(broadphase, world.proxies(), from - btVector3(2, 2, 2), from + btVector3(2, 2, 2),
                     margin);
  }

  void expect_a_real_test(std::size_t pairs) const {
    EXPECT_GT(world.most_pairs, pairs);
    EXPECT_GT(ray_hits, 20U);
    EXPECT_GT(sweep_hits, 20U);
    EXPECT_EQ(broadphase.faults().bad_boxes + broadphase.faults().failed_allocations, 0U);
  }

  scenes::Random random{1};
  std::size_t ray_hits = 0, sweep_hits = 0;
  btBoxShape cube{{0.5, 0.5, 0.5}}, tile{{1, 0.5, 1}};
  btSphereShape ball{0.5};
  btCapsuleShape capsule{0.25, 1};
  btStaticPlaneShape ground{{0, 1, 0}, 0};
  std::vector<std::unique_ptr<btRigidBody>> bodies;
  std::array<btPairCachingGhostObject, 2> ghosts;

  btGhostPairCallback ghost_callback;
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  BulletBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  CheckedWorld world{&dispatcher, &broadphase, &solver, &configuration};
};

TEST_F(Simulation, APileMissesNothing) {
  add(ground, 0, {0, 0, 0});
  for (int y = 0; y < 5; ++y)
    for (int x = -2; x <= 2; ++x)
      for (int z = -2; z <= 2; ++z)
        drop(btVector3(btScalar(x), btScalar(y + 1), btScalar(z)) * btScalar(1.2) + somewhere(1) / 50);
  for (int frame = 0; frame < 90; ++frame) {
    world.getDispatchInfo().m_deterministicOverlappingPairs = frame % 8 == 7;
    step();
    check_queries(4);
  }
  expect_a_real_test(200);
  for (const auto& body : bodies) EXPECT_GT(body->getWorldTransform().getOrigin().y(), -0.25);
}

TEST_F(Simulation, ALevelWithMoversMissesNothing) {
  lay_floor(12);
  world.setForceUpdateAllAabbs(false);
  btRigidBody& platform = add(tile, 0, {0, 1, 0});
  platform.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
  platform.setActivationState(DISABLE_DEACTIVATION);
  for (int i = 0; i < 50; ++i) {
    btRigidBody& body = drop(somewhere(9) + btVector3(0, 2, 0));
    body.setLinearVelocity(somewhere(i % 10 == 0 ? 60 : 4));
    body.setCcdMotionThreshold(0.25);  // Bullet then sweeps the fast ones in the middle of its step
    body.setCcdSweptSphereRadius(0.25);
  }
  for (int frame = 0; frame < 90; ++frame) {
    platform.setWorldTransform(at({btScalar(frame) / 10, 1, 0}));
    step();
    check_queries(12);
  }
  expect_a_real_test(50);
}

TEST_F(Simulation, SpawningMissesNothing) {
  add(ground, 0, {0, 0, 0});
  btPairCachingGhostObject& trigger = add_ghost(0, tile, {0, 0.5, 0});
  trigger.setCollisionFlags(btCollisionObject::CF_NO_CONTACT_RESPONSE);
  for (int frame = 0; frame < 90; ++frame) {
    for (int i = 0; i < 5; ++i) {
      if (bodies.size() > 100) remove(1 + random.below(bodies.size() - 1));
      drop(somewhere(4) + btVector3(0, 1.5, 0));
    }
    check_queries(4);
    step();
    const std::vector<UidPair> pairs = cached_pairs(broadphase);
    const int uid = trigger.getBroadphaseHandle()->m_uniqueId;
    EXPECT_EQ(trigger.getNumOverlappingObjects(), std::ranges::count_if(pairs, [&](UidPair pair) {
                return pair.first == uid || pair.second == uid;
              }));
  }
  expect_a_real_test(100);
}

TEST_F(Simulation, GhostsSeeTheirOverlapsAtOnce) {
  btRigidBody& early = add(cube, 1, {0, 0, 0});
  btPairCachingGhostObject& ghost = add_ghost(0, ball, {0.5, 0, 0});
  ASSERT_EQ(ghost.getNumOverlappingObjects(), 1);
  EXPECT_EQ(ghost.getOverlappingObject(0), &early);

  add(cube, 1, {1, 0, 0});
  EXPECT_EQ(ghost.getNumOverlappingObjects(), 2);
  btRigidBody& visitor = add(cube, 1, {9, 0, 0});
  place(visitor, {0, 0.5, 0});
  EXPECT_EQ(ghost.getNumOverlappingObjects(), 3);
  const btPairCachingGhostObject& other = add_ghost(1, ball, {20, 0, 0});
  place(ghost, {20, 0.5, 0});
  EXPECT_EQ(other.getNumOverlappingObjects(), 1);

  // None of the first three was ever a pair at a step.
  world.performDiscreteCollisionDetection();
  ASSERT_EQ(ghost.getNumOverlappingObjects(), 1);
  EXPECT_EQ(ghost.getOverlappingObject(0), &other);
  world.removeCollisionObject(&ghosts[1]);
  EXPECT_EQ(ghost.getNumOverlappingObjects(), 0);
}

TEST_F(Simulation, ACharacterWalksUpToAWall) {
  lay_floor(10);
  add(tile, 0, {6, 0.5, 0});
  add(tile, 0, {6, 1.5, 0});
  btPairCachingGhostObject& ghost = add_ghost(0, capsule, {-6, 1, 0});
  ghost.setCollisionFlags(btCollisionObject::CF_CHARACTER_OBJECT);
  btKinematicCharacterController character(&ghost, &capsule, 0.25, {0, 1, 0});
  ghost.setWorldTransform(at({-6, 1, 0}));  // the controller has turned it
  character.setWalkDirection({0.125, 0, 0});
  world.addAction(&character);
  for (int frame = 0; frame < 120; ++frame) step();
  world.removeAction(&character);
  EXPECT_NEAR(ghost.getWorldTransform().getOrigin().x(), 4.75, 0.25);
  EXPECT_NEAR(ghost.getWorldTransform().getOrigin().y(), 0.75, 0.25);
}

TEST_F(Simulation, AFilterCallbackOverridesTheMasks) {
  // It pairs the floor's tiles, which their masks do not, and refuses a third of the rest.
  RuleFilter filter([](const btBroadphaseProxy& a, const btBroadphaseProxy& b) {
    return (a.m_uniqueId + b.m_uniqueId) % 3 != 0;
  });
  lay_floor(5);
  for (int i = 0; i < 40; ++i) drop(somewhere(3) + btVector3(0, 1.5, 0));
  for (int frame = 0; frame < 60; ++frame) {
    const bool is_set = frame < 30;
    world.getPairCache()->setOverlapFilterCallback(is_set ? &filter : nullptr);
    world.rule = is_set ? filter.rule : masks_agree;
    step();
    check_queries(4);
  }
  expect_a_real_test(50);
}

TEST_F(Simulation, RemovalReadsNoOtherPair) {
  add(ground, 0, {0, 0, 0});
  for (int x = 0; x < 20; ++x) add(cube, 1, {btScalar(2 * x), 0.5, 0});
  step();
  ASSERT_EQ(dispatcher.getNumManifolds(), 20);

  // A decoy, which a search of all the pairs would take for one of the removed body's.
  btBroadphasePair& decoy = world.getPairCache()->getOverlappingPairArray()[0];
  ASSERT_NE(decoy.m_pProxy1, bodies[10]->getBroadphaseHandle());
  btBroadphaseProxy* const its_own = std::exchange(decoy.m_pProxy1, bodies[10]->getBroadphaseHandle());
  remove(10);
  decoy.m_pProxy1 = its_own;
  EXPECT_EQ(dispatcher.getNumManifolds(), 19);
  EXPECT_EQ(cached_pairs(broadphase), true_pairs(world.proxies()));
}

TEST_F(Simulation, ANearCallbackMayRemoveTheBodyThatItIsAbout) {
  static btDiscreteDynamicsWorld* owner = nullptr;  // a near callback is a plain function
  owner = &world;
  add(ground, 0, {0, 0, 0});
  for (int x = 0; x < 10; ++x) add(cube, 1, {btScalar(x), 0.5, 0}).setUserIndex(x);
  step();

  dispatcher.setNearCallback(
      [](btBroadphasePair& pair, btCollisionDispatcher& caller, const btDispatcherInfo& info) {
        auto* const body = static_cast<btRigidBody*>(pair.m_pProxy1->m_clientObject);
        if (body->getUserIndex() % 2 == 1) owner->removeRigidBody(body);
        btCollisionDispatcher::defaultNearCallback(pair, caller, info);
      });
  world.performDiscreteCollisionDetection();
  EXPECT_EQ(world.getNumCollisionObjects(), 6);
  EXPECT_EQ(dispatcher.getNumManifolds(), 5);
  EXPECT_EQ(cached_pairs(broadphase), true_pairs(world.proxies()));
}

TEST_F(Simulation, ABodyWithABadBoxSitsOut) {
  btBoxShape inside_out({-1, -1, -1});
  add(ground, 0, {0, 0, 0});
  const btRigidBody& hollow = add(inside_out, 0, {0, 0, 0});
  EXPECT_EQ(broadphase.faults().last_bad_object, &hollow);
  btRigidBody& lost = add(tile, 0, {0, 1, 0});
  add(cube, 1, {0, 2, 0});
  step();
  EXPECT_EQ(cached_pairs(broadphase).size(), 2U);

  place(lost, {std::numeric_limits<btScalar>::quiet_NaN(), 0, 0});
  EXPECT_EQ(broadphase.faults().last_bad_object, &lost);
  step();
  EXPECT_EQ(cached_pairs(broadphase).size(), 1U);
  place(lost, {0, 1, 0});
  step();
  EXPECT_EQ(cached_pairs(broadphase).size(), 2U);
}

TEST_F(Simulation, ThreadsCastRaysAtOnce) {
  lay_floor(10);
  std::atomic<int> hits = 0;
  const auto cast_down = [&] {
    for (int x = -9; x < 9; ++x) {
      const btVector3 from(btScalar(x) + btScalar(0.25), 5, 0), to = from - btVector3(0, 9, 0);
      btCollisionWorld::ClosestRayResultCallback ray(from, to);
      world.rayTest(from, to, ray);
      hits += ray.hasHit() ? 1 : 0;
    }
  };
  std::thread other(cast_down);
  cast_down();
  other.join();
  EXPECT_EQ(hits, 36);
}

struct CountContacts : btCollisionWorld::ContactResultCallback {
  int count = 0;

  btScalar addSingleResult(btManifoldPoint& point, const btCollisionObjectWrapper* /*a*/, int /*part*/,
                           int /*index*/, const btCollisionObjectWrapper* /*b*/, int /*part*/,
                           int /*index*/) override {
    count += point.getDistance() < 0 ? 1 : 0;
    return 0;
  }
};

/// Whether a ray, a sweep and a contact test each find the edge of a ball that has left its box behind.
std::array<bool, 3> finds_moved_ball(btBroadphaseInterface&& broadphase, btScalar move) {
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btSphereShape ball(1), grain(btScalar(0.002));
  btCollisionObject body, probe;
  body.setCollisionShape(&ball);
  probe.setCollisionShape(&grain);
  btCollisionWorld world(&dispatcher, &broadphase, &configuration);
  world.addCollisionObject(&body);
  world.updateAabbs();
  body.setWorldTransform(at({move, 0, 0}));

  const btVector3 edge(1 + move - btScalar(0.005), 0, 0), from = edge + btVector3(0, 5, 0),
                                                          to = edge - btVector3(0, 5, 0);
  btCollisionWorld::ClosestRayResultCallback ray(from, to);
  AllSweepHits sweep;
  CountContacts contacts;
  world.rayTest(from, to, ray);
  world.convexSweepTest(&grain, at(from), at(to), sweep);
  probe.setWorldTransform(at(edge));
  world.contactTest(&probe, contacts);
  return {ray.hasHit(), !sweep.objects.empty(), contacts.count > 0};
}

TEST(AsDbvt, QueriesFindABodyThatMovedSinceItsBoxWasUpdated) {
  for (const double move : {0.0, 0.04, 0.07}) {
    constexpr std::array all{true, true, true};
    EXPECT_EQ(finds_moved_ball(btDbvtBroadphase(), btScalar(move)), all) << move;
    EXPECT_EQ(finds_moved_ball(BulletBroadphase(), btScalar(move)), all) << move;
  }
}

/// How many of the cubes at x = 2, 4 ... 20 a ray from the origin finds.
std::size_t cubes_found(btBroadphaseInterface&& broadphase, btScalar to, btScalar step, btScalar lambda_max) {
  Proxies cubes;
  for (int x = 2; x <= 20; x += 2)
    cubes.push_back(
        broadphase.createProxy({btScalar(x), -1, -1}, {btScalar(x + 1), 1, 1}, 0, nullptr, 1, -1, nullptr));
  Collector collector;
  collector.m_rayDirectionInverse = {1 / step, BT_LARGE_FLOAT, BT_LARGE_FLOAT};
  std::ranges::fill(collector.m_signs, 0U);
  collector.m_lambda_max = lambda_max;
  broadphase.rayTest({0, 0, 0}, {to, 0, 0}, collector);
  for (btBroadphaseProxy* cube : cubes) broadphase.destroyProxy(cube, nullptr);
  return collector.found.size();
}

TEST(AsDbvt, ARayGoesOnToLambdaMax) {
  const auto expect = [](btScalar to, btScalar step, btScalar lambda_max, std::size_t cubes) {
    EXPECT_EQ(cubes_found(btDbvtBroadphase(), to, step, lambda_max), cubes);
    EXPECT_EQ(cubes_found(BulletBroadphase(), to, step, lambda_max), cubes);
  };
  expect(5, 1, 5, 2);
  expect(1, 1, 9, 4);
  expect(0, 1, 9, 4);
  expect(3, 3, 5, 7);
  expect(1, 1, BT_LARGE_FLOAT, 10);
  expect(1, 1, std::numeric_limits<btScalar>::infinity(), 10);
}

}  // namespace
}  // namespace abut::testing
