// The one walk through a tree, and the vector tests that its users share. Highway includes this once for each
// instruction set.
#if defined(ABUT_TREE_WALK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_TREE_WALK_INL
#undef ABUT_TREE_WALK_INL
#else
#define ABUT_TREE_WALK_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <limits>

#include "simd/lanes-inl.hpp"
#include "support/bit_lists.hpp"
#include "support/prefetch.hpp"
#include "tree/node.hpp"
#include "tree/scope.hpp"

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
HWY_INLINE void walk_children(const TreeView<D, T>& tree, const Branch<D, T>& branch, auto&& children,
                              Query& query) {
  for (std::size_t lane = 0; children.next(lane);) {
    if (!query.enters(branch, lane)) continue;
    if (const Link link = branch.link(lane); link.is_leaf()) {
      const Node<D, T>& leaf = tree.leaves.data()[link.index()];
      if constexpr (requires { children.upcoming(); }) {
        // In a large tree the leaves are not in the cache, and the waits for two can overlap.
        const Link after = branch.link(children.upcoming());
        prefetch_object(tree.leaves.data()[after.is_leaf() * after.index()]);
        prefetch(leaf.child.data());
      }
      query.test(leaf);
    } else {
      walk(tree, tree.branches[link.index()], query);
    }
  }
}

template <std::size_t D, class T, class Query>
HWY_NOINLINE void walk(const TreeView<D, T>& tree, const Branch<D, T>& branch, Query& query) {
  walk_children(tree, branch, query.children(branch), query);
}

/// A bit for each lane of a node. `test(first)` gives the mask of the vector that starts at that lane.
template <class T>
HWY_INLINE Lanes lanes_where(auto test) {
  Lanes lanes = 0;
  for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(Tag<T>()))
    lanes |= mask_bits(Tag<T>(), test(first)) << first;
  return lanes;
}

template <std::size_t D, class T>
HWY_INLINE Ints children_of(const Node<D, T>& node, std::size_t first) {
  return load(reinterpret_cast<const std::int32_t*>(&node.child[first]));
}

/// Writes some of a node's children side by side, and then junk up to a whole node. Returns how many they
/// are.
template <std::size_t D, class T>
HWY_INLINE std::size_t write_children(const Node<D, T>& node, Lanes lanes, std::int32_t* out) {
  std::size_t size = 0;
  for (std::size_t first = 0; first < node_width; first += int_lanes) {
    const Choice choice(lanes >> first & (lane_bit(int_lanes) - 1));
    choice.write(children_of(node, first), out + size);
    size += choice.count();
  }
  return size;
}

/// The lanes whose boxes are not empty.
template <std::size_t D, class T>
HWY_INLINE Lanes lanes_occupied(const Node<D, T>& node) {
  const Tag<T> tag;
  return lanes_where<T>([&](std::size_t first) HWY_ATTR {
    return hn::Le(hn::Load(tag, node.min(0) + first), hn::Load(tag, node.max(0) + first));
  });
}

template <std::size_t D, class T>
HWY_INLINE Lanes lanes_to_leaves(const Branch<D, T>& branch) {
  return lanes_where<std::int32_t>([&](std::size_t first) HWY_ATTR {
    return hn::TestBit(children_of(branch, first), splat(Link::leaf_flag));
  });
}

template <std::size_t D, class T>
HWY_INLINE Lanes lanes_holding(const Node<D, T>& leaf, Item item) {
  return lanes_where<std::int32_t>([&](std::size_t first) HWY_ATTR {
    return hn::Eq(children_of(leaf, first), splat(static_cast<std::int32_t>(item)));
  });
}

/// Those of some of a leaf's items that the scope sees.
template <std::size_t D, class T>
HWY_INLINE Lanes lanes_seen(const Scope<D, T>& scope, const Node<D, T>& leaf, Lanes lanes) {
  if (scope.ignored != no_item) lanes &= ~lanes_holding(leaf, scope.ignored);
  if (scope.is_filtered)
    for_each_bit(lanes, [&](std::size_t lane) {
      lanes ^= Lanes{!scope.allows(scope.shapes.filter(leaf.child[lane]))} << lane;
    });
  return lanes;
}

/// Which of a vector of a node's boxes meet a finite box.
template <std::size_t D, class T>
HWY_INLINE hn::Mask<Tag<T>> meeting(const Node<D, T>& node, std::size_t first, const Box<D, T>& box) {
  const Tag<T> tag;
  const auto on_axis = [&](std::size_t d) HWY_ATTR {
    return hn::And(hn::Le(hn::Load(tag, node.min(d) + first), hn::Set(tag, box.max[d])),
                   hn::Ge(hn::Load(tag, node.max(d) + first), hn::Set(tag, box.min[d])));
  };
  auto meets = on_axis(0);
  for (std::size_t d = 1; d < D; ++d) meets = hn::And(meets, on_axis(d));
  return meets;
}

