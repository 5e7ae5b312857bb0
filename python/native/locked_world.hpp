#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <abut/abut.hpp>

#include "records.hpp"
#include "shapes.hpp"
#include "threads.hpp"

namespace abut::python {

using Ids = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// A value for each row. Python passes one value for all as an array whose stride is zero.
using Column = nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::device::cpu>;

enum class ContactList { pairs, began, ended };

/// A World that takes and gives arrays, one call at a time. A batch is checked whole before any of it is
/// applied. Every member is called without the GIL, so waiting for the lock blocks no other Python thread.
template <std::size_t D, class T>
class LockedWorld {
public:
  using Vectors = nb::ndarray<const T, nb::shape<-1, D>, nb::c_contig, nb::device::cpu>;
  using Vec = typename World<D, T>::Vec;

  // _world.py has the dtypes of these records.
  struct Found {
    std::uint64_t row, id, user;
  };
  struct Hit {
    Found object;
    double t;
    std::array<double, D> normal;
  };
  struct Neighbor {
    Found object;
    double distance;
  };
  using Attributes = std::array<std::uint64_t, 4>;  // category, mask, group, user

  LockedWorld(bool touching, double margin, unsigned threads)
      : threads_(std::make_shared<Threads>(threads)),
        world_(Options{.touching = touching, .margin = margin, .executor = threads_.get()}) {}
  LockedWorld(const LockedWorld& other) : LockedWorld(other, std::scoped_lock(other.mutex_)) {}
  LockedWorld& operator=(const LockedWorld&) = delete;

  Records<Id> add(const Shapes& shapes, const Column& category, const Column& mask, const Column& group,
                  const Column& user) {
    shapes.require_valid<D, T>();
    Records<Id> added;
    const std::span<Id> ids = added.grow(shapes.size());
    const std::scoped_lock lock(mutex_);
    std::size_t row = 0;
    try {
      shapes.visit<D, T>([&](auto list) {
        for (; row < list.size(); ++row) {
          const Filter filter{category(row), mask(row), static_cast<std::uint32_t>(group(row))};
          ids[row] = world_.add(list[row], filter, user(row));
        }
      });
    } catch (...) {  // out of memory: the caller will never learn these ids
      for (const Id id : ids.first(row)) world_.remove(id);
      throw;
    }
    return added;
  }

  void move(const Ids& ids, const Shapes& shapes) {
    const std::scoped_lock lock(mutex_);
    try {
      shapes.visit<D, T>([&](auto list) { world_.move(span_of(ids), list); });
    } catch (const Error&) {
      require_live(ids);
      shapes.require_valid<D, T>();
      throw;
    }
  }

  /// An id may be listed more than once, as it is in a column of contacts.
  void remove(const Ids& ids) {
    for_each_live(ids, [&](std::size_t, Id id) {
      if (world_.contains(id)) world_.remove(id);
    });
  }

  void set_attributes(const Ids& ids, const std::optional<Column>& category,
                      const std::optional<Column>& mask, const std::optional<Column>& group,
                      const std::optional<Column>& user) {
    for_each_live(ids, [&](std::size_t row, Id id) {
      Filter filter = world_.filter(id);
      if (category) filter.category = (*category)(row);
      if (mask) filter.mask = (*mask)(row);
      if (group) filter.group = static_cast<std::uint32_t>((*group)(row));
      if (category || mask || group) world_.set_filter(id, filter);
      if (user) world_.set_user(id, (*user)(row));
    });
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    world_.clear();
  }

  void step() {
    const std::scoped_lock lock(mutex_);
    world_.step();
  }

  std::size_t size() const {
    const std::scoped_lock lock(mutex_);
    return world_.size();
  }

  void reserve(std::size_t objects) {
    const std::scoped_lock lock(mutex_);
    world_.reserve(objects);
  }

  void shrink_to_fit() {
    const std::scoped_lock lock(mutex_);
    world_.shrink_to_fit();
  }

  /// In the order of _world.py's WorldStats.
  std::tuple<std::size_t, const char*, std::size_t, std::uint64_t> stats() const {
    const std::scoped_lock lock(mutex_);
    const WorldStats stats = world_.stats();
    return {stats.bytes, name(stats.strategy).data(), stats.changed, stats.tests};
  }

  Records<bool> contains(const Ids& ids) const {
    Records<bool> found;
    const std::scoped_lock lock(mutex_);
    for (const Id id : span_of(ids)) found.push_back(world_.contains(id));
    return found;
  }

  Records<Box<D, T>> bounds(const Ids& ids) const {
    Records<Box<D, T>> boxes;
    for_each_live(ids, [&](std::size_t, Id id) { boxes.push_back(world_.bounds(id)); });
    return boxes;
  }

  Records<Attributes> attributes(const Ids& ids) const {
    Records<Attributes> rows;
    for_each_live(ids, [&](std::size_t, Id id) {
      const Filter filter = world_.filter(id);
      rows.push_back({filter.category, filter.mask, filter.group, world_.user(id)});
    });
    return rows;
  }

