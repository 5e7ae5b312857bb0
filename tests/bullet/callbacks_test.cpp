// BulletBroadphase by itself: callbacks that call back, bad input, and too little memory.
#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <gtest/gtest.h>

#include <limits>
#include <set>
#include <stdexcept>

#include <abut/bullet.hpp>

#include "bullet/reference.hpp"
#include "scenes/random.hpp"
#include "support/allocations.hpp"

namespace abut::testing {
namespace {

constexpr btScalar not_a_number = std::numeric_limits<btScalar>::quiet_NaN();
constexpr btScalar infinite = std::numeric_limits<btScalar>::infinity();

struct OverlapVisitor : btOverlapCallback {
  std::function<bool(btBroadphasePair&)> visit;
  bool processOverlap(btBroadphasePair& pair) override { return visit(pair); }
};

/// Makes random calls, on boxes with whole coordinates so that many only touch. As the cache's ghost callback
/// it keeps its own set of the pairs, and every callback may make another such call.
class Meddler : public btOverlappingPairCallback {
public:
  explicit Meddler(std::uint64_t seed) : random_(seed) { cache().setInternalGhostPairCallback(this); }

  btOverlappingPairCache& cache() { return *broadphase.getOverlappingPairCache(); }

  void act() {
    const std::size_t choice = random_.below(20);
    if (proxies.size() < 10 || (choice < 4 && proxies.size() < 60)) return create();
    btBroadphaseProxy* const proxy = proxies[random_.below(proxies.size())];
    if (choice < 7) return destroy(proxy);
    if (choice == 7) return query();
    if (choice == 8) return traverse();
    if (choice == 9) return broadphase.calculateOverlappingPairs(&dispatcher_);
    if (choice == 10) return cache().sortOverlappingPairs(&dispatcher_);
    if (choice == 11) proxy->m_collisionFilterMask = bits();
    if (choice == 12) cache().addOverlappingPair(proxy, proxies[0]);
    move(proxy);
  }

  /// Steps with the callbacks kept quiet, and checks everything.
  void check(const PairRule& rule) {
    depth_ += max_depth;
    broadphase.calculateOverlappingPairs(&dispatcher_);
    const std::vector<UidPair> expected = true_pairs(proxies, rule);
    EXPECT_EQ(cached_pairs(broadphase), expected);
    EXPECT_EQ(std::vector(announced_.begin(), announced_.end()), expected);
    expect_aabb_test(broadphase, proxies, {2, 2, 2}, {4, 4, 4});
    depth_ -= max_depth;
  }

  void meddle() {
    if (depth_ >= max_depth || random_.below(8) != 0) return;
    ++depth_;
    ++nested_calls;
    act();
    --depth_;
  }

  btBroadphasePair* addOverlappingPair(btBroadphaseProxy* a, btBroadphaseProxy* b) override {
    EXPECT_TRUE(announced_.insert(uids(a, b)).second);
    meddle();
    return nullptr;
  }
  void* removeOverlappingPair(btBroadphaseProxy* a, btBroadphaseProxy* b,
                              btDispatcher* /*dispatcher*/) override {
    EXPECT_EQ(announced_.erase(uids(a, b)), 1U);
    meddle();
    return nullptr;
  }
  void removeOverlappingPairsContainingProxy(btBroadphaseProxy* /*proxy*/,
                                             btDispatcher* /*dispatcher*/) override {
    ADD_FAILURE() << "btGhostPairCallback cannot do this";
  }

  BulletBroadphase broadphase;
  Proxies proxies;
  std::size_t nested_calls = 0;

private:
  static constexpr int max_depth = 2;

  int bits() { return random_.below(2) == 0 ? -1 : static_cast<int>(random_.below(4)); }

  std::pair<btVector3, btVector3> box() {
    btVector3 min(0, 0, 0), max(0, 0, 0);
    for (int d = 0; d < 3; ++d) {
      min[d] = btScalar(random_.below(6));
      max[d] = min[d] + btScalar(random_.below(3));
    }
    const std::array odd = {not_a_number, btScalar(-1), infinite};
    if (const std::size_t choice = random_.below(40); choice < odd.size()) max[1] = odd[choice];
    return {min, max};
  }

  void create() {
    const auto [min, max] = box();
    btCollisionObject* const object = random_.below(4) == 0 ? &ghost_ : &body_;
    const int group = bits(), mask = bits();
    btBroadphaseProxy* const proxy = broadphase.createProxy(min, max, 0, object, group, mask, &dispatcher_);
    proxies.push_back(proxy);
  }

  void destroy(btBroadphaseProxy* proxy) {
    std::erase(proxies, proxy);
    broadphase.destroyProxy(proxy, &dispatcher_);
  }

  void move(btBroadphaseProxy* proxy) {
    if (std::ranges::find(proxies, proxy) == proxies.end()) return;
    const auto [min, max] = box();
    broadphase.setAabb(proxy, min, max, &dispatcher_);
  }

