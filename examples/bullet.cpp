// Bullet with abut as its broad phase: crates fall through a trigger onto the ground, and a ray finds the top
// one.
#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <deque>
#include <iostream>
#include <set>

#include <abut/bullet.hpp>

namespace {

btTransform at_height(btScalar y) { return btTransform(btQuaternion::getIdentity(), {0, y, 0}); }

}  // namespace

int main() {
  // Bullet owns none of these, and they must outlive its world.
  btStaticPlaneShape plane({0, 1, 0}, 0);
  btBoxShape cube({0.5, 0.5, 0.5}), sheet({5, 0.125, 5});
  btRigidBody ground(0, nullptr, &plane);
  std::deque<btRigidBody> crates;
  btGhostObject trigger;
  btGhostPairCallback tell_ghosts;

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  abut::BulletBroadphase broadphase;  // in place of btDbvtBroadphase; all the rest is plain Bullet
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
  world.getPairCache()->setInternalGhostPairCallback(&tell_ghosts);
  world.addRigidBody(&ground);

  trigger.setCollisionShape(&sheet);
  trigger.setWorldTransform(at_height(6));
  trigger.setCollisionFlags(btCollisionObject::CF_NO_CONTACT_RESPONSE);
  world.addCollisionObject(&trigger, btBroadphaseProxy::SensorTrigger, btBroadphaseProxy::DefaultFilter);

  std::set<const btCollisionObject*> seen;
  for (int frame = 0; frame < 600; ++frame) {
    if (frame % 100 == 0 && crates.size() < 4) {
      btRigidBody& crate = crates.emplace_back(1, nullptr, &cube);  // with no inertia given, it cannot tip
      crate.setCenterOfMassTransform(at_height(8));
      world.addRigidBody(&crate);
    }
    world.stepSimulation(btScalar(1) / 60, 0);
    for (int i = 0; i < trigger.getNumOverlappingObjects(); ++i) seen.insert(trigger.getOverlappingObject(i));
  }
  std::cout << seen.size() << " crates fell through the trigger\n";

  const btVector3 from(0, 5, 0), to(0, -1, 0);
  btCollisionWorld::ClosestRayResultCallback ray(from, to);
  world.rayTest(from, to, ray);
  if (ray.hasHit()) std::cout << "the stack is " << std::round(ray.m_hitPointWorld.y()) << " high\n";
}
