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
HWY_INLINE void walk_children(const TreeView<D, T>& tree, const Branch<D, T>& branch, auto children,
                              Query& query) {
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

/// The bound that lets in every measure up to `limit`, or none if that is negative.
template <class T>
T bound_for(T limit) {
  if (limit < 0) return -1;
  return std::min(limit * (1 + walk_slack<T>)+std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

/// How far a vector of a node's boxes are, from 0 up, and which of them are within a bound.
template <class T>
struct Measured {
  hn::Vec<Tag<T>> value;
  hn::Mask<Tag<T>> is_within;
};

/// Children in the order of a measure, such as their distance, for as long as that is within a bound that the
/// query lowers as it goes.
///
/// A walk mostly waits for the choice of the next child, and to find the least of sixteen numbers takes as
/// long as to measure them. So it is avoided where it can be: the children at 0 come first, and seldom is
/// more than one of the others still within the bound by then.
template <class T>
class NearestFirst {
public:
  /// `measure(first)` gives the Measured that starts at that lane. The bound is finite.
  HWY_INLINE NearestFirst(auto measure, const T& bound) : bound_(bound) {
    const Tag<T> tag;
    for (std::size_t i = 0; i < vectors; ++i) {
      const Measured<T> measured = measure(i * width);
      values_[i] = measured.value;
      rest_ |= mask_bits(tag, measured.is_within) << i * width;
      at_zero_ |= mask_bits(tag, hn::Eq(measured.value, hn::Zero(tag))) << i * width;
    }
    at_zero_ &= rest_;
    rest_ ^= at_zero_;
  }

  HWY_INLINE bool next(std::size_t& lane) {
    if (at_zero_ != 0) {
      lane = lowest_bit(at_zero_);
      at_zero_ &= at_zero_ - 1;
      return bound_ >= 0;
    }
    rest_ &= lanes_where<T>([&](std::size_t first) HWY_ATTR {
      return hn::Le(values_[first / width], hn::Set(Tag<T>(), bound_));
    });
    if (rest_ == 0) return false;
    lane = lowest_bit((rest_ & (rest_ - 1)) == 0 ? rest_ : least());
    rest_ ^= lane_bit(lane);
    return true;
  }

  /// The children that are still to come.
  [[nodiscard]] Lanes waiting() const { return at_zero_ | rest_; }

private:
  using Bits = hwy::MakeSigned<T>;
  static constexpr std::size_t width = hn::MaxLanes(Tag<T>()), vectors = node_width / width;

  /// Those of the rest that have the least value.
  [[nodiscard]] HWY_INLINE Lanes least() const {
    const Tag<T> tag;
    const hn::RebindToSigned<Tag<T>> bits_tag;
    alignas(64) static constexpr std::array<Bits, node_width> bit_of_lane{
        1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    auto least = hn::Set(tag, std::numeric_limits<T>::infinity());
    for (std::size_t i = 0; i < vectors; ++i) {
      const auto in_rest = hn::TestBit(hn::Set(bits_tag, static_cast<Bits>(rest_)),
                                       hn::Load(bits_tag, &bit_of_lane[i * width]));
      least = hn::IfThenElse(hn::RebindMask(tag, in_rest), hn::Min(least, values_[i]), least);
    }
    least = hn::MinOfLanes(tag, least);
    return rest_ &
           lanes_where<T>([&](std::size_t first) HWY_ATTR { return hn::Eq(values_[first / width], least); });
  }

  hn::Vec<Tag<T>> values_[vectors];
  Lanes at_zero_ = 0, rest_ = 0;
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
    const auto gap = hn::Sub(
        hn::Max(hn::Min(x, hn::Load(tag, node.max(d) + first)), hn::Load(tag, node.min(d) + first)), x);
    return hn::Mul(gap, gap);
  };
  auto squared = on_axis(0);
  for (std::size_t d = 1; d < D; ++d) squared = hn::Add(squared, on_axis(d));
  return hn::Min(squared,
                 hn::Max(hn::Load(tag, node.min(0) + first), hn::Set(tag, std::numeric_limits<T>::max())));
}

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
