// The one walk through a tree, and the vector tests that its users share. Highway includes this once for each
// instruction set.
#if defined(ABUT_TREE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_TREE_WALK_INL
#undef ABUT_TREE_WALK_INL
#else
#define ABUT_TREE_WALK_INL
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <limits>

#include "simd/lanes-inl.hpp"
#include "support/bit_lists.hpp"
#include "tree/node.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// Takes a query through everything below a branch. The query has three members:
///
///   children(branch)      the lanes worth entering, as InLaneOrder or NearestFirst
///   enters(branch, lane)  the last word on one of them, when its turn comes
///   test(leaf)            what it does with the items
///
/// The recursion is as deep as the tree is high, so there is no stack to overflow.
template <std::size_t D, class T, class Query>
void walk(const TreeView<D, T>& tree, const Branch<D, T>& branch, Query& query);

/// The same, from some children of the branch.
template <std::size_t D, class T, class Query>
HWY_INLINE void walk_children(const TreeView<D, T>& tree, const Branch<D, T>& branch, auto children, Query& query) {
  for (std::size_t lane = 0; children.next(lane);) {
    if (!query.enters(branch, lane)) continue;
    if (const Link link = branch.link(lane); link.is_leaf()) {
      query.test(tree.leaves.data()[link.index()]);
    } else {
      walk(tree, tree.branches[link.index()], query);
    }
  }
}

template <std::size_t D, class T, class Query>
HWY_NOINLINE void walk(const TreeView<D, T>& tree, const Branch<D, T>& branch, Query& query) {
  walk_children(tree, branch, query.children(branch), query);
}

/// Starts fetching all that a walk reads of a node.
template <std::size_t D, class T>
HWY_INLINE void prefetch_node(const Node<D, T>& node) {
  constexpr std::size_t line = 64;
  for (std::size_t offset = 0; offset < sizeof node; offset += line)
    hwy::Prefetch(reinterpret_cast<const char*>(&node) + offset);
}

template <std::size_t D, class T>
HWY_INLINE void prefetch_child(const TreeView<D, T>& tree, Link link) {
  prefetch_node<D, T>(link.is_leaf() ? tree.leaves.data()[link.index()] : tree.branches[link.index()]);
}

/// A bit for each lane of a node. `test(first)` gives the mask of the vector that starts at that lane.
template <class T>
HWY_INLINE Lanes lanes_where(auto test) {
  Lanes lanes = 0;
  for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(Tag<T>()))
    lanes |= mask_bits(Tag<T>(), test(first)) << first;
  return lanes;
}

/// The lanes whose boxes are not empty.
template <std::size_t D, class T>
HWY_INLINE Lanes lanes_occupied(const Node<D, T>& node) {
  const Tag<T> tag;
  return lanes_where<T>([&](std::size_t first) HWY_ATTR {
    return hn::Le(hn::Load(tag, node.min(0) + first), hn::Load(tag, node.max(0) + first));
  });
}

/// A finite box that meets the same valid boxes, and not the empty one.
template <std::size_t D, class T>
Box<D, T> made_finite(Box<D, T> box) {
  for (std::size_t d = 0; d < D; ++d) {  // in this order, a NaN stays one, and meets nothing
    box.min[d] = std::max(box.min[d], std::numeric_limits<T>::lowest());
    box.max[d] = std::min(box.max[d], std::numeric_limits<T>::max());
  }
  return box;
}

/// The lanes that meet a finite box.
template <std::size_t D, class T>
HWY_INLINE Lanes lanes_meeting(const Node<D, T>& node, const Box<D, T>& box) {
  const Tag<T> tag;
  return lanes_where<T>([&](std::size_t first) HWY_ATTR {
    const auto on_axis = [&](std::size_t d) HWY_ATTR {
      return hn::And(hn::Le(hn::Load(tag, node.min(d) + first), hn::Set(tag, box.max[d])),
                     hn::Ge(hn::Load(tag, node.max(d) + first), hn::Set(tag, box.min[d])));
    };
    auto meets = on_axis(0);
    for (std::size_t d = 1; d < D; ++d) meets = hn::And(meets, on_axis(d));
    return meets;
  });
}

