// The tests and searches by which every strategy finds a step's events.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/memory.hpp"
#include "support/workers.hpp"
#include "world/state/events.hpp"
#include "world/state/objects.hpp"
#include "world/state/pair_set.hpp"
#include "world/step/filtered_search.hpp"

namespace abut::detail {

/// How many words of results a list of pairs is tested for at a time, so that they are used while the pairs
/// are still in cache.
inline constexpr std::size_t words_per_batch = 64;

/// Calls `visit(first_word, batch)` on the pairs whose results lie in that range of words.
void for_each_batch(std::span<const Pair> pairs, Range words, auto visit) {
  for (std::size_t word = words.begin; word < words.end; word += words_per_batch) {
    const std::size_t end = std::min(pairs.size(), std::min(word + words_per_batch, words.end) * word_bits);
    visit(word, Range{word * word_bits, end}.in(pairs.data()));
  }
}

/// What the strategies share: the events found so far, scratch memory, and the ways to find more.
///
/// A pair began if it holds in the world's `now` and not in its `before`, and ended if the reverse. So no
/// pair is ever looked up, and a strategy has only to come by the pairs worth asking about. It may add an
/// event more than once, and in any order.
///
/// Its const members may be called from tasks, on any number of threads at once.
template <std::size_t D, class T>
class Workspace {
public:
  using Moment = Snapshot<D, T>;

  /// Which of a set's members to take: those whose bit is set in `keep` and clear in `drop`. Both are words
  /// of slots, and an empty one has no say.
  struct Selection {
    const SlotSet& members;
    std::span<const std::uint64_t> keep{}, drop{};

    /// Those of the `bits` of one word that pass.
    [[nodiscard]] std::uint64_t chosen(std::size_t index, std::uint64_t bits) const {
      if (bits != 0 && !keep.empty()) bits &= keep[index];
      return index < drop.size() ? bits & ~drop[index] : bits;
    }
  };

  Events events;
  std::uint64_t tests = 0;
  FilteredSearch<D, T> search;

  // Scratch, which any member below may overwrite.
  List<Slot> slots;
  List<Box<D, T>> boxes;
  List<PairFilter> filters;

  /// Begins a step, with no events. `objects` must outlast it.
  void start(const Objects<D, T>& objects, std::size_t pairs, const Workers& workers);

  [[nodiscard]] const Objects<D, T>& objects() const { return *objects_; }
  [[nodiscard]] const Workers& workers() const { return workers_; }

  /// Has each of the workers `find(part, list)`, which appends events to the list and returns how many tests
  /// it made. The events are added in the order of the parts.
  void collect(const Workers& workers, FunctionRef<std::uint64_t(Part, Events&)> find);

  /// Turns whichever of these pairs of slots began or ended into events, at the front. Returns how many they
  /// are. It makes two tests of each.
  [[nodiscard]] std::size_t keep_changes(std::span<Pair> pairs) const;
  /// Adds an end for each of the last step's pairs that no longer holds.
  void add_failing(const PairSet& pairs);
  /// The same for just those that have lost an object, which is far quicker to tell.
  void add_ends_of(const SlotSet& removed, const PairSet& pairs);

  /// Adds the pairs that began among `members`.
  void search_for_began(const SlotSet& members) { search_for(members, objects_->now, &objects_->before); }
  /// Adds all the events between two of `members`.
  void search_among(const SlotSet& members) {
    search_for_began(members);
    search_for(members, objects_->before, &objects_->now);
  }
  /// Adds a beginning for every pair that holds now, whether or not it did before.
  void search_for_all() { search_for(objects_->now.occupied, objects_->now, nullptr); }

  /// The selection as a set, which lasts until the next call.
  const SlotSet& subset(const Selection& selection);

  void clear_gathered() {
    slots.clear();
    boxes.clear();
    filters.clear();
  }
  /// Appends to `slots` those of the selection that exist at the moment, in ascending order. The other two
  /// lists get their boxes, fattened by `reach`, and, `with_filters`, their filters.
  void gather(const Moment& moment, const Selection& selection, bool with_filters, T reach = 0);

private:
  using RunTest = FunctionRef<void(std::span<const Pair>, std::uint64_t*)>;

  struct alignas(64) Finds {  // on a cache line of its own
    Events events;
    std::uint64_t tests = 0;
    std::size_t destination = 0;
  };

  void search_for(const SlotSet& members, const Moment& in, const Moment* not_in);
  void add_ends(const PairSet& pairs, RunTest test);
  void test(std::span<const Pair> pairs, const Moment& moment, std::uint64_t* bits) const;
  void retest(std::span<const Pair> pairs, const Moment& moment, std::uint64_t* bits) const;

  const Objects<D, T>* objects_ = nullptr;
  Workers workers_;
  SlotSet subset_;
  ScopedVector<Finds> finds_;  // for each part
};

}  // namespace abut::detail
