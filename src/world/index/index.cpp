#include "world/index/index.hpp"

#include <thread>

#include "support/instantiate.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using namespace thresholds;

/// An object's leaf is fetched this many updates before it is needed.
constexpr std::size_t update_lookahead = 4;

constexpr auto no_slots = [](std::size_t /*word*/) { return std::uint64_t{0}; };

}  // namespace

/// Calls `use` with the objects as a tree reads them. One that is `stale` vouches for no other.
template <std::size_t D, class T>
auto Index<D, T>::with_items(const Objects<D, T>& objects, auto use, const SlotSet* stale) const {
  const auto same_shape = [&](Slot a, Slot b) {
    return !(stale && (stale->contains(a) || stale->contains(b))) && objects.have_same_shape(a, b);
  };
  const Snapshot<D, T>& now = objects.now;
  return use(
      TreeItems<D, T>{now.boxes, now.counts.custom_filters > 0 ? now.filters.data() : nullptr, same_shape});
}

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
std::optional<QueryTrees<D, T>> Index<D, T>::for_query(const Objects<D, T>& objects, Revision revision,
                                                       CategoryMask mask, GetWorkers workers) {
  const bool is_early = queries_.load(std::memory_order_relaxed) <= max_scans &&
                        queries_.fetch_add(1, std::memory_order_relaxed) < max_scans;
  if (const auto trees = ready_trees(revision, mask)) return trees;
  const Turn turn(activity_);
  if (!turn.taken()) return std::nullopt;
  if (const auto trees = ready_trees(revision, mask)) return trees;

  const bool far_behind = is_far_behind(stale_.size(), objects);
  if (far_behind) {
    if (is_early && !many_queries_) return std::nullopt;
    activity_.store(Activity::lengthy, std::memory_order_relaxed);
  }
  if (far_behind && mask && !std::exchange(tried_subset_, true) && build_subset(objects, *mask, workers())) {
    subset_revision_.store(revision, std::memory_order_release);
  } else if (set_movers_apart(objects, workers)) {
    movers_revision_.store(revision, std::memory_order_release);
  } else {
    prepare_all(objects, far_behind ? workers() : Workers());
    tree_revision_.store(revision, std::memory_order_release);
  }
  return ready_trees(revision, mask);
}

template <std::size_t D, class T>
std::optional<QueryTrees<D, T>> Index<D, T>::ready_trees(Revision revision, CategoryMask mask) const {
  using Trees = QueryTrees<D, T>;
  if (tree_revision_.load(std::memory_order_acquire) == revision) return Trees{tree_.view()};
  if (mask && subset_revision_.load(std::memory_order_acquire) == revision && (*mask & ~subset_mask_) == 0)
    return Trees{subset_.view()};
  if (movers_revision_.load(std::memory_order_acquire) == revision)
    return Trees{tree_.view(), movers_.view(), &stale_};
  return std::nullopt;
}

/// The count of scans runs on through quiet frames, so a world that comes to rest gets its tree back.
template <std::size_t D, class T>
void Index<D, T>::end_frame(const Objects<D, T>& objects) noexcept {
  moving_.assign(objects.changed);
  mover_trees_ = 0;
  if (objects.changed.size() * bulk_objects_per_update <= objects.size()) return;
  many_queries_ = queries_.load(std::memory_order_relaxed) > max_scans;
  queries_.store(0, std::memory_order_relaxed);
  tried_subset_ = false;
}

/// Brings the tree up to date but for the objects that are still moving, and builds those a tree of their
/// own. False if they are too few or too many.
template <std::size_t D, class T>
bool Index<D, T>::set_movers_apart(const Objects<D, T>& objects, GetWorkers workers) {
  if (!has_tree_ || stale_.size() < min_movers || mover_trees_ == max_mover_trees) return false;
  const auto moving = [&](std::size_t word) {
    return (moving_.word(word) | objects.changed.word(word)) & ~refiltered_.word(word);
  };
  const std::size_t resting = count_stale(moving), movers = stale_.size() - resting;
  if (movers < min_movers || movers * objects_per_side_object > objects.size() ||
      is_far_behind(resting, objects))
    return false;
  if (resting > 0) update_each(objects, moving);

  const std::span<CurveEntry> entries = curve_.entries_for(movers);
  stale_.for_each([next = entries.data()](Slot slot) mutable { *next++ = {slot}; });
  const bool is_lengthy = activity_.load(std::memory_order_relaxed) == Activity::lengthy;
  with_items(objects, [&](const TreeItems<D, T>& items) {
    movers_.rebuild(entries, curve_, items, is_lengthy ? workers() : Workers());
  });
  ++mover_trees_;
  count_bytes();
  return true;
}

/// `except(index)` gives a word of the slots that do not count.
template <std::size_t D, class T>
std::size_t Index<D, T>::count_stale(auto except) const {
  std::size_t count = 0;
  stale_.for_each_word([&](std::size_t index, std::uint64_t bits) {
    if (const std::uint64_t rest = bits & ~except(index))
      count += static_cast<std::size_t>(std::popcount(rest));
  });
  return count;
}

template <std::size_t D, class T>
void Index<D, T>::prepare_all(const Objects<D, T>& objects, const Workers& workers) {
  if (is_far_behind(stale_.size(), objects)) return update_in_bulk(objects, workers);
  update_each(objects, no_slots);
}

/// An object that moves at every step is never updated here, however wrong the tree comes to be about it.
template <std::size_t D, class T>
TreeView<D, T> Index<D, T>::prepare_unchanged(const Objects<D, T>& objects, const Workers& workers) {
  const auto changed = [&](std::size_t word) { return objects.changed.word(word); };
  const std::size_t due = count_stale(changed);
  if (is_far_behind(due, objects)) {
    update_in_bulk(objects, workers);
  } else if (due > 0) {
    update_each(objects, changed);
  }
  return tree_.view();
}

template <std::size_t D, class T>
bool Index<D, T>::is_far_behind(std::size_t due, const Objects<D, T>& objects) const {
  return !has_tree_ || (due > 1 && due * bulk_objects_per_update > objects.size());
}

template <std::size_t D, class T>
void Index<D, T>::update_each(const Objects<D, T>& objects, auto except) {
  due_.clear();
  stale_.for_each_word([&](std::size_t index, std::uint64_t bits) {
    SlotSet::for_each_in_word(index, bits & ~except(index), [&](Slot slot) { due_.push_back(slot); });
  });

  has_tree_ = false;
  with_items(
      objects,
      [&](const TreeItems<D, T>& items) {
        for (std::size_t i = 0; i < due_.size(); ++i) {
          if (i + update_lookahead < due_.size()) tree_.prefetch(due_[i + update_lookahead]);
          const Slot slot = due_[i];
          stale_.erase(slot);
          if (refiltered_.contains(slot)) {
            if (tree_.contains(slot)) tree_.erase(slot, items);
            if (objects.now.occupied.contains(slot)) tree_.insert(slot, items);
            refiltered_.erase(slot);
          } else {
            tree_.move(slot, items);
          }
        }
      },
      &stale_);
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
    tree_.locate_items(objects.extent());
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
  const std::size_t max_count = objects.size() / objects_per_side_object;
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
  movers_ = {};
  curve_ = {};
  due_ = {};
  count_bytes();
}

template <std::size_t D, class T>
void Index<D, T>::count_bytes() noexcept {
  tree_bytes_.store(tree_.bytes() + subset_.bytes() + movers_.bytes() + curve_.bytes() + due_.bytes(),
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
