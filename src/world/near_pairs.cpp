#include "world/near_pairs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "simd/pair_tests.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// A cell reaches this share of its object's shortest side beyond it.
constexpr double skin_share = 1.0 / 16;
/// A list pays for its making if it serves this many steps.
constexpr std::size_t steps_to_pay = 16;
constexpr std::size_t longest_wait = 512;
constexpr std::size_t fewest_objects = 256;
/// With more than one stray in this many objects, searching everything is cheaper.
constexpr std::size_t objects_per_stray = 16;

template <std::size_t D, class T>
double skin_of(const Box<D, T>& box) {
  double shortest = std::numeric_limits<double>::infinity();
  for (std::size_t d = 0; d < D; ++d) shortest = std::min(shortest, double{box.max[d]} - double{box.min[d]});
  return std::isfinite(shortest) ? shortest * skin_share : 0;
}

/// Whether, by a sample, nearly all that changed would keep to a cell for long enough at its present speed.
template <std::size_t D, class T>
bool only_trembles(const Objects<D, T>& objects) {
  constexpr std::size_t sample_size = 128;
  const std::span<const Slot> changed = objects.changed();
  std::size_t fast = 0;
  for (std::size_t i = 0; i < sample_size && fast * 2 * objects_per_stray <= sample_size; ++i) {
    const Slot slot = changed[i * changed.size() / sample_size];
    const Box<D, T>& before = objects.before().boxes()[slot];
    fast += !holds(grown(before, skin_of(before) / steps_to_pay), objects.now().boxes()[slot]);
  }
  return fast * 2 * objects_per_stray <= sample_size;
}

}  // namespace

template <std::size_t D, class T>
bool NearPairs<D, T>::prepare(const Objects<D, T>& objects, std::size_t pairs, FilteredSearch<D, T>& search,
                              Nursery<D, T>& nursery, const Workers& workers) {
  if (!in_use_) {
    if (steps_to_wait_ > 0) return --steps_to_wait_, false;
    if (objects.size_before() < fewest_objects || !only_trembles(objects)) return false;
    in_use_ = true;
    steps_served_ = 0;
    if (!list_pairs(objects, pairs, search, workers)) return drop(), false;
    strays_.clear();
    forest_.clear();
    planted_ = false;
  }
  note_strays(objects);
  if (strays_.size() * objects_per_stray > objects.ids().size()) return drop(), false;
  if (!planted_ && !strays_.empty()) plant_cells(objects, nursery);
  ++steps_served_;
  return true;
}

/// After a list that did not pay, the wait before the next one doubles.
template <std::size_t D, class T>
void NearPairs<D, T>::drop() noexcept {
  if (!in_use_) return;
  in_use_ = false;
  last_wait_ = steps_served_ >= steps_to_pay ? 0 : std::clamp(2 * last_wait_, steps_to_pay, longest_wait);
  steps_to_wait_ = last_wait_;
}

/// Lists the pairs near each other at the last step. False if they are far more than those that paired.
template <std::size_t D, class T>
bool NearPairs<D, T>::list_pairs(const Objects<D, T>& objects, std::size_t pairs,
                                 FilteredSearch<D, T>& search, const Workers& workers) {
  const Snapshot<D, T>& before = objects.before();
  const Slot slots = objects.ids().slots();
  cells_.clear();
  cells_.reserve(objects.capacity() + 1);  // test_nesting reads a little past a box
  for (const Box<D, T>& box : std::span(before.boxes(), slots)) cells_.push_back(grown(box, skin_of(box)));

  const std::size_t most = 3 * pairs + 8 * std::size_t{slots};
  const auto collect = [&](std::span<const Pair> found) {
    pairs_.append(found);
    return pairs_.size() <= most;
  };
  pairs_.clear();
  pairs_.reserve(pairs + pairs / 2);
  try {
    search.among_all(slots, objects.size_before(),
                     {cells_.data(), before.picky_filters(), workers, {}, collect});
  } catch (const Stopped&) {
    return false;
  }
  before.judge(pairs_, false, paired_.reserve(words_for(pairs_.size())), workers);
  paired_next_.reserve(words_for(pairs_.size()));
  filters_changed_ = false;
  return true;
}

template <std::size_t D, class T>
void NearPairs<D, T>::plant_cells(const Objects<D, T>& objects, Nursery<D, T>& nursery) {
  for (Slot slot = 0; slot < cells_.size(); ++slot)
    if (is_somewhere(cells_[slot]) && !strays_.contains(slot)) forest_.insert(slot);
  planted_ = true;
  forest_.refresh(cells_.data(), objects.before().filters(), nursery);
}

template <std::size_t D, class T>
void NearPairs<D, T>::note_strays(const Objects<D, T>& objects) {
  strays_.grow(objects.capacity());
  forest_.grow(objects.capacity());
  const auto stray = [&](Slot slot) {
    strays_.insert(slot);
    forest_.erase(slot);
  };
  const Snapshot<D, T>& now = objects.now();
  std::uint64_t* const inside = inside_.reserve(words_for(objects.capacity()));
  test_nesting<D, T>(cells_, now.boxes(), inside);
  for_each_bit(
      cells_.size(), [&](std::size_t word) { return ~inside[word]; },
      [&](std::size_t i) {
        const auto slot = static_cast<Slot>(i);
        if (now.occupied(slot) || objects.before().occupied(slot)) stray(slot);
      });
  for (const Slot slot : objects.relabelled())
    if (slot >= cells_.size() || now.filters()[slot] != objects.before().filters()[slot]) stray(slot);
  filters_changed_ |= objects.filters_changed();
}

template <std::size_t D, class T>
void NearPairs<D, T>::add_events(const Objects<D, T>& objects, const Workers& workers, Events& events) {
  objects.now().judge(pairs_, filters_changed_, paired_next_.data(), workers);
  events.add_changes(pairs_, paired_.data(), paired_next_.data());
  paired_.swap(paired_next_);
}

#define ABUT_INSTANTIATE(D, T) template class NearPairs<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
