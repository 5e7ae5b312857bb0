#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include <abut/pair.hpp>

#include "support/list.hpp"

namespace abut::detail {

/// An ascending set of pairs that is cheap to change a little. It holds the pairs that are in just one of a
/// long list and a short one. Changes go to the short list, which is folded into the long one now and then.
class PairSet {
public:
  /// Makes room to add and remove that many pairs.
  void reserve(std::size_t added, std::size_t removed);
  /// Makes room to be assigned `other`.
  void reserve_like(const PairSet& other);

  /// Both lists are ascending, and there is room for them.
  void change(std::span<const Pair> added, std::span<const Pair> removed) noexcept;

  /// The whole set as one list.
  std::span<const Pair> flatten();

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const Pair> base() const { return base_; }
  [[nodiscard]] std::span<const Pair> toggled() const { return toggled_; }

private:
  /// A List whose contents a copy does not need.
  struct Scratch : List<Pair> {
    Scratch() = default;
    Scratch(const Scratch& /*other*/) noexcept : List() {}  // NOLINT(*-copy-constructor-init)
    Scratch& operator=(const Scratch& /*other*/) noexcept { return *this; }  // NOLINT(*-self-assignment)
    ~Scratch() = default;
  };

  void fold() noexcept;

  List<Pair> base_, toggled_;
  Scratch next_base_, next_toggled_, changes_;
  std::size_t size_ = 0;
  std::size_t rewritten_ = 0;  // the entries written to toggled_ since the last fold
};

/// The room to keep for a list of changes to a set of `pairs`. The number of events swings from step to step
/// far more than the number of pairs, and each new peak would allocate.
inline std::size_t room_for_changes(std::size_t changes, std::size_t pairs) {
  return std::max(changes, pairs / 2 + 64);
}

}  // namespace abut::detail
