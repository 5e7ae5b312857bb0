// Many boxes against one tree, each at two moments: how a step finds what the changed objects met and meet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/pair.hpp>
#include <abut/shapes.hpp>

#include "tree/node.hpp"

namespace abut::detail {

template <std::size_t D, class T>
struct Probe {
  Box<D, T> before, now;  ///< Either may be the empty box.
  PairFilter filter;
  Item item;          ///< Whose probe it is.
  bool skip_if_both;  ///< Skip the items that meet both boxes.
};

/// Gets pairs of a probe's item and one that it met.
using ProbeSink = FunctionRef<void(std::span<const Pair>)>;

/// Finds the items that meet either box of each probe. With `use_filters`, it skips the nodes that a probe's
/// filter may not pair with. It spends one of `budget` for each node or item, and stops once that is
/// negative.
template <std::size_t D, class T>
void walk_probes(const TreeView<D, T>& tree, std::span<const Probe<D, T>> probes, bool use_filters,
                 std::ptrdiff_t& budget, ProbeSink sink);

}  // namespace abut::detail
