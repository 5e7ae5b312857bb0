// A World that takes and gives arrays.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>

#include <abut/error.hpp>
#include <abut/world.hpp>

#include "bindings.hpp"
#include "column.hpp"
#include "excerpt.hpp"
#include "records.hpp"
#include "table.hpp"

namespace abut::python {
namespace {

// _world.py has the dtypes of these records.
struct Found {
  std::uint64_t row, id, user;
};
template <std::size_t D>
struct Hit {
  Found object;
  double t;
  std::array<double, D> normal;
};
struct Neighbor {
  Found object;
  double distance;
};
template <std::size_t D, class T>
struct AnyShape {
  Box<D, T> box;
  Sphere<D, T> sphere;  // NaN for a box
};
using Attributes = std::array<std::uint64_t, 4>;  // category, mask, group, user
using ContactRows = Records<std::array<std::uint64_t, 2>>;

enum class ContactList { pairs, began, ended };

/// The QueryFilter of each row of a batch.
struct QueryFilters {
  Column mask, ignore, ignore_group;
  std::optional<bool> touching;
  bool skip_leaving = false;

  /// Calls `action(row, filter)` for each query.
  template <class Action>
  void for_each(std::size_t rows, const IdMap& ids, Action action) const {
    mask.require_rows(rows, "mask");
    ignore.require_rows(rows, "ignore");
    ignore_group.require_rows(rows, "ignore_group");
    std::size_t row = 0;
    try {
      for (; row < rows; ++row)
        action(row, QueryFilter{.mask = mask[row],
                                .ignore = ids.to_copy(Id{ignore[row]}),
                                .ignore_group = static_cast<std::uint32_t>(ignore_group[row]),
                                .touching = touching,
                                .skip_leaving = skip_leaving});
    } catch (const Error& error) {
      reject_row(row, "the queries", error.what());
    }
  }
};

std::span<const Id> ids_in(const Column& ids) {
  return {reinterpret_cast<const Id*>(ids.words().data()), ids.size()};
}

[[noreturn]] void reject_id(const Column& ids, std::size_t row) {
  reject_row(row, "ids", std::to_string(ids[row]) + " was removed, or never was in this world");
}

void require_live(const auto& world, const Column& ids) {
  for (std::size_t row = 0; row < ids.size(); ++row)
    if (!world.contains(Id{ids[row]})) reject_id(ids, row);
}

/// A start and a delta for each query, where a single one of either serves them all.
void pair_up(Table& starts, Table& deltas) {
  if (starts.size() == deltas.size()) return;
  if (starts.size() == 1) return starts.repeat(deltas.size());
  if (deltas.size() == 1) return deltas.repeat(starts.size());
  throw std::invalid_argument("deltas must have 1 row or " + std::to_string(starts.size()) + ", not " +
                              std::to_string(deltas.size()));
}

template <std::size_t D>
void append(Records<Hit<D>>& hits, std::size_t row, const auto& hit, const IdMap& ids) {
  Hit<D> widened{{row, ids.to_original(hit.id).bits, hit.user}, hit.t, {}};
  std::ranges::copy(hit.normal, widened.normal.begin());
  hits.push_back(widened);
}

/// A loaded world has the saved one's `touching`, and only its answers show which that is.
template <std::size_t D>
bool counts_touching(World<D, float> world) {
  world.clear();
  Box<D, float> unit{};
  unit.max.fill(1);
  world.add(unit);
  bool counts = false;
  world.query(Box<D, float>{}, [&](Id, std::uint64_t) { counts = true; });
  return counts;
}

void append(ContactRows& rows, const Contacts& contacts, bool users) {
  for (const Contact& contact : contacts)
    rows.push_back({users ? contact.user_a : contact.a.bits, users ? contact.user_b : contact.b.bits});
}

/// Serves one call at a time. A batch is checked whole before any of it is applied. Every member is called
/// without the GIL, so waiting for the lock blocks no other Python thread.
class LockedWorld {
  /// Under the lock, calls `action(world)`.
  template <class Action>
  auto locked(Action action) {
    const std::scoped_lock lock(mutex_);
    return std::visit(action, world_);
  }

