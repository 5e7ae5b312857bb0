#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <abut/filter.hpp>
#include <abut/id.hpp>

#include "world/id_pool.hpp"
#include "world/slot_set.hpp"
#include "world/snapshot.hpp"

namespace abut::detail {

/// A world's objects as they are now and as they were at the last step, and which of them differ. Its
/// arguments are already checked. Only `add` and `reserve_like` allocate.
///
/// A slot that the last step saw in use is not used again until the next step. So between two snapshots, and
/// within one list of contacts, a slot stands for one object.
template <std::size_t D, class T>
class Objects {
public:
  explicit Objects(OverlapRule rule) : now_(rule), before_(rule) {}

  /// Makes room to be assigned `other`.
  void reserve_like(const Objects& other) { grow(other.longest_array_); }

  Id add(const auto& shape, const Filter& filter, std::uint64_t user) {
    if (ids_.next_slot() >= capacity_) grow_for_one_more();
    const Id id = ids_.issue();
    move(id.index(), shape);
    set_filter(id.index(), filter);
    set_user(id.index(), user);
    return id;
  }

  void move(Slot slot, const auto& shape) noexcept {
    if (now_.set_shape(slot, shape)) note_change(slot);
  }

  /// In two passes over short runs, which keeps each loop simple enough to run without a stall. Objects are
  /// often moved in the order in which they were added, and such a run is copied whole.
  void move(std::span<const Id> ids, const auto* shapes, bool consecutive) noexcept {
    std::array<Slot, 512> moved;
    for (std::size_t first = 0; first < ids.size(); first += moved.size()) {
      const std::span<const Id> run = ids.subspan(first, std::min(moved.size(), ids.size() - first));
      if (consecutive && now_.replace_shapes(run[0].index(), std::span(shapes + first, run.size()))) {
        changed_.insert_run(run[0].index(), run.size());
        unindexed_.insert_run(run[0].index(), run.size());
        continue;
      }
      const std::size_t count = now_.set_shapes(run, shapes + first, moved.data());
      changed_.insert({moved.data(), count});
      unindexed_.insert({moved.data(), count});
    }
  }

  void set_filter(Slot slot, const Filter& filter) noexcept;
  void set_user(Slot slot, std::uint64_t user) noexcept;
  void remove(Slot slot) noexcept;

  /// Makes `before` the same as `now`.
  void finish_step() noexcept;

  [[nodiscard]] const IdPool<>& ids() const { return ids_; }
  [[nodiscard]] std::uint64_t user(Slot slot) const { return users_[slot]; }
  [[nodiscard]] const Snapshot<D, T>& now() const { return now_; }
  [[nodiscard]] const Snapshot<D, T>& before() const { return before_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  /// How many objects there were at the last step.
  [[nodiscard]] std::size_t size_before() const { return size_before_; }

  /// The slots whose pairs may have changed since the last step.
  [[nodiscard]] std::span<const Slot> changed() const { return changed_.members(); }
  /// The slots whose Id, user value or filter may have.
  [[nodiscard]] std::span<const Slot> relabelled() const { return relabelled_.members(); }
  /// False if every slot in use has the filter that it had at the last step.
  [[nodiscard]] bool filters_changed() const { return filters_changed_; }
  /// The slots that have changed since the Index last cleared this set.
  [[nodiscard]] SlotSet& unindexed() { return unindexed_; }

private:
  void grow(std::size_t capacity);
  void grow_for_one_more();

  void note_change(Slot slot) noexcept {
    changed_.insert(slot);
    unindexed_.insert(slot);
  }

  IdPool<> ids_;
  Snapshot<D, T> now_, before_;
  std::vector<std::uint64_t> users_;
  SlotSet changed_, relabelled_, unindexed_;
  bool filters_changed_ = false;
  std::size_t capacity_ = 0, size_before_ = 0;
  std::size_t longest_array_ = 0;  // above the capacity after `grow` has failed halfway
};

}  // namespace abut::detail
