// Checks a method's pairs against the library's.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <abut/pair.hpp>

#include "lab/model/snapshot.hpp"

namespace abut::lab {

struct Fault {
  enum class Kind { missed, repeated, invented };

  Kind kind;
  Pair pair;
  std::uint32_t times;  ///< that it was reported
};

struct Faults {
  std::uint64_t missed = 0, repeated = 0, invented = 0;  ///< counts of distinct pairs
  std::vector<Fault> examples;                           ///< all of them, or as many as are worth drawing

  [[nodiscard]] bool any() const { return missed + repeated + invented > 0; }
};

/// `reported` have a <= b.
Faults find_faults(std::vector<Pair> reported, const Shapes& shapes);

}  // namespace abut::lab
