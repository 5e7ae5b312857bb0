// A world's objects in trees, for its queries and for steps in which little changed.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "support/workers.hpp"
#include "tree/scope.hpp"
#include "world/index/layer.hpp"
#include "world/state/objects.hpp"

namespace abut::detail {

/// The objects, as a tree reads them.
template <std::size_t D, class T>
ItemShapes<D, T> item_shapes(const Objects<D, T>& objects) {
  const ShapeArrays<D, T> shapes = objects.now.shapes();
  return {shapes.boxes, objects.has_margin() ? objects.bare_boxes.data() : nullptr, shapes.spheres,
          shapes.kinds, objects.now.counts.custom_filters > 0 ? objects.now.filters.data() : nullptr};
}

/// Keeps the objects in three layers, so that a level is not refitted for the sake of those that walk in it,
/// and a query passes over a layer that has none of its categories. No result depends on which layer an
/// object is in; only speed does.
template <std::size_t D, class T>
class Index {
public:
  // For the thread that changes the world.

  /// Makes room to be told of every slot below `capacity`.
  void grow(std::size_t capacity);
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  HWY_INLINE void note(Slot slot, Change change) noexcept {
    if (change == Change::none) return;
    (change == Change::filter ? refiltered_ : moved_).insert(slot);
    ready_.store(0, std::memory_order_relaxed);
  }
  void note_moves(std::size_t word, std::uint64_t bits) noexcept {
    moved_.insert_word(word, bits);
    if (bits != 0) ready_.store(0, std::memory_order_relaxed);
  }
  [[nodiscard]] bool has_trees() const { return std::ranges::any_of(layers_, &Layer<D, T>::is_built); }
  /// For a world whose objects have all been replaced.
  void start_over(const Objects<D, T>& objects) noexcept;

  /// Begins a step, by moving objects to the layers that suit how they have been changing.
  void regroup(const Objects<D, T>& objects) noexcept;
  /// Calls `probe(tree)` for some trees. Returns the objects outside them, and all that are `probing`.
  const SlotSet& for_step(const Objects<D, T>& objects, const SlotSet& probing, const Workers& workers,
                          FunctionRef<void(const TreeView<D, T>&)> probe);
  /// From now until the next change, `open` only reads.
  void prepare(const Objects<D, T>& objects, const Workers& workers);
  /// Gives back the memory that only building needs.
  void release_scratch();
  /// Starts over, with no trees, and with room for just that many slots.
  void shrink_to(std::size_t capacity, const Objects<D, T>& objects);

  // For any number of threads at once, while nothing changes the world.

  /// Gives the scope the sources for its mask, which stay as they are until the next change.
  void open(Scope<D, T>& scope, const Objects<D, T>& objects) {
    const unsigned ready = ready_.load(std::memory_order_acquire);
    if (ready == 0) return open_slowly(scope, objects);
    std::size_t count = 0;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      if ((layers_[i].categories() & scope.mask) == 0) continue;
      if ((ready & is_current_bit(i)) == 0) return open_slowly(scope, objects);
      scope.sources[count++] = &layers_[i].as_tree();
    }
  }

  /// The objects that builds have handled, over all its life.
  [[nodiscard]] std::uint64_t items_built() const;
  void validate(const Objects<D, T>& objects) const;

private:
  /// Objects that have moved at two steps running are movers. A few enemies among a hail of bullets are
  /// `rare_movers`: those with a category that few of the others have.
  enum : std::size_t { resting, movers, rare_movers };

  /// The bits of `ready_`: the layers have been told of every change, and one of them has caught up.
  static constexpr unsigned is_told_bit = 1;
  static constexpr unsigned is_current_bit(std::size_t layer) { return 2U << layer; }

  void open_slowly(Scope<D, T>& scope, const Objects<D, T>& objects);
  void tell_layers(const Objects<D, T>& objects) noexcept;
  void catch_up(std::size_t layer, const Objects<D, T>& objects, const Workers& workers);
  void admit(std::size_t layer, std::size_t word, std::uint64_t bits, const Objects<D, T>& objects) noexcept;
  void admit_movers(const Objects<D, T>& objects) noexcept;
  void review_movers(const Objects<D, T>& objects) noexcept;

  std::array<Layer<D, T>, max_sources> layers_;
  std::size_t capacity_ = 0;
  List<std::uint32_t> leaf_of_;  // by slot, for whichever tree has it
  SlotSet moved_, refiltered_;   // the changes that the layers have yet to be told of

  SlotSet changed_before_;  // at the last step
  SlotSet active_;          // changed since the movers were last reviewed
  SlotSet in_transit_;      // scratch: those on their way from one layer to another
  std::size_t steps_since_review_ = 0;
  std::uint64_t common_categories_ = 0;  // among the movers

  static constexpr std::array sets{&Index::moved_, &Index::refiltered_, &Index::changed_before_,
                                   &Index::active_, &Index::in_transit_};

  Memory* memory_ = Memory::current();  // for a query that has to catch up
  std::atomic<unsigned> ready_ = 0;
  mutable std::mutex
      mutex_;  // among queries. Its holder never uses the caller's executor, so it cannot deadlock.
};

}  // namespace abut::detail
