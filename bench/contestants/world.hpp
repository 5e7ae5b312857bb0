// abut's World as a contestant and as an index.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "contestants/index.hpp"
#include "harness/contestant.hpp"

namespace abut::bench {

/// Each frame it removes and adds again a share `churn` of the objects, moves those that move, and steps.
template <std::size_t D>
BoxContestant<D> make_world(double churn = 0);

template <std::size_t D>
std::unique_ptr<Index<D>> make_world_index(std::span<const Box<D>> boxes);

}  // namespace abut::bench
