// The sorted set that holds a world's pairs from step to step.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/pair.hpp>

#include "support/list.hpp"
#include "support/workers.hpp"
#include "world/state/pages.hpp"
#include "world/state/slot_set.hpp"

namespace abut::detail {

/// Keys are ordered as their pairs are. None is negative, since indices are below 2^31.
inline std::int64_t key_of(Pair pair) { return std::int64_t{pair.a} << 32 | pair.b; }

/// The room to keep for a list of changes to a set of `pairs`. The number of events swings from step to step
/// far more than the number of pairs, and each new peak would allocate.
inline std::size_t room_for_changes(std::size_t changes, std::size_t pairs) {
  constexpr std::size_t pairs_per_change = 6, min_room = 64;
  return std::max(changes, pairs / pairs_per_change + min_room);
}

/// Sets bit i of `bits` to whether neither slot of `pairs[i]` is among `slots`, which has room for them all.
void mark_pairs_without(std::span<const Pair> pairs, const SlotSet& slots, std::uint64_t* bits);

/// An ascending set of pairs that is cheap to change a little. It holds the pairs that are in just one of a
/// long list and a short one. Changes go to the short list, which is folded into the long one now and then.
/// Where little changes, that would make one frame a slow one. So there the next long list is made on the
/// side, a slice at a time.
///
/// A pair that is in both lists has ended, and its slots may no longer exist. So nothing may be looked up for
/// the pairs of one list alone.
struct PairSet {
  /// How far a merge may write beyond what it has finished, and read behind what it has begun.
  static constexpr std::size_t merge_lead = 32;
  /// So many pairs stay in the fastest cache.
  static constexpr std::size_t max_run = 2048;

  /// The next long list, as far as it has come: the front of `base`, with the pairs of `taken` toggled.
  struct Fold {
    List<Pair> front, taken;
    std::size_t base_done = 0;
    /// A set that is rolled back would lose its slices each time, so it waits for a whole fold.
    bool was_rolled_back = false;

    void clear() noexcept {
      front.clear();
      taken.clear();
      base_done = 0;
      was_rolled_back = false;
    }
  };

  List<Pair> base, toggled;
  Stamp base_stamp = 0;
  std::size_t size = 0;
  std::size_t rewritten = 0;  ///< The entries written to `toggled` since any was last folded.
  bool is_quiet = false;      ///< The last changes were few enough for slices.
  Fold fold;

  /// Makes room for exactly that many changes, of which `added` add a pair.
  void reserve(std::size_t changes, std::size_t added);
  /// How many pairs of scratch memory the workers need for those changes. One thread needs none.
  [[nodiscard]] std::size_t scratch_for(std::size_t changes, const Workers& workers) const;
  /// Removes those of the ascending `changes` that are in the set, and adds the rest, of which there are
  /// `added`.
  void toggle(std::span<const Pair> changes, std::size_t added, Stamp stamp, const Workers& workers = {},
              Pair* scratch = nullptr) noexcept;

  void clear() noexcept {
    base.clear();
    toggled.clear();
    fold.clear();
    size = rewritten = 0;
  }

  [[nodiscard]] bool contains(Pair pair) const {
    return std::ranges::binary_search(base, pair) != std::ranges::binary_search(toggled, pair);
  }

  /// Passes one part of the pairs to `visit` in ascending order, up to `max_run` at a time.
  void for_each_run(Part part, FunctionRef<void(std::span<const Pair>)> visit) const;
  /// Calls `visit(pair)` in ascending order.
  void for_each(auto visit) const {
    for_each_run({}, [&](std::span<const Pair> run) { std::ranges::for_each(run, std::ref(visit)); });
  }

  void validate() const;
};

}  // namespace abut::detail
