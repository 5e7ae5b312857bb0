// What the two parts of abut/bullet.hpp share.
#pragma once

#include <BulletCollision/BroadphaseCollision/btBroadphaseProxy.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <vector>

#include <abut/id.hpp>
#include <abut/shapes.hpp>

namespace abut::detail {

using BulletBox = Box<3, btScalar>;

inline BulletBox to_box(const btVector3& min, const btVector3& max) {
  return {{min.x(), min.y(), min.z()}, {max.x(), max.y(), max.z()}};
}

/// A body. Its memory lasts as long as the broad phase and is used again, so a pointer that a callback has
/// made stale can still be followed to find that out.
struct BulletProxy : btBroadphaseProxy {
  struct Partner {
    int uid;
    int pair;  ///< Where the pair is in the cache.
  };

  BulletProxy() : btBroadphaseProxy({0, 0, 0}, {0, 0, 0}, nullptr, 0, 0) {}

  [[nodiscard]] BulletBox box() const { return to_box(m_aabbMin, m_aabbMax); }
  [[nodiscard]] bool is_alive() const { return birth != 0; }

  // The masks that the World was last told of. Programs change Bullet's own in place.
  int known_group = 0, known_mask = 0;
  Id id;                    ///< Null if memory ran out.
  Id ghost_id;              ///< Null unless it is a ghost object.
  std::uint64_t birth = 0;  ///< Counts the proxies ever made; 0 once it is destroyed.
  bool has_box = false;     ///< Whether its box is valid.
  bool is_collision_object = false;
  bool lacks_pairs = false;  ///< One of its overlaps was refused by a filter, or removed by the program.
  bool is_queued = false;    ///< To have those offered again.
  std::vector<Partner> partners;
  BulletProxy* next_free = nullptr;
};

/// The result of a query. It is on the stack, unless it is unusually long.
class BulletProxyList {
public:
  void add(BulletProxy* proxy) {
    if (size_ < first_.size()) {
      first_[size_] = proxy;
    } else {
      rest_.push_back(proxy);
    }
    ++size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  BulletProxy* operator[](std::size_t i) const {
    return i < first_.size() ? first_[i] : rest_[i - first_.size()];
  }

private:
  std::array<BulletProxy*, 256> first_;
  std::vector<BulletProxy*> rest_;
  std::size_t size_ = 0;
};

/// Keeps exceptions from Bullet, which is not written to be unwound.
struct BulletFailures {
  std::size_t count = 0;

  /// False if `action` threw, which for valid arguments means that memory ran out. It must not call the
  /// program's callbacks, whose exceptions are the program's own affair.
  bool attempt(auto&& action) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
      action();
    } catch (const std::exception&) {
      ++count;
      return false;
    }
#else
    action();
#endif
    return true;
  }
};

}  // namespace abut::detail