  /// Under the lock, calls `answer(world, ids)` with a world that can hold the numbers of the queries. If
  /// that must be an excerpt, `cover(excerpt, row, filter)` gathers what each query could find.
  template <class Cover, class Answer>
  Block ask(Table& starts, Table* deltas, const QueryFilters& filters, Cover cover, Answer answer) {
    return locked([&]<std::size_t D, class T>(const World<D, T>& world) {
      const bool in_double =
          std::is_same_v<T, double> || !starts.fits_float() || (deltas && !deltas->fits_float());
      starts.conform(D, in_double);
      if (!starts.has_vectors()) starts.require_valid();  // the library checks the vectors
      if (deltas) {
        deltas->conform(D, in_double);
        pair_up(starts, *deltas);
      }
      if constexpr (std::is_same_v<T, float>) {
        if (in_double) {
          Excerpt<D> excerpt(world);
          filters.for_each(starts.size(), {},
                           [&](std::size_t row, const QueryFilter& filter) { cover(excerpt, row, filter); });
          if (!touching_) touching_ = counts_touching(world);
          const World<D, double> part = excerpt.copy(*touching_);
          return answer(part, excerpt.ids());
        }
      }
      return answer(world, IdMap{});
    });
  }

public:
  LockedWorld(std::size_t dimensions, bool is_double, bool touching, double margin, unsigned threads)
      : touching_(touching) {
    in_space(dimensions, is_double, [&]<std::size_t D, class T>() {
      world_.emplace<World<D, T>>(Options{.touching = touching, .margin = margin, .threads = threads});
    });
  }
  LockedWorld(const LockedWorld& other) : LockedWorld(other, std::scoped_lock(other.mutex_)) {}
  LockedWorld& operator=(const LockedWorld&) = delete;

  Block add(Table& shapes, const Column& category, const Column& mask, const Column& group,
            const Column& user) {
    category.require_rows(shapes.size(), "category");
    mask.require_rows(shapes.size(), "mask");
    group.require_rows(shapes.size(), "group");
    user.require_rows(shapes.size(), "user");
    Records<Id> added;
    const std::span<Id> ids = added.grow(shapes.size());
    locked([&]<std::size_t D, class T>(World<D, T>& world) {
      shapes.conform<D, T>();
      shapes.require_valid();
      std::size_t row = 0;
      try {
        shapes.visit<D, T>([&](auto list) {
          for (; row < list.size(); ++row) {
            const Filter filter{category[row], mask[row], static_cast<std::uint32_t>(group[row])};
            ids[row] = world.add(list[row], filter, user[row]);
          }
        });
      } catch (...) {  // out of memory: the caller will never learn these ids
        for (const Id id : ids.first(row)) world.remove(id);
        throw;
      }
    });
    return added.release();
  }

  void move(const Column& ids, Table& shapes) {
    if (ids.size() != shapes.size())
      throw std::invalid_argument("there are " + std::to_string(ids.size()) + " ids for " +
                                  std::to_string(shapes.size()) + " rows of " + shapes.name());
    locked([&]<std::size_t D, class T>(World<D, T>& world) {
      shapes.conform<D, T>();
      try {
        shapes.visit<D, T>([&](auto list) { world.move(ids_in(ids), list); });
      } catch (const Error&) {
        require_live(world, ids);
        shapes.require_valid();
        throw;
      }
    });
  }

  /// An id may be listed more than once, as it is in a column of contacts.
  void remove(const Column& ids) {
    locked([&](auto& world) {
      require_live(world, ids);
      for (const Id id : ids_in(ids))
        if (world.contains(id)) world.remove(id);
    });
  }

