#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <abut/detail/function_ref.hpp>

#include "support/workers.hpp"
#include "tree/dynamic_tree.hpp"
#include "tree/walks.hpp"
#include "world/state/objects.hpp"

namespace abut::detail {

/// Rises with every change to a world.
using Revision = std::uint64_t;

/// What a query walks. Between them, the trees have each object that it could want, once.
template <std::size_t D, class T>
struct QueryTrees {
  TreeView<D, T> main{}, movers{};
  const SlotSet* stale =
      nullptr;  ///< If set, `main` is wrong about these slots, and they must be passed over.
};

/// A tree of a world's objects, for queries and for steps in which little changed. It is told of each change
/// and catches up only when asked, in the cheapest way for how far behind it is. So a world in which
/// everything moves and nothing is queried never pays for it. No result depends on it; only speed does.
template <std::size_t D, class T>
class Index {
public:
  /// Called only for a long update, since it may ask the caller's executor.
  using GetWorkers = FunctionRef<Workers()>;

  // For the thread that changes the world.

  /// Makes room to be told of every slot below `capacity`.
  void grow(std::size_t capacity) {
    stale_.grow(capacity);
    refiltered_.grow(capacity);
    moving_.grow(capacity);
  }
  void note(Slot slot, Change change) noexcept {
    if (change != Change::none) stale_.insert(slot);
    if (change == Change::filter) refiltered_.insert(slot);
  }
  void note_moves(std::size_t word, std::uint64_t bits) noexcept { stale_.insert_word(word, bits); }
  /// Whether it needs to be told.
  [[nodiscard]] bool has_tree() const { return has_tree_; }
  void drop_tree() noexcept { has_tree_ = false; }
  /// Drops the tree and gives back its memory.
  void release_memory() noexcept;

  void prepare_all(const Objects<D, T>& objects, const Workers& workers);
  /// A tree that is right about the objects that have not changed since the last step.
  TreeView<D, T> prepare_unchanged(const Objects<D, T>& objects, const Workers& workers);
  /// Called by each step, while `objects` still says what changed.
  void end_frame(const Objects<D, T>& objects) noexcept;

  // For any number of threads at once, while nothing changes the world.

  /// Trees with all the objects in `mask`, or none if this query had better scan the objects. A tree that
  /// has been given out stays as it is until the next revision.
  std::optional<QueryTrees<D, T>> for_query(const Objects<D, T>& objects, Revision revision,
                                            CategoryMask mask, GetWorkers workers);

  [[nodiscard]] std::size_t bytes() const {
    return stale_.bytes() + refiltered_.bytes() + moving_.bytes() +
           tree_bytes_.load(std::memory_order_relaxed);
  }

  void validate(const Objects<D, T>& objects) const;

private:
  /// What the one thread that may touch the trees is doing.
  enum class Activity { idle, brief, lengthy };
  class Turn;

  [[nodiscard]] std::optional<QueryTrees<D, T>> ready_trees(Revision revision, CategoryMask mask) const;
  [[nodiscard]] bool is_far_behind(std::size_t due, const Objects<D, T>& objects) const;
  [[nodiscard]] std::size_t count_stale(auto except) const;
  void update_each(const Objects<D, T>& objects, auto except);
  [[nodiscard]] bool set_movers_apart(const Objects<D, T>& objects, GetWorkers workers);
  auto with_items(const Objects<D, T>& objects, auto use, const SlotSet* stale = nullptr) const;
  void update_in_bulk(const Objects<D, T>& objects, const Workers& workers);
  [[nodiscard]] bool refit(const Objects<D, T>& objects, const Workers& workers);
  [[nodiscard]] bool build_subset(const Objects<D, T>& objects, std::uint64_t mask, const Workers& workers);
  void count_bytes() noexcept;

  DynamicTree<D, T> tree_;
  bool has_tree_ = false;  // false while it is being changed too, so that after a failure it is rebuilt
  SlotSet stale_;          // the slots that the tree is wrong about
  SlotSet refiltered_;     // those of them that it must remove or insert
  std::atomic<Revision> tree_revision_ = 0;

  // The stale objects that are still moving. Putting them back in the tree at every frame would cost more.
  DynamicTree<D, T> movers_;
  SlotSet moving_;  // changed at the last step
  std::atomic<Revision> movers_revision_ = 0;
  std::size_t mover_trees_ = 0;  // built in this frame

  // The objects of some rare categories alone, which is all that many frames ask about.
  DynamicTree<D, T> subset_;
  std::uint64_t subset_mask_ = 0;
  std::atomic<Revision> subset_revision_ = 0;
  bool tried_subset_ = false;  // since the last step that changed much

  std::atomic<Activity> activity_ = Activity::idle;
  std::atomic<std::size_t> queries_ = 0;  // likewise, counted only as far as matters
  bool many_queries_ = false;             // between the last two such steps
  std::atomic<std::size_t> tree_bytes_ = 0;

  CurveOrder<D, T> curve_;
  List<Slot> due_;
};

}  // namespace abut::detail
