// Many boxes against one tree, each at two moments: how a step finds what the changed objects met and meet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/shapes.hpp>

#include "tree/node.hpp"

namespace abut::detail {

/// Its boxes are finite, so that they meet no empty lane.
template <std::size_t D, class T>
struct Probe {
  Box<D, T> reach;        ///< It contains the other two.
  Box<D, T> before, now;  ///< Either may be all NaN, which meets nothing.
  PairFilter filter;
  bool skip_if_both;  ///< Skip the items that meet both boxes.
};

/// The most for one call.
inline constexpr std::size_t max_probes = 256;

/// The most for one call of the sink.
inline constexpr std::size_t max_probe_hits = max_probes + node_width;

/// Gets matching runs of positions in the list of probes, and of items that those probes met.
using ProbeSink = FunctionRef<void(std::span<const std::int32_t>, std::span<const std::int32_t>)>;

/// Finds the items that meet either box of each probe. With `use_filters`, it skips the nodes that a probe's
/// filter may not pair with. It spends one of `budget` for each node or item, and stops once that is
/// negative.
template <std::size_t D, class T>
void walk_probes(const TreeView<D, T>& tree, std::span<const Probe<D, T>> probes, bool use_filters,
                 std::ptrdiff_t& budget, ProbeSink sink);

}  // namespace abut::detail
