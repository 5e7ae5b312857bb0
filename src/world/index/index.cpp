#include "world/index/index.hpp"

#include <thread>

#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// Updating one object in the tree costs about as much as this many do in a refit or a rebuild.
constexpr std::size_t bulk_objects_per_update = 10;
/// A refit costs about as much as this many scans, so the first few queries of a frame scan instead.
constexpr std::size_t max_scans = 4;
/// A refitted tree is rebuilt once its searches are about this many times as much work as they were.
constexpr double max_growth = 2.5;
/// Categories that have at most one object in this many may get a tree of their own.
constexpr std::size_t objects_per_rare_object = 6;
/// An object's leaf is fetched this many updates before it is needed.
constexpr std::size_t update_lookahead = 4;

/// Calls `use` with the objects as the tree reads them.
template <std::size_t D, class T>
auto with_items(const Objects<D, T>& objects, auto use) {
  const auto same_shape = [&](Slot a, Slot b) { return objects.have_same_shape(a, b); };
  const Snapshot<D, T>& now = objects.now;
  return use(
      TreeItems<D, T>{now.boxes, now.census.custom_filters > 0 ? now.filters.data() : nullptr, same_shape});
}

}  // namespace

/// The right to change the trees. A thread does not wait for work that is lengthy: that may be running on the
/// caller's executor, and need this very thread to finish.
template <std::size_t D, class T>
class Index<D, T>::Turn {
public:
  explicit Turn(std::atomic<Activity>& activity) : activity_(activity) {
    for (Activity seen = Activity::idle; seen != Activity::lengthy; std::this_thread::yield()) {
      seen = Activity::idle;
      taken_ = activity.compare_exchange_strong(seen, Activity::brief, std::memory_order_acquire);
      if (taken_) return;
    }
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    if (taken_) activity_.store(Activity::idle, std::memory_order_release);
  }

  [[nodiscard]] bool taken() const { return taken_; }

private:
  std::atomic<Activity>& activity_;
  bool taken_ = false;
};

template <std::size_t D, class T>
std::optional<TreeView<D, T>> Index<D, T>::for_query(const Objects<D, T>& objects, Revision revision,
                                                     CategoryMask mask, const Options& options) {
  const bool is_early = queries_.load(std::memory_order_relaxed) <= max_scans &&
                        queries_.fetch_add(1, std::memory_order_relaxed) < max_scans;
  if (const auto tree = ready_tree(revision, mask)) return tree;
  const Turn turn(activity_);
  if (!turn.taken()) return std::nullopt;
  if (const auto tree = ready_tree(revision, mask)) return tree;

  if (!is_far_behind(stale_.size(), objects)) {
    update_each(objects, nullptr);
  } else if (is_early && !many_queries_) {
    return std::nullopt;
  } else {
    activity_.store(Activity::lengthy, std::memory_order_relaxed);
    const Workers workers(options);
    if (mask && !std::exchange(tried_subset_, true) && build_subset(objects, *mask, workers)) {
      subset_revision_.store(revision, std::memory_order_release);
      return subset_.view();
    }
    update_in_bulk(objects, workers);
  }
  tree_revision_.store(revision, std::memory_order_release);
  return tree_.view();
}

template <std::size_t D, class T>
std::optional<TreeView<D, T>> Index<D, T>::ready_tree(Revision revision, CategoryMask mask) const {
  if (tree_revision_.load(std::memory_order_acquire) == revision) return tree_.view();
  if (mask && subset_revision_.load(std::memory_order_acquire) == revision && (*mask & ~subset_mask_) == 0)
    return subset_.view();
  return std::nullopt;
}

template <std::size_t D, class T>
void Index<D, T>::end_frame() noexcept {
  many_queries_ = queries_.load(std::memory_order_relaxed) > max_scans;
  queries_.store(0, std::memory_order_relaxed);
  tried_subset_ = false;
}

template <std::size_t D, class T>
void Index<D, T>::prepare_all(const Objects<D, T>& objects, const Workers& workers) {
  if (is_far_behind(stale_.size(), objects)) return update_in_bulk(objects, workers);
  update_each(objects, nullptr);
}

/// An object that moves at every step is never updated here, however wrong the tree comes to be about it.
template <std::size_t D, class T>
TreeView<D, T> Index<D, T>::prepare_unchanged(const Objects<D, T>& objects, const Workers& workers) {
  std::size_t due = 0;
  stale_.for_each_word([&](std::size_t index, std::uint64_t bits) {
    if (const std::uint64_t resting = bits & ~objects.changed.word(index))
      due += static_cast<std::size_t>(std::popcount(resting));
  });
  if (is_far_behind(due, objects)) {
    update_in_bulk(objects, workers);
  } else if (due > 0) {
    update_each(objects, &objects.changed);
  }
  return tree_.view();
}

