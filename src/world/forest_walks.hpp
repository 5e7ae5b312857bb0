// Ways for one shape to go through some wide trees. Each proposes every item that could matter, and perhaps
// a few more: the caller makes the exact test.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/filter.hpp>
#include <abut/shapes.hpp>

#include "tree/wide_node.hpp"

namespace abut::detail {

template <std::size_t D, class T>
struct ForestView {
  const WideNode<D, T>* nodes;  ///< A leaf's children are the items.
  const Filter* summaries;      ///< For each node, `either` of all the filters below it.
  std::span<const std::uint32_t> roots;
};

/// One bit for each child of a node.
using Lanes = std::uint32_t;

void for_each_lane(Lanes lanes, auto visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<std::size_t>(std::countr_zero(lanes)));
}

/// If set, a walk skips the nodes that have no category in it.
using CategoryMask = std::optional<std::uint64_t>;

/// Calls `visit(leaf, lanes)` with the items that meet `box`.
template <std::size_t D, class T>
void walk_box(const ForestView<D, T>& forest, const Box<D, T>& box, CategoryMask mask,
              FunctionRef<void(const WideNode<D, T>&, Lanes)> visit);

/// One object at two moments. At either, its box may be all NaN.
template <std::size_t D, class T>
struct Probe {
  std::uint32_t item;
  Box<D, T> before, now;
  std::optional<Filter> filter;  ///< Skip the nodes that this may not pair with.
  bool skip_if_both;             ///< Skip the items that meet both boxes.
};

/// Calls `visit(a probe's item, other)` for the items that meet either of the probe's boxes. It gives up and
/// returns false once it has spent `budget`, at one for each node or item that it visits.
template <std::size_t D, class T>
bool walk_probes(const ForestView<D, T>& forest, std::span<const Probe<D, T>> probes, std::ptrdiff_t& budget,
                 FunctionRef<void(std::uint32_t, std::uint32_t)> visit);

/// For a walk that takes the best child first, by a measure such as distance.
template <std::size_t D, class T>
struct BestFirst {
  CategoryMask mask;
  T limit;  ///< Items that measure more than this are of no interest.
  /// `visit(item, its box)` returns the new limit.
  FunctionRef<T(std::uint32_t, const Box<D, T>&)> visit;
};

/// Measures the t at which `box + t * delta` meets an item.
template <std::size_t D, class T>
void walk_along(const ForestView<D, T>& forest, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& walk);

/// Measures the distance from `point`.
template <std::size_t D, class T>
void walk_outward(const ForestView<D, T>& forest, const std::array<T, D>& point, const BestFirst<D, T>& walk);

}  // namespace abut::detail
