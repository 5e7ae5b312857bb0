// A broad phase for the Bullet physics engine. It needs Bullet's headers, so abut.hpp leaves it out.
#pragma once

#include <BulletCollision/BroadphaseCollision/btBroadphaseInterface.h>
#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include <abut/detail/bullet_pair_cache.hpp>
#include <abut/detail/bullet_proxy.hpp>
#include <abut/overlaps.hpp>
#include <abut/world.hpp>

namespace abut {

/// Takes the place of btDbvtBroadphase. After each `calculateOverlappingPairs`, its cache has the pairs whose
/// boxes overlap and that the filter lets through. It throws nothing, and any callback may call back into it.
class BulletBroadphase final : public btBroadphaseInterface {
public:
  /// What has gone wrong, since Bullet's interface has no way to say.
  struct Faults {
    /// The boxes that were NaN or inverted. Such a body meets nothing until it is given a valid box.
    std::size_t bad_boxes = 0;
    void* last_bad_object = nullptr;  ///< The btCollisionObject that had the last of them.
    /// Pairs may be missing after one, until the next step that has enough memory.
    std::size_t failed_allocations = 0;
  };

  /// The arguments are those of Options.
  explicit BulletBroadphase(unsigned threads = 1, Executor* executor = nullptr)
      : options_{.threads = threads, .executor = executor}, world_(options_) {}
  BulletBroadphase(const BulletBroadphase&) = delete;
  BulletBroadphase& operator=(const BulletBroadphase&) = delete;

  [[nodiscard]] Faults faults() const { return {bad_boxes_, last_bad_object_, failures_.count}; }

  /// Null if there is no memory even for the proxy.
  btBroadphaseProxy* createProxy(const btVector3& min, const btVector3& max, int /*shape_type*/, void* object,
                                 int group, int mask, btDispatcher* dispatcher) override {
    Proxy* const proxy = take_proxy();
    if (!proxy) return nullptr;
    proxy->m_clientObject = object;
    proxy->m_collisionFilterGroup = group;
    proxy->m_collisionFilterMask = mask;
    proxy->is_collision_object = object && dispatcher;  // as a dispatcher itself assumes
    set_box(*proxy, min, max);
    enter(*proxy);
    meet_ghosts(*proxy);
    return proxy;
  }

  void destroyProxy(btBroadphaseProxy* handle, btDispatcher* dispatcher) override {
    Proxy* const proxy = Cache::own(handle);
    if (!proxy) return;
    // One of the callbacks below may ask for the same removal.
    const bool is_first_call = std::exchange(proxy->birth, 0) != 0;
    if (proxy->id) world_.remove(std::exchange(proxy->id, {}));
    if (proxy->ghost_id) ghosts_.remove(std::exchange(proxy->ghost_id, {}));
    cache_.removeOverlappingPairsContainingProxy(proxy, dispatcher);
    if (!is_first_call) return;
    proxy->next_free = std::exchange(first_free_, proxy);
    --proxies_in_use_;
  }

  void setAabb(btBroadphaseProxy* handle, const btVector3& min, const btVector3& max,
               btDispatcher* /*dispatcher*/) override {
    Proxy* const proxy = Cache::own(handle);
    if (!proxy || !proxy->is_alive()) return;
    const bool same_masks = proxy->known_group == proxy->m_collisionFilterGroup &&
                            proxy->known_mask == proxy->m_collisionFilterMask;
    if (same_masks && proxy->box() == detail::to_box(min, max)) return;

    const bool had_box = proxy->has_box;
    set_box(*proxy, min, max);
    if (same_masks && had_box && proxy->has_box && proxy->id && !proxy->ghost_id) {
      world_.move(proxy->id, proxy->box());
    } else {
      enter(*proxy);
    }
    if (proxy->lacks_pairs && !proxy->is_queued)
      proxy->is_queued = failures_.attempt([&] { queue_.push_back(proxy); });
    meet_ghosts(*proxy);
  }

  void getAabb(btBroadphaseProxy* proxy, btVector3& min, btVector3& max) const override {
    min = proxy ? proxy->m_aabbMin : btVector3(0, 0, 0);
    max = proxy ? proxy->m_aabbMax : btVector3(0, 0, 0);
  }

  void calculateOverlappingPairs(btDispatcher* dispatcher) override {
    if (is_stepping_ || cache_.is_traversed()) return;  // from a callback
    const Stepping stepping(is_stepping_);
    const bool was_cut_short = std::exchange(is_unfinished_, true);  // a callback may throw
    const bool starts_over = take_new_callbacks() || was_cut_short || has_failed();
    const std::size_t failures_before = failures_.count;
    if (starts_over) start_over();
    const bool stepped = failures_.attempt([&] {
      ghosts_.step();
      world_.step();
    });
    if (!stepped) return;

    drop_unconfirmed(dispatcher);
    for_each_living(world_.ended(), [&](Proxy& a, Proxy& b) { cache_.remove(a, b, dispatcher); });
    offer(starts_over ? world_.pairs() : world_.began());
    offer_again();
    failures_made_good_ = failures_before;
    is_unfinished_ = false;
  }

