#pragma once

#include <BulletCollision/BroadphaseCollision/btCollisionAlgorithm.h>
#include <BulletCollision/BroadphaseCollision/btDispatcher.h>
#include <BulletCollision/BroadphaseCollision/btOverlappingPairCache.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include <abut/detail/bullet_proxy.hpp>

namespace abut::detail {

/// The pairs, as the array that Bullet reads, and for each proxy a list of its own. Bullet's caches go
/// through every pair twice to remove one body, and call back while they are half changed. This one is whole
/// at each callback, and looks again at whatever the callback could have changed.
class BulletPairCache final : public btOverlappingPairCache {
public:
  using Proxy = BulletProxy;
  using ProxyPair = std::array<Proxy*, 2>;

  explicit BulletPairCache(BulletFailures& failures) : failures_(failures) {}
  BulletPairCache(const BulletPairCache&) = delete;
  BulletPairCache& operator=(const BulletPairCache&) = delete;

  /// Adds the pair, unless it is there or the filter refuses it.
  void offer(Proxy& a, Proxy& b) {
    if (&a == &b || !a.is_alive() || !b.is_alive() || find(a, b) != none) return;
    const btBroadphasePair pair(a, b);
    const std::array births = {a.birth, b.birth};
    const bool is_wanted = needsBroadphaseCollision(pair.m_pProxy0, pair.m_pProxy1);
    if (filter_ && (births != std::array{a.birth, b.birth} || find(a, b) != none)) return;
    if (!is_wanted || !failures_.attempt([&] { make_room(a, b); })) {
      a.lacks_pairs = b.lacks_pairs = true;
      return;
    }
    pairs_.push_back(pair);
    places_.emplace_back();
    link(pairs_.size() - 1);
    if (observer_) observer_->addOverlappingPair(pair.m_pProxy0, pair.m_pProxy1);
  }

  /// Returns what the program had stored in the pair.
  void* remove(Proxy& a, Proxy& b, btDispatcher* dispatcher) {
    int index = find(a, b);
    if (index != none && pairs_[index].m_algorithm) {
      cleanOverlappingPair(pairs_[index], dispatcher);
      index = find(a, b);
    }
    if (index == none) return nullptr;
    const btBroadphasePair pair = pairs_[index];
    unlink(index);
    if (traversals_ > 0) {
      has_holes_ = true;
    } else {
      fill_hole(index);
    }
    if (observer_) observer_->removeOverlappingPair(pair.m_pProxy0, pair.m_pProxy1, dispatcher);
    return pair.m_internalInfo1;
  }

  /// The pairs that came by `addOverlappingPair`, and not by a World's event. No event will end them unless
  /// the World has them at its next step.
  [[nodiscard]] std::vector<ProxyPair>& unconfirmed() { return unconfirmed_; }
  [[nodiscard]] ProxyPair proxies_of(int index) const {
    return {own(pairs_[index].m_pProxy0), own(pairs_[index].m_pProxy1)};
  }
  [[nodiscard]] bool has_observer() const { return observer_ != nullptr; }
  /// Whether a callback up the stack holds a reference into the array.
  [[nodiscard]] bool is_traversed() const { return traversals_ > 0; }

  static Proxy* own(btBroadphaseProxy* proxy) { return static_cast<Proxy*>(proxy); }

  // btOverlappingPairCache. A proxy is null if there was no memory for it.

  btBroadphasePair* addOverlappingPair(btBroadphaseProxy* a, btBroadphaseProxy* b) override {
    if (!a || !b) return nullptr;
    if (btBroadphasePair* const known = findPair(a, b)) return known;
    offer(*own(a), *own(b));
    btBroadphasePair* const added = findPair(a, b);
    if (added) failures_.attempt([&] { unconfirmed_.push_back({own(a), own(b)}); });
    return added;
  }

  void* removeOverlappingPair(btBroadphaseProxy* a, btBroadphaseProxy* b, btDispatcher* dispatcher) override {
    if (!findPair(a, b)) return nullptr;
    own(a)->lacks_pairs = own(b)->lacks_pairs = true;
    return remove(*own(a), *own(b), dispatcher);
  }

