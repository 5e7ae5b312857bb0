#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "world/forest.hpp"
#include "world/objects.hpp"
#include "world/slot_set.hpp"

namespace abut::detail {

/// Sorts a world's objects into those that are awake, having changed in the last few steps, and those at
/// rest, with a Forest for each. It catches up only when asked, so a world in which everything moves and
/// nothing is queried never pays for it. No result depends on its state; only speed does.
template <std::size_t D, class T>
class Index {
public:
  /// Readies both forests.
  void prepare_queries(Objects<D, T>& objects, Nursery<D, T>& nursery);

  /// Puts to rest what has stopped changing, and readies `resting` and `awake`.
  void prepare_step(Objects<D, T>& objects, Nursery<D, T>& nursery);

  /// Puts everything to rest, and readies `resting`.
  void rest_all(Objects<D, T>& objects, Nursery<D, T>& nursery);

  /// If it throws, the next preparation starts from nothing.
  void assign(const Index& other) {
    grow(other.capacity_);
    forgotten_ = true;
    *this = other;
  }

  /// Includes every slot that has changed since the last step, even one that is now empty.
  [[nodiscard]] std::span<const Slot> awake() const { return awake_.members(); }
  [[nodiscard]] ForestView<D, T> resting() const { return resting_forest_.view(); }
  [[nodiscard]] std::array<ForestView<D, T>, 2> forests() const { return {resting(), awake_forest_.view()}; }

private:
  void catch_up(Objects<D, T>& objects);
  void start_over(Objects<D, T>& objects);
  void grow(std::size_t capacity);
  void wake(Slot slot, const Objects<D, T>& objects) noexcept;

  Forest<D, T> resting_forest_, awake_forest_;
  SlotSet awake_;
  std::vector<std::uint8_t> quiet_steps_;  // for each awake slot
  std::size_t capacity_ = 0;               // no array is longer
  bool forgotten_ = false;                 // last, so that an assignment that fails leaves it set
};

}  // namespace abut::detail