  /// Bullet's own broad phases go on whatever a callback returns, and so do this and `aabbTest`.
  /// Both look `stale_margin` farther than they are asked to.
  void rayTest(const btVector3& from, const btVector3& to, btBroadphaseRayCallback& callback,
               const btVector3& min = btVector3(0, 0, 0),
               const btVector3& max = btVector3(0, 0, 0)) override {
    // Enough to cover the rounding of these sums, so that a ray that ends on a surface reaches it.
    constexpr btScalar slack = 4 * std::numeric_limits<btScalar>::epsilon();
    Box start, swept;
    Bodies::Vec delta;
    const btVector3 way = way_of(to - from, callback);
    bool is_finite = true;
    for (int d = 0; d < 3; ++d) {
      const btScalar padding =
          stale_margin + slack * (std::abs(from[d]) + std::max<btScalar>(std::abs(min[d]), std::abs(max[d])));
      start.min[d] = from[d] + min[d] - padding;
      start.max[d] = from[d] + max[d] + padding;
      delta[d] = way[d] * (1 + slack);
      swept.min[d] = start.min[d] + std::min<btScalar>(delta[d], 0);
      swept.max[d] = start.max[d] + std::max<btScalar>(delta[d], 0);
      is_finite = is_finite && std::isfinite(delta[d]);
    }
    if (!valid(start) || !valid(swept)) return;
    if (!is_finite) return for_each_in(world_, swept, [&](Proxy& proxy) { callback.process(&proxy); });

    const auto search = [&](Found& found) {
      world_.cast_each(start, delta, [&](const Bodies::Hit& hit) {
        found.add(proxy_of(hit.user));
        return btScalar{1};  // Bullet does not say how near its best hit is
      });
    };
    for_each_found(search, swept, [&](Proxy& proxy) { callback.process(&proxy); });
  }

  void aabbTest(const btVector3& min, const btVector3& max, btBroadphaseAabbCallback& callback) override {
    const Box box = detail::to_box(min, max);
    if (!valid(box)) return;
    const btVector3 margin(stale_margin, stale_margin, stale_margin);
    for_each_in(world_, detail::to_box(min - margin, max + margin), [&](Proxy& proxy) {
      // Only a collision object has a place of its own, which its box can lag behind.
      if (proxy.is_collision_object || overlaps(box, proxy.box())) callback.process(&proxy);
    });
  }

  btOverlappingPairCache* getOverlappingPairCache() override { return &cache_; }
  const btOverlappingPairCache* getOverlappingPairCache() const override { return &cache_; }

  void getBroadphaseAabb(btVector3& min, btVector3& max) const override {
    min = max = btVector3(0, 0, 0);
    bool is_first = true;
    for (const Proxy& proxy : proxies_) {
      if (!proxy.is_alive() || !proxy.has_box) continue;
      if (std::exchange(is_first, false)) min = max = proxy.m_aabbMin;
      min.setMin(proxy.m_aabbMin);
      max.setMax(proxy.m_aabbMax);
    }
  }

  /// With no bodies left, it makes the next ones behave as in a new broad phase.
  void resetPool(btDispatcher* /*dispatcher*/) override {
    if (proxies_in_use_ > 0 || is_stepping_) return;
    world_ = Bodies(options_);
    ghosts_ = Bodies();
    cache_.unconfirmed().clear();
    queue_.clear();
    first_free_ = nullptr;
    for (std::size_t i = proxies_.size(); i-- > 0;) {
      proxies_[i].is_queued = false;
      proxies_[i].next_free = std::exchange(first_free_, &proxies_[i]);
    }
  }

  void printStats() override {}

private:
  using Bodies = World<3, btScalar>;
  using Box = detail::BulletBox;
  using Cache = detail::BulletPairCache;
  using Proxy = detail::BulletProxy;
  using Found = detail::BulletProxyList;

  /// Bullet moves bodies after it has updated their boxes, and its queries rely on btDbvtBroadphase to find
  /// them all the same. That grows a box by 0.05 and keeps it while the body stays inside, so it reaches up
  /// to twice as far beyond the body's last box. Growing the query instead leaves the pairs exact.
  static constexpr btScalar stale_margin = btScalar(0.1);

