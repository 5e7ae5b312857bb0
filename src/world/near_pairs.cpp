#include "world/near_pairs.hpp"

#include <algorithm>

#include "geometry/pair_tests.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// A list for trembling objects pays for its making, and for a tree of its cells, in this many steps.
constexpr std::size_t steps_to_pay = 16;
constexpr std::size_t longest_wait = 512;
constexpr std::size_t fewest_objects = 32, fewest_for_a_tree = 256;
/// With more than one stray in this many objects, searching everything is cheaper.
constexpr std::size_t objects_per_stray = 16;

}  // namespace

template <std::size_t D, class T>
bool NearPairs<D, T>::prepare(const Objects<D, T>& objects, std::size_t pairs, FilteredSearch<D, T>& search,
                              Nursery<D, T>& nursery, const Workers& workers) {
  costs_ = {static_cast<double>(objects.size_before()), static_cast<double>(pairs)};
  if (in_use_ && !still_serves(objects)) drop();
  if (!in_use_) {
    if (steps_to_wait_ > 0) return --steps_to_wait_, false;
    if (!make_cells(objects)) return false;
    in_use_ = true;
    steps_served_ = 0;
    strays_.clear();
    if (planted_) forest_.clear();
    planted_ = false;
    filters_changed_ = false;
    if (!still_serves(objects) || !list_pairs(objects, pairs, search, workers)) return drop(), false;
  }
  if (!planted_ && !strays_.empty()) plant_cells(objects, nursery);
  ++steps_served_;
  return true;
}

/// After a list that did not pay, the wait before the next one doubles.
template <std::size_t D, class T>
void NearPairs<D, T>::drop() noexcept {
  if (!in_use_) return;
  in_use_ = false;
  const auto length = static_cast<double>(pairs_.size()), steps = static_cast<double>(steps_served_);
  const bool paid = trembling_ ? steps_served_ >= steps_to_pay
                               : steps > 0 && costs_.of_listing(length, steps) < costs_.of_searching();
  last_wait_ = paid ? 0 : std::clamp(2 * last_wait_, steps_to_pay, longest_wait);
  steps_to_wait_ = last_wait_;
}

/// Puts a cell around each object as it was at the last step, unless no list would pay.
template <std::size_t D, class T>
bool NearPairs<D, T>::make_cells(const Objects<D, T>& objects) {
  if (objects.size_before() < fewest_objects) return false;
  const std::span boxes(objects.before().boxes(), objects.ids().slots());
  const auto fill = [&](auto cell_of) {
    cells_.clear();
    // test_nesting reads a little past a box.
    std::ranges::transform(boxes, cells_.reserve(objects.capacity() + 1), cell_of);
    cells_.set_size(boxes.size());
    return true;
  };

  if (objects.size_before() >= fewest_for_a_tree && only_trembles(objects, steps_to_pay)) {
    trembling_ = true;
    return fill([](const Box<D, T>& box) { return grown(box, skin_of(box)); });
  }
  if (!objects.relabelled().empty()) return false;  // objects come and go, and each would end the list
  trembling_ = false;
  lookahead_ = choose_lookahead(objects, costs_, lookahead_);
  if (lookahead_->steps == 0) return false;
  return fill([reach = static_cast<T>(lookahead_->reach)](Box<D, T> box) {
    for (std::size_t d = 0; d < D; ++d) box.min[d] -= reach, box.max[d] += reach;
    return box;
  });
}

/// A list for travelling objects ends at its first stray: it is too short-lived to be worth a tree.
template <std::size_t D, class T>
bool NearPairs<D, T>::still_serves(const Objects<D, T>& objects) {
  note_strays(objects);
  return strays_.size() <= (trembling_ ? objects.ids().size() / objects_per_stray : 0);
}

/// Lists the pairs near each other at the last step. False if they are far more than those that paired.
template <std::size_t D, class T>
bool NearPairs<D, T>::list_pairs(const Objects<D, T>& objects, std::size_t pairs,
                                 FilteredSearch<D, T>& search, const Workers& workers) {
  const Snapshot<D, T>& before = objects.before();
  const Slot slots = objects.ids().slots();
  const std::size_t most = 4 * pairs + 8 * std::size_t{slots};
  const auto collect = [&](std::span<const Pair> found) {
    pairs_.append(found);
    return pairs_.size() <= most;
  };
  pairs_.clear();
  pairs_.reserve(most);
  search.among_all(slots, objects.size_before(),
                   {cells_.data(), before.picky_filters(), workers, {}, collect});
  if (pairs_.size() > most) return false;
  before.judge(pairs_, false, paired_.reserve(words_for(most)), workers);
  paired_next_.reserve(words_for(most));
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
    if (planted_) forest_.erase(slot);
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
  const auto add_changes = [&](std::span<const Pair> part, std::size_t word) {
    events.add_changes(part, &paired_[word], &paired_next_[word]);
  };
  objects.now().judge_in_parts(pairs_, filters_changed_, paired_next_.data(), workers, add_changes);
  paired_.swap(paired_next_);
}

#define ABUT_INSTANTIATE(D, T) template class NearPairs<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
