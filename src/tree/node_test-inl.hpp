// The test of a box against a node. Highway includes this once for each instruction set.
#if defined(ABUT_TREE_NODE_TEST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_TREE_NODE_TEST_INL
#undef ABUT_TREE_NODE_TEST_INL
#else
#define ABUT_TREE_NODE_TEST_INL
#endif

#include <hwy/cache_control.h>

#include <cstddef>

#include "simd/lanes-inl.hpp"
#include "tree/wide_node.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// A bit for each lane in use for which `meet(node.box(lane), box)`.
template <std::size_t D, class T>
HWY_INLINE Lanes lanes_meeting(const WideNode<D, T>& node, const Box<D, T>& box) {
  const Tag<T> tag;
  Lanes lanes = 0;
  for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(tag)) {
    auto meets = hn::FirstN(tag, node_width);
    for (std::size_t d = 0; d < D; ++d) {
      meets = hn::And(meets, hn::Le(hn::Load(tag, &node.min[d][first]), hn::Set(tag, box.max[d])));
      meets = hn::And(meets, hn::Ge(hn::Load(tag, &node.max[d][first]), hn::Set(tag, box.min[d])));
    }
    lanes |= mask_bits(tag, meets) << first;
  }
  return lanes & node.occupied();
}

/// Starts fetching all that a walk reads of a node.
template <std::size_t D, class T>
HWY_INLINE void prefetch_node(const WideNode<D, T>& node) {
  constexpr std::size_t line = 64;
  for (std::size_t offset = 0; offset < sizeof node; offset += line)
    hwy::Prefetch(reinterpret_cast<const char*>(&node) + offset);
}

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