  struct Stepping {
    explicit Stepping(bool& flag) : is_stepping(flag) { is_stepping = true; }
    Stepping(const Stepping&) = delete;
    Stepping& operator=(const Stepping&) = delete;
    ~Stepping() { is_stepping = false; }

    bool& is_stepping;
  };

  static std::uint64_t user_of(Proxy& proxy) { return std::bit_cast<std::uintptr_t>(&proxy); }
  static Proxy* proxy_of(std::uint64_t user) {
    return std::bit_cast<Proxy*>(static_cast<std::uintptr_t>(user));
  }

  // Bodies

  Proxy* take_proxy() {
    if (!first_free_) {
      if (!failures_.attempt([&] { first_free_ = &proxies_.emplace_back(); })) return nullptr;
      first_free_->m_uniqueId = static_cast<int>(proxies_.size());
    }
    Proxy* const proxy = std::exchange(first_free_, first_free_->next_free);
    proxy->birth = ++births_;
    proxy->lacks_pairs = false;
    ++proxies_in_use_;
    return proxy;
  }

  void set_box(Proxy& proxy, const btVector3& min, const btVector3& max) {
    proxy.m_aabbMin = min;
    proxy.m_aabbMax = max;
    proxy.has_box = valid(detail::to_box(min, max));
    if (proxy.has_box) return;
    ++bad_boxes_;
    last_bad_object_ = proxy.m_clientObject;
  }

  [[nodiscard]] Filter filter_of(const Proxy& proxy) const {
    if (!proxy.has_box) return {.category = 0, .mask = 0};
    if (filter_) return {};  // it may allow what the masks refuse
    // Bullet's queries can find a body that is in no group, so all share a category that no mask has.
    constexpr std::uint64_t visible = std::uint64_t{1} << 32;
    return {visible | static_cast<std::uint32_t>(proxy.known_group),
            static_cast<std::uint32_t>(proxy.known_mask)};
  }

  [[nodiscard]] bool is_ghost(const Proxy& proxy) const {
    return cache_.has_observer() && proxy.is_collision_object && proxy.has_box &&
           static_cast<const btCollisionObject*>(proxy.m_clientObject)->getInternalType() ==
               btCollisionObject::CO_GHOST_OBJECT;
  }

  /// Tells the worlds all about a proxy.
  void enter(Proxy& proxy) {
    proxy.known_group = proxy.m_collisionFilterGroup;
    proxy.known_mask = proxy.m_collisionFilterMask;
    const auto put = [&](Bodies& world, Id& id, const Filter& filter) {
      const Box box = proxy.has_box ? proxy.box() : Box{};
      if (id) {
        world.move(id, box);
        world.set_filter(id, filter);
      } else {
        failures_.attempt([&] { id = world.add(box, filter, user_of(proxy)); });
      }
    };
    put(world_, proxy.id, filter_of(proxy));
    if (is_ghost(proxy)) {
      put(ghosts_, proxy.ghost_id, {.mask = 0});
    } else if (proxy.ghost_id) {
      ghosts_.remove(std::exchange(proxy.ghost_id, {}));
    }
  }

  /// A ghost's pairs begin at once. They end at the step, since Bullet moves one body at a time, and two that
  /// travel together would otherwise part and meet in every frame.
  void meet_ghosts(Proxy& proxy) {
    if (!cache_.has_observer() || ghosts_.empty() || !proxy.has_box || cache_.is_traversed()) return;
    const std::uint64_t birth = proxy.birth;
    for_each_in(proxy.ghost_id ? world_ : ghosts_, proxy.box(), [&](Proxy& other) {
      if (proxy.birth == birth && (proxy.ghost_id || other.ghost_id))
        cache_.addOverlappingPair(&proxy, &other);
    });
  }

  // The step

  [[nodiscard]] bool has_failed() const { return failures_.count != failures_made_good_; }

  /// True if the program has changed the cache's callbacks since the last step.
  bool take_new_callbacks() {
    const bool are_new =
        filter_ != cache_.getOverlapFilterCallback() || has_observer_ != cache_.has_observer();
    filter_ = cache_.getOverlapFilterCallback();
    has_observer_ = cache_.has_observer();
    return are_new;
  }

  /// Trusts neither the worlds nor the cache to be up to date.
  void start_over() {
    for (Proxy& proxy : proxies_)
      if (proxy.is_alive()) enter(proxy);
    cache_.unconfirmed().clear();
    failures_.attempt([&] {
      for (int i = 0; i < cache_.getNumOverlappingPairs(); ++i)
        cache_.unconfirmed().push_back(cache_.proxies_of(i));
    });
  }

