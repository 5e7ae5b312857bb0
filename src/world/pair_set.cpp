#include "world/pair_set.hpp"

#include <algorithm>
#include <cstdint>

#include "world/pair_merge.hpp"

namespace abut::detail {
namespace {

/// 1 or 0, from the sign of a difference: a compiler would turn a comparison into a branch.
std::size_t precedes(Pair x, Pair y) { return static_cast<std::uint64_t>(key_of(x) - key_of(y)) >> 63; }

/// Merges two lists that have no pair in common. It has no branch on which list is next, which is a coin
/// toss, and works from both ends, since each step must wait for the last.
void interleave(std::span<const Pair> first, std::span<const Pair> second, List<Pair>& result) {
  result.set_size(first.size() + second.size());
  const Pair *x = first.data(), *x_end = x + first.size(), *y = second.data(), *y_end = y + second.size();
  Pair *front = result.begin(), *back = result.end();
  while (x_end - x >= 2 && y_end - y >= 2) {
    const std::size_t x_first = precedes(*x, *y), x_last = precedes(y_end[-1], x_end[-1]);
    // Each end is written twice, and the loser of the two is written over later.
    front[1 - x_first] = *x, front[x_first] = *y;
    (back - 2)[x_last] = x_end[-1], (back - 2)[1 - x_last] = y_end[-1];
    ++front, x += x_first, y += 1 - x_first;
    --back, x_end -= x_last, y_end -= 1 - x_last;
  }
  std::merge(x, x_end, y, y_end, front, [](Pair a, Pair b) { return key_of(a) < key_of(b); });
}

void toggle(std::span<const Pair> many, std::span<const Pair> few, List<Pair>& result) {
  result.set_size(toggle_pairs(many, few, result.data()));
}

}  // namespace

void PairSet::reserve(std::size_t added, std::size_t removed) {
  // The lists that trade places grow together, or the second would allocate a step after the first.
  const std::size_t most = size_ + added + std::max(toggled_.size(), size_ / 4 + 16);
  base_.reserve(most);
  next_base_.reserve(most);
  const std::size_t most_toggled = room_for_changes(toggled_.size() + added + removed, size_);
  toggled_.reserve(most_toggled);
  next_toggled_.reserve(most_toggled);
  changes_.reserve(most_toggled);
}

void PairSet::reserve_like(const PairSet& other) {
  base_.reserve(other.base_.size());
  toggled_.reserve(room_for_changes(other.toggled_.size(), other.size_));
}

void PairSet::change(std::span<const Pair> added, std::span<const Pair> removed) noexcept {
  if (added.empty() && removed.empty()) return;
  interleave(added, removed, changes_);
  if (toggled_.empty()) {
    toggled_.swap(changes_);
  } else {
    toggle(toggled_, changes_, next_toggled_);
    toggled_.swap(next_toggled_);
  }
  size_ = size_ + added.size() - removed.size();

  // Fold once the short list has cost as much as folding does, or has stopped being short.
  rewritten_ += toggled_.size();
  if (rewritten_ > base_.size() || toggled_.size() > base_.size() / 8) fold();
}

std::span<const Pair> PairSet::flatten() {
  if (!toggled_.empty()) {
    reserve(0, 0);
    fold();
  }
  return base_;
}

void PairSet::fold() noexcept {
  toggle(base_, toggled_, next_base_);
  base_.swap(next_base_);
  toggled_.clear();
  rewritten_ = 0;
}

}  // namespace abut::detail