template <std::size_t D, class T>
bool Index<D, T>::is_far_behind(std::size_t due, const Objects<D, T>& objects) const {
  return !has_tree_ || (due > 1 && due * bulk_objects_per_update > objects.size());
}

template <std::size_t D, class T>
void Index<D, T>::update_each(const Objects<D, T>& objects, const SlotSet* except) {
  due_.clear();
  stale_.for_each_word([&](std::size_t index, std::uint64_t bits) {
    SlotSet::for_each_in_word(index, except ? bits & ~except->word(index) : bits,
                              [&](Slot slot) { due_.push_back(slot); });
  });

  has_tree_ = false;
  with_items(objects, [&](const TreeItems<D, T>& items) {
    for (std::size_t i = 0; i < due_.size(); ++i) {
      if (i + update_lookahead < due_.size()) tree_.prefetch(due_[i + update_lookahead]);
      const Slot slot = due_[i];
      if (refiltered_.contains(slot)) {
        if (tree_.contains(slot)) tree_.erase(slot, items);
        if (objects.now.occupied.contains(slot)) tree_.insert(slot, items);
        refiltered_.erase(slot);
      } else {
        tree_.move(slot, items);
      }
      stale_.erase(slot);
    }
  });
  has_tree_ = true;
  count_bytes();
}

template <std::size_t D, class T>
void Index<D, T>::update_in_bulk(const Objects<D, T>& objects, const Workers& workers) {
  const bool may_refit = !is_far_behind(refiltered_.size(), objects);
  has_tree_ = false;
  if (!may_refit || !refit(objects, workers)) {
    const std::span<CurveEntry> entries = curve_.entries_for(objects.size());
    objects.now.occupied.for_each([next = entries.data()](Slot slot) mutable { *next++ = {slot}; });
    with_items(objects,
               [&](const TreeItems<D, T>& items) { tree_.rebuild(entries, curve_, items, workers); });
  }
  stale_.clear();
  refiltered_.clear();
  has_tree_ = true;
  count_bytes();
}

/// False if the tree has grown too loose, and must be rebuilt.
template <std::size_t D, class T>
bool Index<D, T>::refit(const Objects<D, T>& objects, const Workers& workers) {
  return with_items(objects, [&](const TreeItems<D, T>& items) {
    refiltered_.for_each([&](Slot slot) {
      if (tree_.contains(slot)) tree_.erase(slot, items);
    });
    if (tree_.expected_growth(items) > max_growth || tree_.refit(items, workers) > max_growth) return false;
    refiltered_.for_each([&](Slot slot) {
      if (objects.now.occupied.contains(slot)) tree_.insert(slot, items);
    });
    return true;
  });
}

/// False if the categories are not rare.
template <std::size_t D, class T>
bool Index<D, T>::build_subset(const Objects<D, T>& objects, std::uint64_t mask, const Workers& workers) {
  const std::size_t max_count = objects.size() / objects_per_rare_object;
  const std::span<CurveEntry> entries = curve_.entries_for(max_count + word_bits + 1);
  const PairFilter* const filters = objects.now.filters.data();
  std::size_t count = 0;
  objects.now.occupied.for_each_word([&](std::size_t index, std::uint64_t bits) {
    if (count > max_count) return;
    SlotSet::for_each_in_word(index, bits, [&](Slot slot) {
      entries[count] = {slot};
      count += (filters[slot].category & mask) != 0;
    });
  });
  if (count > max_count) return false;

  with_items(objects, [&](const TreeItems<D, T>& items) {
    subset_.rebuild(entries.first(count), curve_, items, workers);
  });
  subset_mask_ = mask;
  count_bytes();
  return true;
}

template <std::size_t D, class T>
void Index<D, T>::release_memory() noexcept {
  has_tree_ = false;
  tree_ = {};
  subset_ = {};
  curve_ = {};
  due_ = {};
  count_bytes();
}

template <std::size_t D, class T>
void Index<D, T>::count_bytes() noexcept {
  tree_bytes_.store(tree_.bytes() + subset_.bytes() + curve_.bytes() + due_.bytes(),
                    std::memory_order_relaxed);
}

template <std::size_t D, class T>
void Index<D, T>::validate(const Objects<D, T>& objects) const {
  stale_.validate();
  refiltered_.validate();
  if (!has_tree_) return;
  refiltered_.for_each([&](Slot slot) { ABUT_CHECK(stale_.contains(slot)); });
  objects.now.occupied.for_each(
      [&](Slot slot) { ABUT_CHECK(tree_.contains(slot) || refiltered_.contains(slot)); });
  const auto is_current = [&](Slot slot) {
    ABUT_CHECK(objects.now.occupied.contains(slot) || refiltered_.contains(slot));
    return !stale_.contains(slot);
  };
  with_items(objects, [&](const TreeItems<D, T>& items) { tree_.validate(items, is_current); });
}

#define ABUT_INSTANTIATE(D, T) template class Index<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