  /// Removes those that the World does not have. They are picked before a callback can move anything.
  void drop_unconfirmed(btDispatcher* dispatcher) {
    std::vector<Cache::ProxyPair>& pairs = cache_.unconfirmed();
    std::erase_if(pairs, [&](const Cache::ProxyPair& pair) {
      const auto [a, b] = pair;
      const Filter first = filter_of(*a), second = filter_of(*b);
      return (first.category & second.mask) != 0 && (second.category & first.mask) != 0 &&
             overlaps(a->box(), b->box());
    });
    consume(pairs, [&](Cache::ProxyPair pair) { cache_.remove(*pair[0], *pair[1], dispatcher); });
  }

  /// As in btDbvtBroadphase, a pair that was refused or removed gets another chance when a body of it moves.
  void offer_again() {
    consume(queue_, [&](Proxy* proxy) {
      proxy->is_queued = false;
      if (!proxy->id) return;
      proxy->lacks_pairs = false;
      Contacts contacts;
      failures_.attempt([&] { contacts = world_.pairs(proxy->id); });
      offer(contacts);
    });
  }

  void offer(const Contacts& contacts) {
    for_each_living(contacts, [&](Proxy& a, Proxy& b) { cache_.offer(a, b); });
  }

  static void for_each_living(const Contacts& contacts, auto visit) {
    for (const Contact contact : contacts) {
      Proxy& a = *proxy_of(contact.user_a);
      Proxy& b = *proxy_of(contact.user_b);
      if (a.id == contact.a && b.id == contact.b) visit(a, b);
    }
  }

  /// Visits and removes the items of a list, but for those that callbacks append meanwhile.
  static void consume(auto& list, auto visit) {
    const std::size_t count = list.size();
    for (std::size_t i = 0; i < count; ++i) visit(list[i]);
    list.erase(list.begin(), list.begin() + static_cast<std::ptrdiff_t>(count));
  }

  // Queries. They change no member, since Bullet runs them on several threads at once.

  /// How far a ray travels. btDbvtBroadphase ends it at `m_lambda_max` steps of the callback's direction,
  /// even where that is beyond the end of `segment`.
  static btVector3 way_of(const btVector3& segment, const btBroadphaseRayCallback& callback) {
    constexpr btScalar endless = BT_LARGE_FLOAT;  // also Bullet's inverse of 0
    btVector3 direction(0, 0, 0);
    for (int d = 0; d < 3; ++d) {
      const btScalar inverse = callback.m_rayDirectionInverse[d];
      if (inverse != 0 && std::abs(inverse) < endless) direction[d] = 1 / inverse;
    }
    const btScalar steps = std::min(callback.m_lambda_max, endless);
    const btScalar reach = steps * direction.length(), length = segment.length();
    if (!(reach > length) || !std::isfinite(reach)) return segment;
    return length > 0 ? segment / length * reach : direction * steps;
  }

  void for_each_in(const Bodies& world, const Box& box, auto visit) {
    const auto search = [&](Found& found) {
      world.query_each(box, [&](Id /*id*/, std::uint64_t user) { found.add(proxy_of(user)); });
    };
    for_each_found(search, box, visit);
  }

  /// The search is over before the first callback, which is then free to change the world. Short of memory,
  /// it is replaced by a scan for the proxies within `bounds`.
  void for_each_found(auto search, const Box& bounds, auto visit) {
    const std::uint64_t births = births_;
    const auto is_there = [&](const Proxy& proxy) { return proxy.is_alive() && proxy.birth <= births; };
    Found found;
    if (!has_failed() && detail::BulletFailures().attempt([&] { search(found); })) {
      for (std::size_t i = 0; i < found.size(); ++i)
        if (is_there(*found[i])) visit(*found[i]);
      return;
    }
    // NOLINTNEXTLINE(modernize-loop-convert): a callback may add a proxy, which would spoil an iterator
    for (std::size_t i = 0, count = proxies_.size(); i < count; ++i) {
      Proxy& proxy = proxies_[i];
      if (is_there(proxy) && proxy.has_box && overlaps(bounds, proxy.box())) visit(proxy);
    }
  }

  Options options_;
  Bodies world_;
  Bodies ghosts_;  // a second time, so that a body that moves can look for them without a search of all

  std::deque<Proxy> proxies_;
  Proxy* first_free_ = nullptr;
  std::size_t proxies_in_use_ = 0;
  std::uint64_t births_ = 0;
  std::vector<Proxy*> queue_;  // of those that lack pairs, and have moved

  detail::BulletFailures failures_;
  std::size_t failures_made_good_ = 0;
  std::size_t bad_boxes_ = 0;
  void* last_bad_object_ = nullptr;

  Cache cache_{failures_};
  // The cache's callbacks at the last step.
  const btOverlapFilterCallback* filter_ = nullptr;
  bool has_observer_ = false;
  bool is_stepping_ = false, is_unfinished_ = false;
};

}  // namespace abut