/// Some children, for a query that does not care which it enters first.
class InLaneOrder {
public:
  explicit InLaneOrder(Lanes lanes) : rest_(lanes) {}

  HWY_INLINE bool next(std::size_t& lane) {
    if (rest_ == 0) return false;
    lane = lowest_bit(rest_);
    rest_ &= rest_ - 1;
    return true;
  }

private:
  Lanes rest_;
};

/// Tests in a query's own scalar are bent by this share in the walk's favour, which is far more than their
/// rounding errors. The exact test has the last word.
template <class T>
inline constexpr T walk_slack = std::numeric_limits<T>::epsilon() * 64;

/// Children in the order of a measure, such as their distance, for as long as that is within a bound that the
/// query lowers as it goes. Each child's lane rides in the bits of its measure that matter least, so the least
/// of the measures names the child. That alters them by less than `walk_slack`.
template <class T>
class NearestFirst {
public:
  /// `measure(first)` gives a vector of them, from 0 up. Infinity rules a child out. The bound is finite.
  HWY_INLINE NearestFirst(auto measure, const T& bound) : bound_(bound) {
    const Tag<T> tag;
    const hn::RebindToUnsigned<Tag<T>> bits_tag;
    // It drops the sign of a zero too, on which instruction sets differ.
    const auto kept_bits = hn::Set(bits_tag, ~Bits{0} >> 1 & ~Bits{node_width - 1});
    for (std::size_t i = 0; i < vectors; ++i) {
      const auto value = measure(i * width);
      const auto key = hn::Or(hn::And(hn::BitCast(bits_tag, value), kept_bits),
                              hn::Iota(bits_tag, static_cast<Bits>(i * width)));
      keys_[i] = hn::IfThenElse(hn::Le(value, hn::Set(tag, bound)), hn::BitCast(tag, key), infinity());
    }
  }

  HWY_INLINE bool next(std::size_t& lane) {
    const Tag<T> tag;
    auto least = keys_[0];
    for (std::size_t i = 1; i < vectors; ++i) least = hn::Min(least, keys_[i]);
    least = hn::MinOfLanes(tag, least);
    const T key = hn::GetLane(least);
    if (!(key <= bound_)) return false;
    lane = static_cast<std::size_t>(std::bit_cast<Bits>(key) % node_width);
    for (auto& own : keys_) own = hn::IfThenElse(hn::Eq(own, least), infinity(), own);
    return true;
  }

  /// The bound that lets in every measure up to `limit`, or none if that is negative.
  static T bound_for(T limit) {
    if (limit < 0) return -1;
    return std::min(limit * (1 + walk_slack<T>) + std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  }

private:
  using Bits = hwy::MakeUnsigned<T>;
  static constexpr std::size_t width = hn::MaxLanes(Tag<T>()), vectors = node_width / width;

  static HWY_INLINE hn::Vec<Tag<T>> infinity() { return hn::Set(Tag<T>(), std::numeric_limits<T>::infinity()); }

  hn::Vec<Tag<T>> keys_[vectors];
  const T& bound_;
};

/// The square of the distance from a point to each of a vector of a node's boxes. Only that to the empty box
/// is infinite.
template <std::size_t D, class T>
HWY_INLINE hn::Vec<Tag<T>> squared_distances(const Node<D, T>& node, std::size_t first,
                                             const std::array<T, D>& point) {
  const Tag<T> tag;
  const auto on_axis = [&](std::size_t d) HWY_ATTR {
    const auto x = hn::Set(tag, point[d]);
    const auto gap =
        hn::Sub(hn::Max(hn::Min(x, hn::Load(tag, node.max(d) + first)), hn::Load(tag, node.min(d) + first)), x);
    return hn::Mul(gap, gap);
  };
  auto squared = on_axis(0);
  for (std::size_t d = 1; d < D; ++d) squared = hn::Add(squared, on_axis(d));
  return hn::Min(squared, hn::Max(hn::Load(tag, node.min(0) + first), hn::Set(tag, std::numeric_limits<T>::max())));
}

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
