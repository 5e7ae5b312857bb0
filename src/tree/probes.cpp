// In scalar terms:
//
//   for each probe, and each leaf whose bounds meet its reach:
//     for each item of the leaf: if meet(item, before) or meet(item, now), output (probe, item)
//
// A lone probe would spend most of its time waiting for memory and mispredicting branches. Here they all go
// down a level at a time, so each node is known, and fetched, well before it is needed.
#include "tree/probes.hpp"

#include <algorithm>
#include <array>

#define HWY_TARGET_INCLUDE "tree/probes.cpp"
#include "simd/kernel.hpp"

#include "tree/node_test-inl.hpp"

ABUT_KERNELS_BEGIN

/// Probes, each with a node that it is to enter or an item that it has met.
struct Visits {
  static constexpr std::size_t full_size = 256;

  std::array<std::int32_t, full_size + 2 * node_width> probes, targets;
  std::size_t size = 0;

  template <std::size_t D, class T>
  HWY_INLINE void add(std::int32_t probe, const WideNode<D, T>& node, Lanes lanes) {
    const auto* const children = reinterpret_cast<const std::int32_t*>(node.child.data());
    std::size_t end = size;
    for (std::size_t i = 0; i < node_width; i += int_lanes) {
      store(splat(probe), &probes[end]);
      end += append_chosen(load(children + i), lanes_of_bits(lanes >> i), &targets[end]);
    }
    size = end;
  }
};

template <std::size_t D, class T>
struct ProbeWalk {
  static constexpr std::size_t lookahead = 6;  // visits

  const TreeView<D, T> tree;
  const Probe<D, T>* const probes;
  const bool use_filters;
  std::ptrdiff_t& budget;
  const ProbeSink sink;

  /// The nodes are all of one height. The recursion is as deep as that.
  void enter(const Visits& visits) const {
    const auto node_of = [&](std::size_t i) -> auto& { return tree.nodes[visits.targets[i]]; };
    const bool leaves = node_of(0).is_leaf();
    budget -= static_cast<std::ptrdiff_t>(visits.size);
    const bool fetch = node_of(0).height <= 1;  // the few nodes above stay in cache
    for (std::size_t i = 0; fetch && i < std::min(lookahead, visits.size); ++i) prefetch_node(node_of(i));
    Visits next;
    for (std::size_t i = 0; i < visits.size && budget >= 0; ++i) {
      if (fetch && i + lookahead < visits.size) prefetch_node(node_of(i + lookahead));
      const Probe<D, T>& probe = probes[visits.probes[i]];
      if (use_filters && !may_pair(probe.filter, tree.summaries[visits.targets[i]].filter)) continue;
      const WideNode<D, T>& node = node_of(i);
      next.add(visits.probes[i], node, leaves ? items_met(node, probe) : lanes_meeting(node, probe.reach));
      if (next.size >= Visits::full_size) pass_on(next, leaves);
    }
    if (next.size > 0) pass_on(next, leaves);
  }

  static HWY_INLINE Lanes items_met(const WideNode<D, T>& leaf, const Probe<D, T>& probe) {
    const Lanes before = lanes_meeting(leaf, probe.before), now = lanes_meeting(leaf, probe.now);
    return probe.skip_if_both ? before ^ now : before | now;
  }

  void pass_on(Visits& visits, bool items) const {
    if (items) {
      budget -= static_cast<std::ptrdiff_t>(visits.size);
      sink({visits.probes.data(), visits.size}, {visits.targets.data(), visits.size});
    } else {
      enter(visits);
    }
    visits.size = 0;
  }
};

template <std::size_t D, class T>
void walk_all(const TreeView<D, T>& tree, std::span<const Probe<D, T>> probes, bool use_filters,
              std::ptrdiff_t& budget, ProbeSink sink) {
  const ProbeWalk<D, T> walk{tree, probes.data(), use_filters, budget, sink};
  Visits roots;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    roots.probes[roots.size] = static_cast<std::int32_t>(i);
    roots.targets[roots.size++] = static_cast<std::int32_t>(tree.root);
    if (roots.size == Visits::full_size || i + 1 == probes.size()) walk.pass_on(roots, false);
  }
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
void walk_probes(const TreeView<D, T>& tree, std::span<const Probe<D, T>> probes, bool use_filters,
                 std::ptrdiff_t& budget, ProbeSink sink) {
  if (tree.nodes) ABUT_DISPATCH(walk_all, <D, T>)(tree, probes, use_filters, budget, sink);
}

#define ABUT_INSTANTIATE(D, T)                                                                          \
  template void walk_probes(const TreeView<D, T>&, std::span<const Probe<D, T>>, bool, std::ptrdiff_t&, \
                            ProbeSink);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
#endif