  void removeOverlappingPairsContainingProxy(btBroadphaseProxy* proxy, btDispatcher* dispatcher) override {
    for_each_pair_of(proxy, [&](const btBroadphasePair& pair) {
      const bool may_return = own(proxy)->is_alive();
      if (may_return) {
        removeOverlappingPair(pair.m_pProxy0, pair.m_pProxy1, dispatcher);
      } else {
        remove(*own(pair.m_pProxy0), *own(pair.m_pProxy1), dispatcher);
      }
    });
  }

  btBroadphasePair* findPair(btBroadphaseProxy* a, btBroadphaseProxy* b) override {
    const int index = a && b ? find(*own(a), *own(b)) : none;
    return index == none ? nullptr : &pairs_[index];
  }

  void cleanOverlappingPair(btBroadphasePair& pair, btDispatcher* dispatcher) override {
    if (!pair.m_algorithm || !dispatcher) return;
    btCollisionAlgorithm* const algorithm = std::exchange(pair.m_algorithm, nullptr);
    algorithm->~btCollisionAlgorithm();  // this calls gContactEndedCallback
    dispatcher->freeCollisionAlgorithm(algorithm);
  }

  void cleanProxyFromPairs(btBroadphaseProxy* proxy, btDispatcher* dispatcher) override {
    for_each_pair_of(proxy, [&](btBroadphasePair& pair) { cleanOverlappingPair(pair, dispatcher); });
  }

  void processAllOverlappingPairs(btOverlapCallback* callback, btDispatcher* dispatcher) override {
    const Traversal traversal{*this, dispatcher};
    for (int i = 0; i < pairs_.size(); ++i) {
      if (has_holes_ && is_hole(i)) continue;
      if (callback->processOverlap(pairs_[i]) && !is_hole(i))
        removeOverlappingPair(pairs_[i].m_pProxy0, pairs_[i].m_pProxy1, dispatcher);
    }
  }

  void processAllOverlappingPairs(btOverlapCallback* callback, btDispatcher* dispatcher,
                                  const btDispatcherInfo& info) override {
    if (info.m_deterministicOverlappingPairs) sortOverlappingPairs(dispatcher);
    processAllOverlappingPairs(callback, dispatcher);
  }

  void sortOverlappingPairs(btDispatcher* /*dispatcher*/) override {
    if (is_traversed()) return;
    std::sort(storage_.begin(), storage_.begin() + pairs_.size(), btBroadphasePairSortPredicate());
    for (int i = 0; i < pairs_.size(); ++i)
      for (Proxy* const proxy : proxies_of(i)) proxy->partners.clear();
    for (int i = 0; i < pairs_.size(); ++i) link(i);
  }

  bool needsBroadphaseCollision(btBroadphaseProxy* a, btBroadphaseProxy* b) const override {
    if (!a || !b) return false;
    if (filter_) return filter_->needBroadphaseCollision(a, b);
    return (a->m_collisionFilterGroup & b->m_collisionFilterMask) != 0 &&
           (b->m_collisionFilterGroup & a->m_collisionFilterMask) != 0;
  }

  btBroadphasePair* getOverlappingPairArrayPtr() override { return storage_.data(); }
  const btBroadphasePair* getOverlappingPairArrayPtr() const override { return storage_.data(); }
  btBroadphasePairArray& getOverlappingPairArray() override { return pairs_; }
  int getNumOverlappingPairs() const override { return pairs_.size(); }
  bool hasDeferredRemoval() override { return false; }
  btOverlapFilterCallback* getOverlapFilterCallback() override { return filter_; }
  void setOverlapFilterCallback(btOverlapFilterCallback* filter) override { filter_ = filter; }
  void setInternalGhostPairCallback(btOverlappingPairCallback* observer) override { observer_ = observer; }

private:
  static constexpr int none = -1;
  /// Most bodies never have more partners, so their lists are allocated once.
  static constexpr std::size_t min_capacity = 8;

  /// While there is one, a removed pair leaves a hole, so that no other changes its place.
  class Traversal {
  public:
    Traversal(BulletPairCache& cache, btDispatcher* dispatcher) : cache_(cache), dispatcher_(dispatcher) {
      ++cache_.traversals_;
    }
    Traversal(const Traversal&) = delete;
    Traversal& operator=(const Traversal&) = delete;
    ~Traversal() {
      if (cache_.traversals_ == 1 && cache_.has_holes_) cache_.fill_holes(dispatcher_);
      --cache_.traversals_;
    }