  void set_attributes(const Column& ids, const std::optional<Column>& category,
                      const std::optional<Column>& mask, const std::optional<Column>& group,
                      const std::optional<Column>& user) {
    if (category) category->require_rows(ids.size(), "category");
    if (mask) mask->require_rows(ids.size(), "mask");
    if (group) group->require_rows(ids.size(), "group");
    if (user) user->require_rows(ids.size(), "user");
    locked([&](auto& world) {
      require_live(world, ids);
      for (std::size_t row = 0; row < ids.size(); ++row) {
        const Id id{ids[row]};
        Filter filter = world.filter(id);
        if (category) filter.category = (*category)[row];
        if (mask) filter.mask = (*mask)[row];
        if (group) filter.group = static_cast<std::uint32_t>((*group)[row]);
        if (category || mask || group) world.set_filter(id, filter);
        if (user) world.set_user(id, (*user)[row]);
      }
    });
  }

  void clear() {
    locked([](auto& world) { world.clear(); });
  }

  void step() {
    locked([](auto& world) { world.step(); });
  }

  std::size_t size() {
    return locked([](const auto& world) { return world.size(); });
  }

  void reserve(std::size_t objects) {
    locked([&](auto& world) { world.reserve(objects); });
  }

  void shrink_to_fit() {
    locked([](auto& world) { world.shrink_to_fit(); });
  }

  /// In the order of _world.py's WorldStats.
  std::tuple<std::size_t, const char*, std::size_t, std::uint64_t> stats() {
    const WorldStats stats = locked([](const auto& world) { return world.stats(); });
    return {stats.bytes, name(stats.strategy).data(), stats.changed, stats.tests};
  }

  Block save() {
    return Block::of(locked([](const auto& world) { return world.save(); }));
  }

  void load(const nb::bytes& saved) {
    const std::span bytes(static_cast<const std::byte*>(saved.data()), saved.size());
    const nb::gil_scoped_release released;
    locked([&](auto& world) {
      world.load(bytes);
      touching_.reset();
    });
  }

  Block ids() {
    Records<Id> ids;
    locked([&](const auto& world) { world.for_each([&](Id id, std::uint64_t) { ids.push_back(id); }); });
    return ids.release();
  }

  Block contains(const Column& ids) {
    Records<bool> found;
    locked([&](const auto& world) {
      for (const Id id : ids_in(ids)) found.push_back(world.contains(id));
    });
    return found.release();
  }

  Block bounds(const Column& ids) {
    return locked([&]<std::size_t D, class T>(const World<D, T>& world) {
      require_live(world, ids);
      Records<Box<D, T>> boxes;
      for (const Id id : ids_in(ids)) boxes.push_back(world.bounds(id));
      return boxes.release();
    });
  }

  Block shapes(const Column& ids) {
    return locked([&]<std::size_t D, class T>(const World<D, T>& world) {
      require_live(world, ids);
      Sphere<D, T> no_sphere{{}, std::numeric_limits<T>::quiet_NaN()};
      no_sphere.center.fill(no_sphere.radius);
      Records<AnyShape<D, T>> shapes;
      for (const Id id : ids_in(ids)) {
        const auto shape = world.shape(id);
        const auto* const sphere = std::get_if<Sphere<D, T>>(&shape);
        shapes.push_back({world.bounds(id), sphere ? *sphere : no_sphere});
      }
      return shapes.release();
    });
  }

  Block attributes(const Column& ids) {
    Records<Attributes> rows;
    locked([&](const auto& world) {
      require_live(world, ids);
      for (const Id id : ids_in(ids)) {
        const Filter filter = world.filter(id);
        rows.push_back({filter.category, filter.mask, filter.group, world.user(id)});
      }
    });
    return rows.release();
  }

  using Categories = std::optional<std::pair<std::uint64_t, std::uint64_t>>;

