#include "tree/fit.hpp"

#include "support/bit_lists.hpp"

#define HWY_TARGET_INCLUDE "tree/fit.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
HWY_INLINE Box<D, T> around_lanes(const Node<D, T>& node) {
  const Tag<T> tag;
  Box<D, T> bounds;
  for (std::size_t d = 0; d < D; ++d) {
    auto low = hn::Load(tag, node.min(d)), high = hn::Load(tag, node.max(d));
    for (std::size_t first = hn::MaxLanes(tag); first < node_width; first += hn::MaxLanes(tag)) {
      low = hn::Min(low, hn::Load(tag, node.min(d) + first));
      high = hn::Max(high, hn::Load(tag, node.max(d) + first));
    }
    bounds.min[d] = hn::GetLane(hn::MinOfLanes(tag, low));
    bounds.max[d] = hn::GetLane(hn::MaxOfLanes(tag, high));
  }
  return bounds;
}

template <std::size_t D, class T>
Box<D, T> node_bounds(const Node<D, T>& node) {
  return around_lanes(node);
}

Item lowest_of(const std::array<Item, node_width>& items) {
  const Tag<Item> tag;
  auto lowest = hn::LoadU(tag, items.data());
  for (std::size_t first = hn::MaxLanes(tag); first < node_width; first += hn::MaxLanes(tag))
    lowest = hn::Min(lowest, hn::LoadU(tag, &items[first]));
  return hn::GetLane(hn::MinOfLanes(tag, lowest));
}

template <std::size_t D, class T>
void fit_leaves(Branch<D, T>& branch, Lanes lanes, Node<D, T>* leaves, const Box<D, T>* boxes) {
  const Tag<T> tag;
  const auto box_of = [&](Item item) { return item == no_item ? &empty_box<D, T> : boxes + item; };
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::size_t lane = lowest_bit(lanes);
    Node<D, T>& leaf = leaves[branch.link(lane).index()];
    for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(tag)) {
      const BoxLanes<D, T> own([&](std::size_t i) { return box_of(leaf.child[first + i]); });
      for (std::size_t d = 0; d < D; ++d) {
        hn::Store(own.min[d], tag, &leaf.faces[d * node_width + first]);
        hn::Store(own.max[d], tag, &leaf.faces[(D + d) * node_width + first]);
      }
    }
    branch.set_box(lane, around_lanes(leaf));
  }
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
Box<D, T> node_bounds(const Node<D, T>& node) {
  return ABUT_DISPATCH(node_bounds, <D, T>)(node);
}
ABUT_INSTANTIATE_FUNCTION(node_bounds);

Item lowest_of(const std::array<Item, node_width>& items) { return ABUT_DISPATCH(lowest_of)(items); }

template <std::size_t D, class T>
void fit_leaves(Branch<D, T>& branch, Lanes lanes, Node<D, T>* leaves, const Box<D, T>* boxes) {
  ABUT_DISPATCH(fit_leaves, <D, T>)(branch, lanes, leaves, boxes);
}
ABUT_INSTANTIATE_FUNCTION(fit_leaves);

}  // namespace abut::detail
#endif
