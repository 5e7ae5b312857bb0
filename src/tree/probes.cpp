// In scalar terms:
//
//   for each probe, and each leaf whose bounds meet it:
//     for each item of the leaf: if meet(item, before) or meet(item, now), output (probe, item)
//
// A lone probe would spend most of its time waiting for leaves to come from memory. So the walk only fetches
// a leaf, and tests it many probes later.
#include "tree/probes.hpp"

#include <array>

#include "geometry/predicates.hpp"

#define HWY_TARGET_INCLUDE "tree/probes.cpp"
#include "simd/kernel.hpp"
#include "tree/walk-inl.hpp"

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
class ProbeQuery {
public:
  ProbeQuery(const TreeView<D, T>& tree, bool use_filters, std::ptrdiff_t budget, ProbeSink sink)
      : tree_(tree), use_filters_(use_filters), budget_(budget), sink_(sink) {}

  /// Returns what is left of the budget.
  std::ptrdiff_t run(std::span<const Probe<D, T>> probes) {
    for (const Probe<D, T>& probe : probes) {
      if (budget_ < 0) break;
      probe_ = &probe;
      reach_ = made_finite(merged(probe.before, probe.now));
      walk(tree_, *tree_.root, *this);
    }
    test_waiting_leaves();
    return budget_;
  }

  HWY_INLINE InLaneOrder children(const Branch<D, T>& branch) {
    --budget_;
    return InLaneOrder(lanes_meeting(branch, reach_));
  }
  [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) const {
    return !use_filters_ || may_pair(probe_->filter, branch.summaries[lane].filter);
  }
  HWY_INLINE void test(const Node<D, T>& leaf) {
    prefetch_node(leaf);
    waiting_[size_] = {probe_, &leaf};
    if (++size_ == batch) test_waiting_leaves();
  }

private:
  static constexpr std::size_t batch = 32;

  struct Visit {
    const Probe<D, T>* probe;
    const Node<D, T>* leaf;
  };

  HWY_NOINLINE void test_waiting_leaves() {
    std::array<std::int32_t, (batch + 1) * node_width> owners, others;
    std::size_t count = 0;
    for (const auto [probe, leaf] : std::span(waiting_).first(size_)) {
      const Lanes before = lanes_meeting(*leaf, probe->before), now = lanes_meeting(*leaf, probe->now);
      const Lanes lanes = (probe->skip_if_both ? before ^ now : before | now) & lanes_occupied(*leaf);
      for (std::size_t first = 0; first < node_width; first += int_lanes) {
        const Choice choice(lanes >> first & (lane_bit(int_lanes) - 1));
        store(splat(static_cast<std::int32_t>(probe->item)), &owners[count]);
        choice.write(load(reinterpret_cast<const std::int32_t*>(&leaf->child[first])), &others[count]);
        count += choice.count();
      }
    }
    std::array<Pair, batch * node_width> pairs;
    for (std::size_t i = 0; i < count; ++i)
      pairs[i] = {static_cast<Item>(owners[i]), static_cast<Item>(others[i])};
    budget_ -= static_cast<std::ptrdiff_t>(std::exchange(size_, 0) + count);
    if (count > 0) sink_({pairs.data(), count});
  }

  const TreeView<D, T> tree_;
  const bool use_filters_;
  std::ptrdiff_t budget_;
  const ProbeSink sink_;
  const Probe<D, T>* probe_ = nullptr;
  Box<D, T> reach_{};
  std::size_t size_ = 0;
  std::array<Visit, batch> waiting_;
};

template <std::size_t D, class T>
void walk_probes(const TreeView<D, T>& tree, std::span<const Probe<D, T>> probes, bool use_filters,
                 std::ptrdiff_t& budget, ProbeSink sink) {
  budget = ProbeQuery<D, T>(tree, use_filters, budget, sink).run(probes);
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