  using Categories = std::optional<std::pair<std::uint64_t, std::uint64_t>>;

  Records<std::array<std::uint64_t, 2>> contacts(ContactList list, Categories categories, bool users) const {
    const auto select = [&](auto... sides) {
      if (list == ContactList::pairs) return world_.pairs(sides...);
      return list == ContactList::began ? world_.began(sides...) : world_.ended(sides...);
    };
    Records<std::array<std::uint64_t, 2>> rows;
    const std::scoped_lock lock(mutex_);
    for (const Contact& contact : categories ? select(categories->first, categories->second) : select())
      rows.push_back({users ? contact.user_a : contact.a.bits, users ? contact.user_b : contact.b.bits});
    return rows;
  }

  Records<Found> query(const Shapes& shapes, const Column& mask, const Column& ignore) const {
    shapes.require_valid<D, T>();
    Records<Found> found;
    shapes.visit<D, T>([&](auto list) {
      for_each_query(mask, ignore, [&](std::size_t row, QueryFilter filter) {
        world_.query(
            list[row], [&](Id id, std::uint64_t user) { found.push_back({row, id.bits, user}); }, filter);
      });
    });
    return found;
  }

  Records<Hit> raycast(const Vectors& origins, const Vectors& deltas, bool all, const Column& mask,
                       const Column& ignore) const {
    Records<Hit> hits;
    for_each_query(mask, ignore, [&](std::size_t row, QueryFilter filter) {
      const Vec origin = row_of(origins, row), delta = row_of(deltas, row);
      if (all) {
        for (const auto& hit : world_.raycast_all(origin, delta, filter)) hits.push_back(record(row, hit));
      } else if (const auto hit = world_.raycast(origin, delta, filter)) {
        hits.push_back(record(row, *hit));
      }
    });
    return hits;
  }

  Records<Hit> cast(const Shapes& shapes, const Vectors& deltas, bool all, const Column& mask,
                    const Column& ignore) const {
    shapes.require_valid<D, T>();
    Records<Hit> hits;
    shapes.visit<D, T>([&](auto list) {
      for_each_query(mask, ignore, [&](std::size_t row, QueryFilter filter) {
        const Vec delta = row_of(deltas, row);
        if (all) {
          for (const auto& hit : world_.cast_all(list[row], delta, filter)) hits.push_back(record(row, hit));
        } else if (const auto hit = world_.cast(list[row], delta, filter)) {
          hits.push_back(record(row, *hit));
        }
      });
    });
    return hits;
  }

  Records<Neighbor> nearest(const Vectors& points, std::size_t k, const Column& mask,
                            const Column& ignore) const {
    Records<Neighbor> neighbors;
    for_each_query(mask, ignore, [&](std::size_t row, QueryFilter filter) {
      for (const auto& near : world_.nearest(row_of(points, row), k, filter))
        neighbors.push_back({{row, near.id.bits, near.user}, near.distance});
    });
    return neighbors;
  }

private:
  LockedWorld(const LockedWorld& other, const std::scoped_lock<std::mutex>& /*held while copying*/)
      : threads_(other.threads_), world_(other.world_) {}

  static std::span<const Id> span_of(const Ids& ids) {
    return {reinterpret_cast<const Id*>(ids.data()), ids.size()};
  }

  static Vec row_of(const Vectors& vectors, std::size_t row) {
    Vec vector;
    std::copy_n(vectors.data() + row * D, D, vector.begin());
    return vector;
  }

  static Hit record(std::size_t row, const typename World<D, T>::Hit& hit) {
    Hit widened{{row, hit.id.bits, hit.user}, hit.t, {}};
    std::ranges::copy(hit.normal, widened.normal.begin());
    return widened;
  }

  void require_live(const Ids& ids) const {
    for (std::size_t row = 0; row < ids.size(); ++row)
      if (!world_.contains(Id{ids(row)}))
        reject_row(row, "ids", std::to_string(ids(row)) + " was removed, or never was in this world");
  }

  /// Under the lock, checks every id and then calls `action(row, id)` for each.
  template <class Action>
  void for_each_live(const Ids& ids, Action action) const {
    const std::scoped_lock lock(mutex_);
    require_live(ids);
    for (std::size_t row = 0; row < ids.size(); ++row) action(row, Id{ids(row)});
  }

  /// Under the lock, calls `action(row, filter)` for each query.
  template <class Action>
  void for_each_query(const Column& mask, const Column& ignore, Action action) const {
    const std::scoped_lock lock(mutex_);
    std::size_t row = 0;
    try {
      for (; row < mask.size(); ++row) action(row, QueryFilter{mask(row), Id{ignore(row)}});
    } catch (const Error& error) {
      reject_row(row, "the queries", error.what());
    }
  }

  std::shared_ptr<Threads> threads_;  // shared with copies, whose worlds point to it too
  World<D, T> world_;
  mutable std::mutex mutex_;
};

}  // namespace abut::python
