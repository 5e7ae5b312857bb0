#pragma once

#include <cstddef>
#include <span>

#include <abut/pair.hpp>

#include "support/buffer.hpp"

namespace abut::detail {

/// Sorts pairs into ascending (a, b), keeping its scratch memory between calls.
class PairSorter {
public:
  /// Makes room to sort that many.
  void reserve(std::size_t count);
  void sort(std::span<Pair> pairs);

private:
  Buffer<Pair> scratch_;
  Buffer<std::size_t> counts_;
};

}  // namespace abut::detail