  void query() {
    Collector collector;
    collector.on_proxy = [&](const btBroadphaseProxy* proxy) {
      if (depth_ == 0) {  // deeper down, there may be one that is not listed yet
        EXPECT_NE(std::ranges::find(proxies, proxy), proxies.end());
      }
      meddle();
    };
    const auto [min, max] = box();
    broadphase.aabbTest(min, max, collector);
    broadphase.rayTest(min, max, collector, {-1, -1, -1}, {1, 1, 1});
  }

  void traverse() {
    OverlapVisitor visitor;
    visitor.visit = [&](const btBroadphasePair& pair) {
      EXPECT_TRUE(announced_.contains(uids(pair.m_pProxy0, pair.m_pProxy1)));
      meddle();
      return false;
    };
    cache().processAllOverlappingPairs(&visitor, &dispatcher_);
  }

  scenes::Random random_;
  int depth_ = 0;
  std::set<UidPair> announced_;
  btGhostObject ghost_;
  btCollisionObject body_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
};

bool by_uids(const btBroadphaseProxy& a, const btBroadphaseProxy& b) {
  return (a.m_uniqueId + b.m_uniqueId) % 3 != 0;
}

TEST(Callbacks, MayCallBackInAnyWay) {
  for (std::uint64_t seed = 0; seed < 8 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Meddler meddler(seed);
    RuleFilter filter([&](const btBroadphaseProxy& a, const btBroadphaseProxy& b) {
      meddler.meddle();
      return by_uids(a, b);
    });
    const bool has_filter = seed % 2 == 1;
    if (has_filter) meddler.cache().setOverlapFilterCallback(&filter);
    for (int round = 0; round < 100 && !HasFailure(); ++round) {
      for (int call = 0; call < 6; ++call) meddler.act();
      meddler.check(has_filter ? by_uids : masks_agree);
    }
    EXPECT_GT(meddler.nested_calls, 50U);
  }
}

/// Unit cubes along x, each touching the next.
struct Row {
  explicit Row(int count = 0) {
    proxies.reserve(400);
    extend(count);
  }

  void extend(int count) {
    for (int i = 0; i < count; ++i) {
      const auto x = btScalar(proxies.size());
      if (auto* const proxy = broadphase.createProxy({x, 0, 0}, {x + 1, 1, 1}, 0, nullptr, 1, -1, nullptr))
        proxies.push_back(proxy);
    }
  }

  void lift(std::size_t i, btScalar y) {
    broadphase.setAabb(proxies[i], {btScalar(i), y, 0}, {btScalar(i + 1), y + 1, 1}, nullptr);
  }

  std::vector<UidPair> step() {
    broadphase.calculateOverlappingPairs(nullptr);
    return cached_pairs(broadphase);
  }

  std::size_t hits(const btVector3& from, const btVector3& to) {
    Collector collector;
    broadphase.rayTest(from, to, collector);
    return collector.found.size();
  }

  btOverlappingPairCache& cache() { return *broadphase.getOverlappingPairCache(); }

