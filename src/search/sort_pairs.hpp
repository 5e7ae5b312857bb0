#pragma once

#include <cstddef>
#include <span>

#include <abut/pair.hpp>

#include "support/buffer.hpp"

namespace abut::detail {

/// Sorts pairs into ascending (a, b). `scratch` has room for as many.
void sort_pairs(std::span<Pair> pairs, Pair* scratch) noexcept;

/// The same, keeping its scratch memory between calls.
class PairSorter {
public:
  void sort(std::span<Pair> pairs) { sort_pairs(pairs, scratch_.reserve(pairs.size())); }

private:
  Buffer<Pair> scratch_;
};

}  // namespace abut::detail
