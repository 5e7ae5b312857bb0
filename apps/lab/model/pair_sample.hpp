#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <abut/pair.hpp>

namespace abut::lab {

/// All the pairs that it is offered, or where they are too many, an even sample. A pair's hash decides
/// whether it is kept, so the sample neither flickers from frame to frame nor favours the pairs that come
/// first.
class PairSample {
public:
  explicit PairSample(std::size_t capacity) : capacity_(capacity) {}

  void offer(Pair pair) {
    ++offered_;
    if (!chosen(pair)) return;
    kept_.push_back(pair);
    while (kept_.size() > capacity_) {
      mask_ = mask_ * 2 + 1;
      std::erase_if(kept_, [this](Pair kept) { return !chosen(kept); });
    }
  }

  [[nodiscard]] std::span<const Pair> kept() const { return kept_; }
  [[nodiscard]] std::uint64_t offered() const { return offered_; }

private:
  [[nodiscard]] bool chosen(Pair pair) const { return (std::hash<Pair>()(pair) & mask_) == 0; }

  std::size_t capacity_;
  std::size_t mask_ = 0;
  std::uint64_t offered_ = 0;
  std::vector<Pair> kept_;
};

}  // namespace abut::lab
