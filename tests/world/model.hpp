// The plain model that a World is checked against: a map of objects, and double loops over it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <ostream>
#include <utility>
#include <variant>
#include <vector>

#include <abut/world.hpp>

#include "support/reference.hpp"

namespace abut {

inline void PrintTo(const Id& id, std::ostream* out) { *out << id.index() << '#' << (id.bits & 0xFFFFFFFF); }

inline void PrintTo(const Contact& contact, std::ostream* out) {
  PrintTo(contact.a, out), *out << '=' << contact.user_a << ' ';
  PrintTo(contact.b, out), *out << '=' << contact.user_b;
}

namespace reference {

inline std::vector<Contact> listed(const Contacts& contacts) { return {contacts.begin(), contacts.end()}; }

template <std::size_t D, class T>
using Shape = std::variant<Box<D, T>, Sphere<D, T>>;

template <std::size_t D, class T>
bool overlap(const Shape<D, T>& a, const Shape<D, T>& b, const Options& options) {
  return std::visit([&](const auto& x, const auto& y) { return overlap(x, y, options); }, a, b);
}

/// How far apart two shapes are once `mover` has gone `t * delta`; negative where they overlap.
template <std::size_t D, class T>
double gap(const Shape<D, T>& mover, const std::array<T, D>& delta, double t, const Shape<D, T>& target) {
  const auto core_and_radius = [](const Shape<D, T>& shape) {
    const auto* const sphere = std::get_if<Sphere<D, T>>(&shape);
    return sphere ? std::pair(Box<D, T>{sphere->center, sphere->center}, double{sphere->radius})
                  : std::pair(std::get<Box<D, T>>(shape), 0.0);
  };
  const auto [a, radius_a] = core_and_radius(mover);
  const auto [b, radius_b] = core_and_radius(target);
  double squared = 0, widest = -1e9;
  for (std::size_t d = 0; d < D; ++d) {
    const double apart = std::max(a.min[d] + t * delta[d] - b.max[d], b.min[d] - (a.max[d] + t * delta[d]));
    squared += apart > 0 ? apart * apart : 0;
    widest = std::max(widest, apart);
  }
  return (widest > 0 ? std::sqrt(squared) : widest) - radius_a - radius_b;
}

/// The least gap for a t up to `until`. The gap is convex in t.
template <std::size_t D, class T>
double least_gap(const Shape<D, T>& mover, const std::array<T, D>& delta, double until,
                 const Shape<D, T>& target) {
  double low = 0, high = until;
  for (int i = 0; i < 32; ++i) {
    const double middle = (low + high) / 2, nudge = (high - low) / 64;
    if (gap(mover, delta, middle - nudge, target) < gap(mover, delta, middle + nudge, target)) {
      high = middle + nudge;
    } else {
      low = middle - nudge;
    }
  }
  return gap(mover, delta, low, target);
}

template <std::size_t D, class T>
class Model {
public:
  struct Object {
    Shape<D, T> shape;
    Filter filter;
    std::uint64_t user;
  };
  struct Entry {
    Contact contact;
    std::uint64_t category_a, category_b;
  };

  explicit Model(const Options& options) : options_(options) {}

  std::map<Id, Object> objects;
  std::vector<Entry> pairs, began, ended;

  void remove(Id id) {
    last_users_[id] = objects.at(id).user;
    objects.erase(id);
  }

  void step() {
    const std::vector<Entry> before = std::exchange(pairs, all_pairs());
    began = without(pairs, before);
    ended = without(before, pairs);
    const auto user = [&](Id id) { return objects.contains(id) ? objects.at(id).user : last_users_.at(id); };
    for (Entry& entry : ended)
      entry.contact.user_a = user(entry.contact.a), entry.contact.user_b = user(entry.contact.b);
    last_users_.clear();
  }

  static std::vector<Contact> all(const std::vector<Entry>& entries) {
    std::vector<Contact> contacts;
    std::ranges::transform(entries, std::back_inserter(contacts), &Entry::contact);
    return contacts;
  }

  static std::vector<Contact> between(const std::vector<Entry>& entries, std::uint64_t first,
                                      std::uint64_t second) {
    std::vector<Contact> contacts;
    for (const auto& [contact, category_a, category_b] : entries) {
      if ((category_a & first) != 0 && (category_b & second) != 0) {
        contacts.push_back(contact);
      } else if ((category_b & first) != 0 && (category_a & second) != 0) {
        contacts.push_back({contact.b, contact.a, contact.user_b, contact.user_a});
      }
    }
    return contacts;
  }

  [[nodiscard]] std::vector<Contact> pairs_of(Id id) const {
    std::vector<Contact> contacts;
    for (const Contact& contact : all(pairs)) {
      if (contact.a == id) contacts.push_back(contact);
      if (contact.b == id) contacts.push_back({contact.b, contact.a, contact.user_b, contact.user_a});
    }
    return contacts;
  }

  [[nodiscard]] std::vector<std::pair<Id, Object>> seen_by(const QueryFilter& filter) const {
    std::vector<std::pair<Id, Object>> seen;
    for (const auto& [id, object] : objects)
      if (id != filter.ignore && (object.filter.category & filter.mask) != 0 &&
          (filter.ignore_group == 0 || object.filter.group != filter.ignore_group))
        seen.emplace_back(id, object);
    return seen;
  }

private:
  /// A double loop. So that it can take thousands, it goes in order of x and stops where all are far off.
  [[nodiscard]] std::vector<Entry> all_pairs() const {
    struct Placed {
      double from, to;
      const std::pair<const Id, Object>* entry;
    };
    std::vector<Placed> list;
    for (const auto& entry : objects) {
      const auto* const sphere = std::get_if<Sphere<D, T>>(&entry.second.shape);
      const auto* const box = std::get_if<Box<D, T>>(&entry.second.shape);
      const double from = sphere ? sphere->center[0] - sphere->radius : box->min[0];
      const double to = sphere ? sphere->center[0] + sphere->radius : box->max[0];
      list.push_back({from, to + 2 * options_.margin + 0.01, &entry});
    }
    std::ranges::sort(list, {}, &Placed::from);

    std::vector<Entry> found;
    for (const Placed *i = list.data(), *end = i + list.size(); i != end; ++i)
      for (const Placed* j = i + 1; j != end && j->from <= i->to; ++j) {
        const bool in_order = i->entry->first.bits < j->entry->first.bits;
        const auto &a = *(in_order ? i : j)->entry, &b = *(in_order ? j : i)->entry;
        const Filter &x = a.second.filter, &y = b.second.filter;
        if ((x.category & y.mask) == 0 || (y.category & x.mask) == 0 || (x.group != 0 && x.group == y.group))
          continue;
        if (overlap(a.second.shape, b.second.shape, options_))
          found.push_back({{a.first, b.first, a.second.user, b.second.user}, x.category, y.category});
      }
    std::sort(found.begin(), found.end(), [](const Entry& x, const Entry& y) {
      return x.contact.a.bits != y.contact.a.bits ? x.contact.a.bits < y.contact.a.bits
                                                  : x.contact.b.bits < y.contact.b.bits;
    });
    return found;
  }

  static std::vector<Entry> without(const std::vector<Entry>& these, const std::vector<Entry>& those) {
    const auto ids = [](const Entry& entry) { return std::pair(entry.contact.a, entry.contact.b); };
    std::vector<Entry> rest;
    std::ranges::set_difference(these, those, std::back_inserter(rest), {}, ids, ids);
    return rest;
  }

  Options options_;
  std::map<Id, std::uint64_t> last_users_;
};

}  // namespace reference
}  // namespace abut
