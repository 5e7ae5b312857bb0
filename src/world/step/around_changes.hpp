#pragma once

#include <cstddef>

#include "world/index/index.hpp"
#include "world/step/choose.hpp"
#include "world/step/workspace.hpp"

namespace abut::detail {

/// The strategy for a step in which little changed. Each changed object probes the index for the others that
/// it met or meets, and the changed ones are searched against each other. Where many have been removed, one
/// sweep of the last step's `pairs` stands in for their probes.
///
/// It gives up, and returns false, once the probes have spent the choice's budget.
template <std::size_t D, class T>
bool step_around_changes(const StepChoice& choice, const PairSet& pairs, Index<D, T>& index,
                         Workspace<D, T>& workspace);

}  // namespace abut::detail
