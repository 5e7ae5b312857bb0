// In scalar terms:
//
//   for each leaf:
//     for each lane in use: leaf.set_box(lane, boxes[leaf.child[lane]])
//     leaf.fit_bounds()
#include <hwy/cache_control.h>

#include <array>
#include <limits>

#include "tree/packing.hpp"

#define HWY_TARGET_INCLUDE "tree/fit_leaves.cpp"
#include "simd/kernel.hpp"

#include "tree/node_test-inl.hpp"

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
HWY_INLINE void fit_leaf(WideNode<D, T>& leaf, const Box<D, T>* boxes) {
  const Tag<T> tag;
  // The vacant lanes repeat the first item, which leaves the bounds as they should be.
  alignas(64) std::array<std::int32_t, node_width> items;
  const auto* const children = reinterpret_cast<const std::int32_t*>(leaf.child.data());
  for (std::size_t i = 0; i < node_width; i += int_lanes)
    store(hn::IfThenElse(lanes_below(i, leaf.size), load(children + i), splat(children[0])), &items[i]);

  hn::Vec<Tag<T>> low[D], high[D];
  for (std::size_t d = 0; d < D; ++d) {
    low[d] = hn::Set(tag, std::numeric_limits<T>::infinity());
    high[d] = hn::Neg(low[d]);
  }
  for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(tag)) {
    const BoxLanes<D, T> lanes([&](std::size_t i) { return boxes + items[first + i]; });
    for (std::size_t d = 0; d < D; ++d) {
      hn::Store(lanes.min[d], tag, &leaf.min[d][first]);
      hn::Store(lanes.max[d], tag, &leaf.max[d][first]);
      low[d] = hn::Min(low[d], lanes.min[d]);
      high[d] = hn::Max(high[d], lanes.max[d]);
    }
  }
  for (std::size_t d = 0; d < D; ++d) {
    leaf.bounds.min[d] = hn::GetLane(hn::MinOfLanes(tag, low[d]));
    leaf.bounds.max[d] = hn::GetLane(hn::MaxOfLanes(tag, high[d]));
  }
}

template <std::size_t D, class T>
void fit_all(std::span<WideNode<D, T>> nodes, const Box<D, T>* boxes) {
  constexpr std::size_t lookahead = 3;  // leaves; their boxes lie anywhere in the caller's array
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i + 2 * lookahead < nodes.size()) {
      prefetch_node(nodes[i + 2 * lookahead]);
      if (const WideNode<D, T>& next = nodes[i + lookahead]; next.is_leaf())
        for (const std::uint32_t item : next.child) hwy::Prefetch(boxes + item);
    }
    if (nodes[i].is_leaf() && nodes[i].size > 0) fit_leaf(nodes[i], boxes);
  }
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
void fit_leaves(std::span<WideNode<D, T>> nodes, const Box<D, T>* boxes) {
  ABUT_DISPATCH(fit_all, <D, T>)(nodes, boxes);
}

#define ABUT_INSTANTIATE(D, T) template void fit_leaves(std::span<WideNode<D, T>>, const Box<D, T>*);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
#endif