template <std::size_t D, class T>
HWY_INLINE Lanes lanes_meeting(const Node<D, T>& node, const Box<D, T>& box) {
  return lanes_where<T>([&](std::size_t first) HWY_ATTR { return meeting(node, first, box); });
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

/// The first 32 bits of a number. Those of numbers that are not negative are in the same order.
template <class T>
constexpr std::int32_t leading_bits(T number) {
  return static_cast<std::int32_t>(std::bit_cast<hwy::MakeSigned<T>>(number) >> (8 * sizeof(T) - 32));
}

/// The greatest number that has those leading bits.
template <class T>
HWY_INLINE T with_leading_bits(std::int32_t bits) {
  return std::bit_cast<T>(((hwy::MakeSigned<T>{bits} + 1) << (8 * sizeof(T) - 32)) - 1);
}

inline constexpr std::size_t key_vectors = node_width / int_lanes;

/// A number for each lane of a node.
template <class T>
struct NodeValues {
  static constexpr std::size_t width = hn::MaxLanes(Tag<T>()), count = node_width / width;

  hn::Vec<Tag<T>> vectors[count];

  [[nodiscard]] HWY_INLINE Lanes at_most(T bound) const {
    return lanes_where<T>([&](std::size_t first)
                              HWY_ATTR { return hn::Le(vectors[first / width], hn::Set(Tag<T>(), bound)); });
  }

  HWY_INLINE void take_leading_bits(Ints* out) const {
    if constexpr (sizeof(T) == sizeof(std::int32_t)) {
      for (std::size_t i = 0; i < key_vectors; ++i) out[i] = hn::BitCast(IntTag(), vectors[i]);
    } else {
      alignas(64) std::array<T, node_width> numbers;
      std::array<std::int32_t, node_width> bits;
      for (std::size_t i = 0; i < count; ++i) hn::Store(vectors[i], Tag<T>(), &numbers[i * width]);
      std::ranges::transform(numbers, bits.begin(), [](T number) HWY_ATTR { return leading_bits(number); });
      for (std::size_t i = 0; i < key_vectors; ++i) out[i] = load(&bits[i * int_lanes]);
    }
  }

  /// A lane's key is the leading bits of its number, but for the `place_bits`, which hold `first_place` plus
  /// the lane. So keys sort roughly as the numbers do, and name their lanes.
  HWY_INLINE void make_keys(std::size_t first_place, std::int32_t place_bits, Ints* keys) const {
    take_leading_bits(keys);
    const Ints kept = splat(~place_bits & std::numeric_limits<std::int32_t>::max());  // -0 loses its sign
    for (std::size_t i = 0; i < key_vectors; ++i)
      keys[i] = hn::Or(hn::And(keys[i], kept), positions(first_place + i * int_lanes));
  }

  /// Writes the keys of some lanes side by side, and returns how many they are.
  HWY_INLINE std::size_t write_keys(Lanes lanes, std::size_t first_place, std::int32_t place_bits,
                                    std::int32_t* out) const {
    Ints keys[key_vectors];
    make_keys(first_place, place_bits, keys);
    std::size_t size = 0;
    for (std::size_t i = 0; i < key_vectors; ++i) {
      const Choice choice(lanes >> i * int_lanes & (lane_bit(int_lanes) - 1));
      choice.write(keys[i], out + size);
      size += choice.count();
    }
    return size;
  }
};

/// The least of a node's keys, in every lane.
HWY_INLINE Ints least_of(const Ints* keys) {
  Ints least = keys[0];
  for (std::size_t i = 1; i < key_vectors; ++i) least = hn::Min(least, keys[i]);
  return hn::MinOfLanes(IntTag(), least);
}

/// How far a node's boxes are, from 0 up, give or take the slack. A user reads only some of it, and the
/// compiler drops the work for the rest.
template <class T>
struct Measured {
  NodeValues<T> values;        ///< Where a lane is not within the bound, they are beyond it.
  NodeValues<T> later_values;  ///< They are also beyond it where a lane is at the start.
  Lanes within = 0;            ///< Those that may be within a bound.
  Lanes certain = 0;  ///< Those of them that are no misses, even if the rounding was all in their favour.
  /// Those that the query starts in. A test of its own finds them sooner than `values` can.
  Lanes at_start = 0;
};

/// Children in the order of a measure, such as their distance, for as long as that is within a bound that the
/// query lowers as it goes.
///
/// A walk mostly waits for the choice of the next child. So those that the query starts in come first, in any
/// order, and each of the others is chosen a turn ahead, while the one before it is being visited.
template <class T>
class NearestFirst {
public:
  /// The bound is finite.
  HWY_INLINE NearestFirst(const Measured<T>& measured, const T& bound)
      : at_start_(measured.at_start), bound_(bound) {
    measured.later_values.make_keys(0, lane_bits, keys_);
    take_least_key();
  }

  HWY_INLINE bool next(std::size_t& lane) {
    if (at_start_ != 0) {
      lane = lowest_bit(at_start_);
      at_start_ &= at_start_ - 1;
      return bound_ >= 0;
    }
    if ((next_key_ & ~lane_bits) > leading_bits(bound_)) return false;
    lane = upcoming();
    take_least_key();
    return true;
  }

  /// The lane that is likely to be next, or else any lane.
  [[nodiscard]] HWY_INLINE std::size_t upcoming() const {
    return static_cast<std::size_t>(next_key_ & lane_bits);
  }

private:
  static constexpr std::int32_t lane_bits = node_width - 1, no_key = std::numeric_limits<std::int32_t>::max();

  HWY_INLINE void take_least_key() {
    const Ints least = least_of(keys_);
    next_key_ = hn::GetLane(least);
    for (Ints& keys : keys_) keys = hn::IfThenElse(hn::Eq(keys, least), splat(no_key), keys);
  }

  Ints keys_[key_vectors];
  std::int32_t next_key_ = no_key;
  Lanes at_start_;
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
