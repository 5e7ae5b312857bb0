#pragma once

#include <cstddef>

#include "tree/tree_view.hpp"
#include "world/step/workspace.hpp"

namespace abut::detail {

/// The strategy for a step in which little changed. Each changed object probes `tree` for the others that it
/// met or meets, and the changed ones are searched against each other. The tree must be right about every
/// object that did not change.
///
/// It gives up, and returns false, once the probes have spent `budget`. `candidates` is scratch.
template <std::size_t D, class T>
bool step_around_changes(const TreeView<D, T>& tree, std::ptrdiff_t budget, Workspace<D, T>& workspace,
                         List<Pair>& candidates);

}  // namespace abut::detail
