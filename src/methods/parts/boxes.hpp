// How the classic methods number the boxes of a search, and test them one against many.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "geometry/predicates.hpp"
#include "search/broad_phase.hpp"
#include "support/assert.hpp"

namespace abut::detail {

/// The boxes of a search, numbered straight through: the first set, then the second if there is one.
template <std::size_t D, class T>
class BothSets {
public:
  explicit BothSets(const Search<D, T>& search) : first_(search.first), second_(search.second) {
    ABUT_ASSERT(search.two_sets || second_.empty());
  }

  [[nodiscard]] std::uint32_t size() const {
    return static_cast<std::uint32_t>(first_.size() + second_.size());
  }
  /// 0 or 1.
  [[nodiscard]] std::size_t set_of(std::uint32_t number) const { return number >= first_.size(); }
  /// The box's index within its own set.
  [[nodiscard]] std::uint32_t index_of(std::uint32_t number) const {
    return number < first_.size() ? number : number - static_cast<std::uint32_t>(first_.size());
  }
  const Box<D, T>& operator[](std::uint32_t number) const {
    ABUT_ASSERT(number < size());
    return number < first_.size() ? first_[number] : second_[number - first_.size()];
  }

private:
  std::span<const Box<D, T>> first_, second_;
};

/// A copy of a box that remembers where it came from.
template <std::size_t D, class T>
struct IndexedBox {
  Box<D, T> box;
  std::uint32_t index;
};

/// The innermost loop of a method: tests boxes, counts the tests and outputs the pairs. Its items have a
/// `box` and an `index`.
class PairTester {
public:
  /// With two sets, the items that are passed first belong to set number `own_set`.
  template <std::size_t D, class T>
  PairTester(const Search<D, T>& search, PairOutput& output, std::size_t own_set = 0)
      : output_(output), candidates_(search.candidates), two_sets_(search.two_sets), swapped_(own_set == 1) {
    ABUT_ASSERT(own_set < (two_sets_ ? 2 : 1));
  }

  /// Tests `item` against each of `others`.
  template <class Item, class Others>
  void against(const Item& item, const Others& others) {
    against(item, others, [](const Item&) { return true; });
  }

  /// Tests `item` against those of `others` for which `is_wanted` is true.
  template <class Item, class Others, class Filter>
  void against(const Item& item, const Others& others, Filter is_wanted) {
    // Copies, because the compiler must assume that storing a pair changes any integer in memory.
    const Item own = item;
    const bool candidates = candidates_;
    Pair* const pairs = output_.room(others.size());
    std::size_t count = 0, tests = 0;
    for (const Item& other : others) {
      // Written always and kept sometimes: a branch on the outcome would be mispredicted too often.
      pairs[count].b = other.index;
      const bool tested = is_wanted(other);
      tests += tested;
      count += tested & (candidates | meet(own.box, other.box));
    }
    for (Pair& pair : std::span(pairs, count)) {
      const std::uint32_t a = own.index, b = pair.b;
      ABUT_ASSERT(two_sets_ || a != b);
      pair = !two_sets_ ? Pair{std::min(a, b), std::max(a, b)} : swapped_ ? Pair{b, a} : Pair{a, b};
    }
    output_.commit(count);
    tests_ += tests;
  }

  /// Tests each pair among `items`.
  template <class Item>
  void within(std::span<const Item> items) {
    for (std::size_t i = 1; i < items.size() && !stopped(); ++i) against(items[i], items.first(i));
  }

  [[nodiscard]] bool stopped() const { return output_.stopped(); }
  [[nodiscard]] std::uint64_t tests() const { return tests_; }

private:
  PairOutput& output_;
  bool candidates_, two_sets_, swapped_;
  std::uint64_t tests_ = 0;
};

}  // namespace abut::detail