  Block contacts(ContactList list, Categories categories, bool users) {
    ContactRows rows;
    locked([&](const auto& world) {
      const auto select = [&](auto... sides) {
        if (list == ContactList::pairs) return world.pairs(sides...);
        return list == ContactList::began ? world.began(sides...) : world.ended(sides...);
      };
      append(rows, categories ? select(categories->first, categories->second) : select(), users);
    });
    return rows.release();
  }

  Block pairs_of(const Column& ids, bool users) {
    ContactRows rows;
    locked([&](const auto& world) {
      std::size_t row = 0;
      try {
        for (; row < ids.size(); ++row) append(rows, world.pairs(Id{ids[row]}), users);
      } catch (const Error&) {
        reject_id(ids, row);
      }
    });
    return rows.release();
  }

  Block query(Table& shapes, const QueryFilters& filters) {
    const auto cover = [&]<std::size_t D>(Excerpt<D>& excerpt, std::size_t row, const QueryFilter& filter) {
      shapes.visit<D, double>([&](auto list) { excerpt.cover(list[row], {}, filter); });
    };
    const auto answer = [&]<std::size_t D, class T>(const World<D, T>& world, const IdMap& ids) {
      Records<Found> found;
      filters.for_each(shapes.size(), ids, [&](std::size_t row, const QueryFilter& filter) {
        const auto keep = [&](Id id, std::uint64_t user) {
          found.push_back({row, ids.to_original(id).bits, user});
        };
        shapes.visit<D, T>([&](auto list) { world.query(list[row], keep, filter); });
      });
      return found.release();
    };
    return ask(shapes, nullptr, filters, cover, answer);
  }

  Block raycast(Table& origins, Table& deltas, bool all, const QueryFilters& filters) {
    const auto cover = [&]<std::size_t D>(Excerpt<D>& excerpt, std::size_t row, const QueryFilter& filter) {
      excerpt.cover(Sphere<D, double>{origins.vectors<D, double>()[row], 0}, deltas.vectors<D, double>()[row],
                    filter);
    };
    const auto answer = [&]<std::size_t D, class T>(const World<D, T>& world, const IdMap& ids) {
      const auto starts = origins.vectors<D, T>(), moves = deltas.vectors<D, T>();
      Records<Hit<D>> hits;
      filters.for_each(moves.size(), ids, [&](std::size_t row, const QueryFilter& filter) {
        if (all) {
          for (const auto& hit : world.raycast_all(starts[row], moves[row], filter))
            append(hits, row, hit, ids);
        } else if (const auto hit = world.raycast(starts[row], moves[row], filter)) {
          append(hits, row, *hit, ids);
        }
      });
      return hits.release();
    };
    return ask(origins, &deltas, filters, cover, answer);
  }

  Block cast(Table& shapes, Table& deltas, bool all, const QueryFilters& filters) {
    const auto cover = [&]<std::size_t D>(Excerpt<D>& excerpt, std::size_t row, const QueryFilter& filter) {
      shapes.visit<D, double>(
          [&](auto list) { excerpt.cover(list[row], deltas.vectors<D, double>()[row], filter); });
    };
    const auto answer = [&]<std::size_t D, class T>(const World<D, T>& world, const IdMap& ids) {
      const auto moves = deltas.vectors<D, T>();
      Records<Hit<D>> hits;
      filters.for_each(moves.size(), ids, [&](std::size_t row, const QueryFilter& filter) {
        shapes.visit<D, T>([&](auto list) {
          if (all) {
            for (const auto& hit : world.cast_all(list[row], moves[row], filter)) append(hits, row, hit, ids);
          } else if (const auto hit = world.cast(list[row], moves[row], filter)) {
            append(hits, row, *hit, ids);
          }
        });
      });
      return hits.release();
    };
    return ask(shapes, &deltas, filters, cover, answer);
  }

