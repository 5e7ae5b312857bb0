// In scalar terms:
//
//   for each probe, and each leaf whose bounds meet it:
//     for each item of the leaf: if meet(item, before) or meet(item, now), output (probe, item)
//
// A lone probe, on the usual walk, would spend most of its time waiting for memory and mispredicting
// branches. Here they all go down a level at a time, so each node is known, and fetched, well before it is
// needed.
#include "tree/probes.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "support/assert.hpp"
#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "tree/probes.cpp"
#include "simd/kernel.hpp"
#include "tree/walk-inl.hpp"

ABUT_KERNELS_BEGIN

/// Probes, each with a link that it is to follow or an item that it has met. It is full at `max_probes`.
/// There is room beyond that for one more node's children, and for a vector of junk.
struct Visits {
  static constexpr std::size_t room = max_probe_hits + node_width;

  std::array<std::int32_t, room> probes, targets;

  [[nodiscard]] Link link(std::size_t i) const { return {static_cast<std::uint32_t>(targets[i])}; }
};

template <std::size_t D, class T>
struct ProbeWalk {
  static constexpr std::size_t lookahead = 8;      // visits
  static constexpr std::size_t cached_levels = 3;  // whose few nodes need no fetching

  const TreeView<D, T> tree;
  const Probe<D, T>* const probes;
  const bool use_filters;
  std::ptrdiff_t budget;
  const ProbeSink sink;
  Visits& leaves;  // scratch, which every level shares

  /// Follows that many links, and all below them. The recursion is as deep as the tree is high.
  void follow(Visits& visits, std::size_t count, std::size_t depth) {
    std::size_t leaf_count = 0, branch_count = 0;
    for (std::size_t i = 0; i < count; i += int_lanes) {
      const Ints numbers = load(&visits.probes[i]), links = load(&visits.targets[i]);
      const auto is_listed = lanes_below(i, count), is_leaf = hn::TestBit(links, splat(Link::leaf_flag));
      const Choice to_leaves(hn::And(is_leaf, is_listed)), to_branches(hn::AndNot(is_leaf, is_listed));
      to_leaves.write(numbers, &leaves.probes[leaf_count]);
      to_leaves.write(links, &leaves.targets[leaf_count]);
      to_branches.write(numbers, &visits.probes[branch_count]);
      to_branches.write(links, &visits.targets[branch_count]);
      leaf_count += to_leaves.count();
      branch_count += to_branches.count();
    }
    if (leaf_count > 0) enter_leaves(leaf_count);
    if (branch_count > 0) enter_branches(visits, branch_count, depth);
  }

  HWY_INLINE void enter_branches(const Visits& visits, std::size_t count, std::size_t depth) {
    const auto wanted = [filtered = use_filters](const Probe<D, T>& probe, const Branch<D, T>& branch)
                            HWY_ATTR {
                              Lanes lanes = lanes_meeting(branch, probe.reach);
                              if (HWY_UNLIKELY(filtered))
                                for_each_bit(lanes, [&](std::size_t lane) {
                                  lanes ^= Lanes{!may_pair(probe.filter, branch.filters[lane])} << lane;
                                });
                              return lanes;
                            };
    enter(visits, count, tree.branches, depth >= cached_levels, wanted,
          [&](Visits& next, std::size_t size) HWY_ATTR { follow(next, size, depth + 1); });
  }

  HWY_NOINLINE void enter_leaves(std::size_t count) {
    const auto wanted = [](const Probe<D, T>& probe, const Node<D, T>& leaf) HWY_ATTR {
      const Lanes before = lanes_meeting(leaf, probe.before), now = lanes_meeting(leaf, probe.now);
      return (before | now) & ~(before & now & -Lanes{probe.skip_if_both});
    };
    enter(leaves, count, tree.leaves.data(), true, wanted, [&](const Visits& items, std::size_t size) {
      budget -= static_cast<std::ptrdiff_t>(size);
      sink({items.probes.data(), size}, {items.targets.data(), size});
    });
  }

  /// Lists the children that are `wanted(probe, node)`, and calls `pass_on(list, size)` with a list at a
  /// time. The tests have a loop of their own, in which none waits for the one before.
  template <class AnyNode>
  HWY_INLINE void enter(const Visits& visits, std::size_t count, const AnyNode* nodes, bool fetches,
                        auto wanted, auto pass_on) {
    budget -= static_cast<std::ptrdiff_t>(count);
    const Probe<D, T>* const all = probes;  // as far as the compiler knows, each store could change a member
    for (std::size_t i = 0; fetches && i < std::min(lookahead, count); ++i)
      prefetch_object<Node<D, T>>(nodes[visits.link(i).index()]);
    std::array<std::uint16_t, Visits::room> lanes;
    for (std::size_t i = 0; i < count; ++i) {
      if (fetches && i + lookahead < count)
        prefetch_object<Node<D, T>>(nodes[visits.link(i + lookahead).index()]);
      lanes[i] = static_cast<std::uint16_t>(wanted(all[visits.probes[i]], nodes[visits.link(i).index()]));
    }
    Visits found;
    for (std::size_t i = 0; i < count && budget >= 0;) {
      std::size_t size = 0;
      for (; i < count && size < max_probes; ++i) {
        const Ints number = splat(visits.probes[i]);
        const std::size_t added =
            write_children(nodes[visits.link(i).index()], lanes[i], &found.targets[size]);
        for (std::size_t first = 0; first < node_width; first += int_lanes)
          store(number, &found.probes[size + first]);
        size += added;
      }
      pass_on(found, size);
    }
  }
};

template <std::size_t D, class T>
void walk_probes(const TreeView<D, T>& tree, std::span<const Probe<D, T>> probes, bool use_filters,
                 std::ptrdiff_t& budget, ProbeSink sink) {
  ABUT_ASSERT(probes.size() <= max_probes);
  ABUT_ASSERT(std::ranges::none_of(
      probes, [](const Probe<D, T>& probe) HWY_ATTR { return meet(probe.reach, empty_box<D, T>); }));
  Visits roots, leaves;
  std::iota(roots.probes.data(), roots.probes.data() + probes.size(), 0);
  std::fill_n(roots.targets.data(), probes.size(),
              Link::to_branch(static_cast<std::size_t>(tree.root - tree.branches)).bits);
  ProbeWalk<D, T> walk{tree, probes.data(), use_filters, budget, sink, leaves};
  walk.follow(roots, probes.size(), 0);
  budget = walk.budget;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
void walk_probes(const TreeView<D, T>& tree, std::span<const Probe<D, T>> probes, bool use_filters,
                 std::ptrdiff_t& budget, ProbeSink sink) {
  if (tree.root) ABUT_DISPATCH(walk_probes, <D, T>)(tree, probes, use_filters, budget, sink);
}
ABUT_INSTANTIATE_FUNCTION(walk_probes);

}  // namespace abut::detail
#endif