  private:
    BulletPairCache& cache_;
    btDispatcher* dispatcher_;
  };

  /// It reads the shorter list, so a floor's thousands of partners cost nothing.
  static int find(const Proxy& a, const Proxy& b) {
    const bool a_has_fewer = a.partners.size() <= b.partners.size();
    const int uid = (a_has_fewer ? b : a).m_uniqueId;
    for (const Proxy::Partner partner : (a_has_fewer ? a : b).partners)
      if (partner.uid == uid) return partner.pair;
    return none;
  }

  /// From the last, so that a pair that takes a removed one's place has been visited.
  void for_each_pair_of(btBroadphaseProxy* proxy, auto visit) {
    if (!proxy) return;
    const std::vector<Proxy::Partner>& partners = own(proxy)->partners;
    for (std::size_t left = partners.size(); left > 0;
         left = std::min<std::size_t>(left - 1, partners.size()))
      visit(pairs_[partners[left - 1].pair]);
  }

  void make_room(Proxy& a, Proxy& b) {
    const auto for_one_more = [](auto& list) {
      if (list.size() == list.capacity()) list.reserve(std::max<std::size_t>(min_capacity, 2 * list.size()));
    };
    for_one_more(a.partners);
    for_one_more(b.partners);
    for_one_more(places_);
    if (pairs_.size() < pairs_.capacity()) return;
    std::vector<btBroadphasePair> larger(places_.capacity());
    std::ranges::copy(storage_, larger.begin());
    pairs_.initializeFromBuffer(larger.data(), pairs_.size(), static_cast<int>(larger.size()));
    storage_.swap(larger);
  }

  void link(int index) {
    const ProxyPair proxies = proxies_of(index);
    for (std::size_t side = 0; side < 2; ++side) {
      std::vector<Proxy::Partner>& partners = proxies[side]->partners;
      btAssert(partners.size() < partners.capacity());
      places_[index][side] = static_cast<int>(partners.size());
      partners.push_back({proxies[1 - side]->m_uniqueId, index});
    }
  }

  void unlink(int index) {
    const ProxyPair proxies = proxies_of(index);
    for (std::size_t side = 0; side < 2; ++side) {
      std::vector<Proxy::Partner>& partners = proxies[side]->partners;
      const int place = places_[index][side];
      btAssert(partners[place].pair == index);
      const Proxy::Partner last = partners.back();
      partners[place] = last;
      partners.pop_back();
      // A pair's first proxy is the one with the lower uid.
      places_[last.pair][proxies[side]->m_uniqueId < last.uid ? 0 : 1] = place;
    }
    places_[index] = {none, none};
  }

  [[nodiscard]] bool is_hole(int index) const { return places_[index][0] == none; }

  /// Moves the last pair into the hole.
  void fill_hole(int index) {
    const int last = pairs_.size() - 1;
    btAssert(is_hole(index) && (index == last || !is_hole(last)));
    if (index != last) {
      pairs_[index] = pairs_[last];
      places_[index] = places_[last];
      const ProxyPair proxies = proxies_of(index);
      for (std::size_t side = 0; side < 2; ++side) proxies[side]->partners[places_[index][side]].pair = index;
    }
    pairs_.pop_back();
    places_.pop_back();
  }

  void fill_holes(btDispatcher* dispatcher) {
    // A near callback may have gone on to give its removed pair an algorithm. Ending that can make more
    // holes.
    while (std::exchange(has_holes_, false))
      for (int i = 0; i < pairs_.size(); ++i)
        if (is_hole(i)) cleanOverlappingPair(pairs_[i], dispatcher);
    for (int i = pairs_.size() - 1; i >= 0; --i)
      if (is_hole(i)) fill_hole(i);
  }

  BulletFailures& failures_;
  std::vector<btBroadphasePair> storage_;   // Bullet's array would crash, not fail, for want of memory
  btBroadphasePairArray pairs_;             // a view of the storage
  std::vector<std::array<int, 2>> places_;  // of each pair in its proxies' lists
  std::vector<ProxyPair> unconfirmed_;
  btOverlapFilterCallback* filter_ = nullptr;
  btOverlappingPairCallback* observer_ = nullptr;
  int traversals_ = 0;
  bool has_holes_ = false;
};

}  // namespace abut::detail
