// The test of two objects' true shapes, for the pairs that the broad phase found.
#pragma once

#include <abut/pair.hpp>

#include "lab/model/snapshot.hpp"

namespace abut::lab {

/// Whether the search was of bounds, and not of the objects themselves.
bool needs_narrow_phase(const Snapshot& snapshot);

/// For a snapshot that needs a narrow phase.
bool really_touch(const Snapshot& snapshot, Pair pair);

bool bars_touch(const Bar& a, const Bar& b);

}  // namespace abut::lab
