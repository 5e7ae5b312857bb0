#pragma once

#include <span>

#include <abut/pair.hpp>

#include "support/buffer.hpp"

namespace abut::detail {

/// Sorts pairs into ascending (a, b), keeping its scratch memory between calls.
class PairSorter {
public:
  void sort(std::span<Pair> pairs);

private:
  Buffer<Pair> scratch_;
};

}  // namespace abut::detail
