#include "world/pair_set.hpp"

#include <algorithm>
#include <cstdint>

#include "simd/pair_merge.hpp"

namespace abut::detail {
namespace {

std::uint64_t key(Pair pair) { return std::uint64_t{pair.a} << 32 | pair.b; }

/// Merges two lists that have no pair in common. Without branches: which list is next is a coin toss.
void interleave(std::span<const Pair> first, std::span<const Pair> second, List<Pair>& result) {
  Pair* out = result.data();
  std::size_t i = 0, j = 0;
  while (i < first.size() && j < second.size()) {
    const std::uint64_t x = key(first[i]), y = key(second[j]), least = std::min(x, y);
    *out++ = {static_cast<std::uint32_t>(least >> 32), static_cast<std::uint32_t>(least)};
    i += x < y;
    j += y < x;
  }
  std::ranges::copy(second.subspan(j), std::ranges::copy(first.subspan(i), out).out);
  result.set_size(first.size() + second.size());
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