  Block nearest(Table& points, std::size_t k, const QueryFilters& filters) {
    const auto cover = [&]<std::size_t D>(Excerpt<D>& excerpt, std::size_t row, const QueryFilter& filter) {
      excerpt.cover_nearest(points.vectors<D, double>()[row], k, filter);
    };
    const auto answer = [&]<std::size_t D, class T>(const World<D, T>& world, const IdMap& ids) {
      Records<Neighbor> neighbors;
      filters.for_each(points.size(), ids, [&](std::size_t row, const QueryFilter& filter) {
        for (const auto& near : world.nearest(points.vectors<D, T>()[row], k, filter))
          neighbors.push_back({{row, ids.to_original(near.id).bits, near.user}, near.distance});
      });
      return neighbors.release();
    };
    return ask(points, nullptr, filters, cover, answer);
  }

private:
  LockedWorld(const LockedWorld& other, const std::scoped_lock<std::mutex>& /*held while copying*/)
      : world_(other.world_), touching_(other.touching_) {}

  std::variant<World<2, float>, World<3, float>, World<2, double>, World<3, double>> world_;
  std::optional<bool> touching_;  // the world's own option, where it is known
  mutable std::mutex mutex_;
};

}  // namespace

void bind_world(nb::module_& module) {
  using namespace nb::literals;
  nb::enum_<ContactList>(module, "ContactList")
      .value("pairs", ContactList::pairs)
      .value("began", ContactList::began)
      .value("ended", ContactList::ended);

  const auto make_filters = [](QueryFilters* self, Column&& mask, Column&& ignore, Column&& ignore_group,
                               std::optional<bool> touching, bool skip_leaving) {
    new (self)
        QueryFilters{std::move(mask), std::move(ignore), std::move(ignore_group), touching, skip_leaving};
  };
  nb::class_<QueryFilters>(module, "QueryFilters")
      .def("__init__", make_filters, "mask"_a, "ignore"_a, "ignore_group"_a, "touching"_a.none(),
           "skip_leaving"_a);

  nb::class_<LockedWorld>(module, "World")
      .def(nb::init<std::size_t, bool, bool, double, unsigned>())
      .def(
          "copy", [](const LockedWorld& world) { return std::make_unique<LockedWorld>(world); }, without_gil)
      .def("add", &LockedWorld::add, without_gil)
      .def("move", &LockedWorld::move, without_gil)
      .def("remove", &LockedWorld::remove, without_gil)
      .def("set_attributes", &LockedWorld::set_attributes, without_gil, "ids"_a, "category"_a = nb::none(),
           "mask"_a = nb::none(), "group"_a = nb::none(), "user"_a = nb::none())
      .def("clear", &LockedWorld::clear, without_gil)
      .def("step", &LockedWorld::step, without_gil)
      .def("size", &LockedWorld::size, without_gil)
      .def("reserve", &LockedWorld::reserve, without_gil)
      .def("shrink_to_fit", &LockedWorld::shrink_to_fit, without_gil)
      .def("stats", &LockedWorld::stats, without_gil)
      .def("save", &LockedWorld::save, without_gil)
      .def("load", &LockedWorld::load)
      .def("ids", &LockedWorld::ids, without_gil)
      .def("contains", &LockedWorld::contains, without_gil)
      .def("bounds", &LockedWorld::bounds, without_gil)
      .def("shapes", &LockedWorld::shapes, without_gil)
      .def("attributes", &LockedWorld::attributes, without_gil)
      .def("contacts", &LockedWorld::contacts, without_gil, "list"_a, "categories"_a.none(), "users"_a)
      .def("pairs_of", &LockedWorld::pairs_of, without_gil)
      .def("query", &LockedWorld::query, without_gil)
      .def("raycast", &LockedWorld::raycast, without_gil)
      .def("cast", &LockedWorld::cast, without_gil)
      .def("nearest", &LockedWorld::nearest, without_gil);
}

}  // namespace abut::python