  BulletBroadphase broadphase;
  Proxies proxies;
};

TEST(Callbacks, ATraversalReachesEveryPairThatIsLeft) {
  Row row(10);
  row.step();
  std::vector<UidPair> visited;
  OverlapVisitor visitor;
  visitor.visit = [&](const btBroadphasePair& pair) {
    if (visited.size() == 2) {
      row.broadphase.destroyProxy(row.proxies[0], nullptr);
      row.broadphase.destroyProxy(row.proxies[5], nullptr);
    }
    visited.push_back(uids(pair.m_pProxy0, pair.m_pProxy1));
    return visited.size() == 4;
  };
  row.cache().processAllOverlappingPairs(&visitor, nullptr);
  EXPECT_EQ(visited, (std::vector<UidPair>{{1, 2}, {2, 3}, {3, 4}, {4, 5}, {7, 8}, {8, 9}, {9, 10}}));
  EXPECT_EQ(cached_pairs(row.broadphase), (std::vector<UidPair>{{2, 3}, {3, 4}, {7, 8}, {8, 9}, {9, 10}}));
}

TEST(Callbacks, ARefusedOrRemovedPairComesBackWhenABodyMoves) {
  Row row(3);
  bool allowed = false;
  RuleFilter filter([&](const btBroadphaseProxy& /*a*/, const btBroadphaseProxy& /*b*/) { return allowed; });
  row.cache().setOverlapFilterCallback(&filter);
  EXPECT_EQ(row.step().size(), 0U);
  row.lift(1, 0.125);
  EXPECT_EQ(row.step().size(), 0U);
  allowed = true;
  row.lift(1, 0.25);
  EXPECT_EQ(row.step().size(), 2U);

  row.cache().removeOverlappingPairsContainingProxy(row.proxies[1], nullptr);
  EXPECT_EQ(row.step().size(), 0U);
  row.lift(2, 0.25);
  EXPECT_EQ(row.step(), (std::vector<UidPair>{{2, 3}}));
}

TEST(Callbacks, TheStepAfterOneHasThrownIsWhole) {
  Row row(2);
  int calls = 0;
  RuleFilter filter([&](const btBroadphaseProxy& /*a*/, const btBroadphaseProxy& /*b*/) {
    if (++calls == 4) throw std::runtime_error("the program's own");
    return true;
  });
  row.cache().setOverlapFilterCallback(&filter);
  row.step();
  row.extend(8);
  EXPECT_THROW(row.step(), std::runtime_error);
  EXPECT_EQ(row.step().size(), 9U);
}

TEST(Rays, OfAnyLengthThrowNothing) {
  constexpr btScalar most = std::numeric_limits<btScalar>::max();
  Row row(300);
  EXPECT_EQ(row.hits({-1, 0.5, 0.5}, {BT_LARGE_FLOAT, 0.5, 0.5}), 300U);
  EXPECT_EQ(row.hits({-most / 4 * 3, 0.5, 0.5}, {most, 0.5, 0.5}), 300U);
  EXPECT_EQ(row.hits({0.5, 9, 0.5}, {0.5, -infinite, 0.5}), 1U);
  EXPECT_EQ(row.hits({0.5, 0.5, 0.5}, {0.5, 0.5, 0.5}), 1U);
  EXPECT_EQ(row.hits({0.5, 0.5, 0.5}, {not_a_number, 0, 0}), 0U);
  EXPECT_EQ(row.hits({not_a_number, 0, 0}, {0.5, 0.5, 0.5}), 0U);
  EXPECT_EQ(row.hits({infinite, 0, 0}, {0.5, 0.5, 0.5}), 0U);
}

TEST(Rays, ThatEndOnASurfaceReachIt) {
  Row row(1);
  scenes::Random random(2);
  for (int i = 0; i < 200; ++i) {
    const auto top = btScalar(random.unit() / 3), height = btScalar(1 + random.unit() * 100 / 3);
    row.broadphase.setAabb(row.proxies[0], {0, -1, 0}, {1, top, 1}, nullptr);
    ASSERT_EQ(row.hits({0.5, height, 0.5}, {0.5, top, 0.5}), 1U);
  }
}

TEST(Memory, AFailureIsCountedAndMadeGood) {
  struct Counter : btBroadphaseRayCallback {
    std::size_t count = 0;
    bool process(const btBroadphaseProxy* /*proxy*/) override { return ++count > 0; }
  };
  const auto play = [](Row& row, Counter& hits) {
    row.extend(20);
    row.broadphase.calculateOverlappingPairs(nullptr);
    row.cache().removeOverlappingPair(row.proxies[2], row.proxies[3], nullptr);
    row.lift(3, 0.5);
    row.lift(8, 5);
    row.extend(20);
    row.broadphase.rayTest({-1, 0.75, 0.5}, {99, 0.75, 0.5}, hits);
    row.broadphase.calculateOverlappingPairs(nullptr);
  };
  Row unharmed;
  Counter ignored;
  const std::size_t allocations = allocations_in([&] { play(unharmed, ignored); });

  std::size_t failures = 0;
  for (std::size_t nth = 0; nth < allocations && !HasFailure(); ++nth) {
    SCOPED_TRACE(nth);
    Row row;
    Counter hits;
    EXPECT_FALSE(fails_at_allocation(nth, [&] { play(row, hits); }));
    EXPECT_EQ(hits.count, row.proxies.size() - 1);
    EXPECT_EQ(row.step(), true_pairs(row.proxies));
    failures += row.broadphase.faults().failed_allocations;
  }
  EXPECT_GT(failures, allocations / 2);
}

TEST(Memory, ASteadyFrameAllocatesNothing) {
  Row row(100);
  const auto play = [&] {
    for (int frame = 0; frame < 100; ++frame) {
      for (std::size_t i = 0; i < row.proxies.size(); i += 2) row.lift(i, btScalar(frame % 3));
      row.broadphase.calculateOverlappingPairs(nullptr);
    }
  };
  play();
  EXPECT_EQ(allocations_in(play), 0U);
}

TEST(Interface, TakesTheNullProxyOfAFailedCreation) {
  Row row(2);
  row.broadphase.setAabb(nullptr, {0, 0, 0}, {1, 1, 1}, nullptr);
  row.cache().cleanProxyFromPairs(nullptr, nullptr);
  row.broadphase.destroyProxy(nullptr, nullptr);
  EXPECT_EQ(row.cache().findPair(nullptr, row.proxies[0]), nullptr);
  EXPECT_EQ(row.step().size(), 1U);
}

TEST(Interface, GivesItsBoundsAndStartsAfresh) {
  Row row(4);
  const std::vector<UidPair> first_time = row.step();
  row.lift(3, not_a_number);
  btVector3 min, max;
  row.broadphase.getBroadphaseAabb(min, max);
  EXPECT_EQ(min, btVector3(0, 0, 0));
  EXPECT_EQ(max, btVector3(3, 1, 1));
  EXPECT_EQ(row.broadphase.faults().bad_boxes, 1U);

  for (const std::size_t i : {1, 3, 0, 2}) row.broadphase.destroyProxy(row.proxies[i], nullptr);
  row.proxies.clear();
  row.broadphase.resetPool(nullptr);
  row.extend(4);
  EXPECT_EQ(row.step(), first_time);
}

}  // namespace
}  // namespace abut::testing
