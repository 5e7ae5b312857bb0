// What a broad phase should answer, by plain loops over its proxies.
#pragma once

#include <btBulletCollisionCommon.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace abut::testing {

using Proxies = std::vector<btBroadphaseProxy*>;
using UidPair = std::pair<int, int>;
using PairRule = std::function<bool(const btBroadphaseProxy&, const btBroadphaseProxy&)>;

inline UidPair uids(const btBroadphaseProxy* a, const btBroadphaseProxy* b) {
  return {std::min(a->m_uniqueId, b->m_uniqueId), std::max(a->m_uniqueId, b->m_uniqueId)};
}

/// False for a proxy whose box is NaN or inverted.
inline bool meets(const btBroadphaseProxy& proxy, const btVector3& min, const btVector3& max) {
  for (int d = 0; d < 3; ++d) {
    const btScalar low = proxy.m_aabbMin[d], high = proxy.m_aabbMax[d];
    if (!(low <= high && min[d] <= max[d] && low <= max[d] && min[d] <= high)) return false;
  }
  return true;
}

/// Whether a box with these half extents meets the proxy's as its centre goes from one point to the other.
inline bool is_on_the_way(const btBroadphaseProxy& proxy, const btVector3& from, const btVector3& to,
                          const btVector3& extents) {
  double enter = 0, leave = 1;
  for (int d = 0; d < 3; ++d) {
    const double low = double{proxy.m_aabbMin[d]} - extents[d] - from[d];
    const double high = double{proxy.m_aabbMax[d]} + extents[d] - from[d];
    const double delta = double{to[d]} - from[d];
    if (delta == 0) {
      if (low > 0 || high < 0) return false;
    } else {
      enter = std::max(enter, std::min(low / delta, high / delta));
      leave = std::min(leave, std::max(low / delta, high / delta));
    }
  }
  return enter <= leave;
}

inline bool masks_agree(const btBroadphaseProxy& a, const btBroadphaseProxy& b) {
  return (a.m_collisionFilterGroup & b.m_collisionFilterMask) != 0 &&
         (b.m_collisionFilterGroup & a.m_collisionFilterMask) != 0;
}

inline std::vector<UidPair> true_pairs(const Proxies& proxies, const PairRule& rule = masks_agree) {
  std::vector<UidPair> pairs;
  for (std::size_t i = 0; i < proxies.size(); ++i)
    for (std::size_t j = 0; j < i; ++j)
      if (meets(*proxies[i], proxies[j]->m_aabbMin, proxies[j]->m_aabbMax) && rule(*proxies[i], *proxies[j]))
        pairs.push_back(uids(proxies[i], proxies[j]));
  std::ranges::sort(pairs);
  return pairs;
}

/// It also checks that the cache can find each of them.
inline std::vector<UidPair> cached_pairs(btBroadphaseInterface& broadphase) {
  btOverlappingPairCache& cache = *broadphase.getOverlappingPairCache();
  std::vector<UidPair> pairs;
  for (int i = 0; i < cache.getNumOverlappingPairs(); ++i) {
    const btBroadphasePair& pair = cache.getOverlappingPairArray()[i];
    EXPECT_EQ(cache.findPair(pair.m_pProxy1, pair.m_pProxy0), cache.getOverlappingPairArrayPtr() + i);
    pairs.emplace_back(pair.m_pProxy0->m_uniqueId, pair.m_pProxy1->m_uniqueId);
  }
  std::ranges::sort(pairs);
  return pairs;
}

/// For `aabbTest` and `rayTest`. It returns false, which Bullet's broad phases take no notice of.
struct Collector : btBroadphaseRayCallback {
  std::vector<const btBroadphaseProxy*> found;
  std::function<void(const btBroadphaseProxy*)> on_proxy;

  /// A ray then ends at `rayTo`.
  Collector() {
    m_rayDirectionInverse.setZero();
    m_lambda_max = 0;
  }

  bool process(const btBroadphaseProxy* proxy) override {
    found.push_back(proxy);
    if (on_proxy) on_proxy(proxy);
    return false;
  }
};

/// It must find every box that overlaps, once, and none that is farther than `slack`.
inline void expect_aabb_test(btBroadphaseInterface& broadphase, const Proxies& proxies, const btVector3& min,
                             const btVector3& max, btScalar slack = 0) {
  Collector collector;
  broadphase.aabbTest(min, max, collector);
  const btVector3 margin(slack, slack, slack);
  std::size_t known = 0;
  for (const btBroadphaseProxy* proxy : proxies) {
    const auto times = std::ranges::count(collector.found, proxy);
    EXPECT_GE(times, meets(*proxy, min, max) ? 1 : 0);
    EXPECT_LE(times, meets(*proxy, min - margin, max + margin) ? 1 : 0);
    known += static_cast<std::size_t>(times);
  }
  EXPECT_EQ(known, collector.found.size());
}

struct RuleFilter : btOverlapFilterCallback {
  PairRule rule;

  explicit RuleFilter(PairRule given) : rule(std::move(given)) {}
  bool needBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override {
    return rule(*a, *b);
  }
};

}  // namespace abut::testing
