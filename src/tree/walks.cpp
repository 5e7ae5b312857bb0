// In scalar terms, each walk is:
//
//   enter(node): for each child whose box passes the test, the best first if there is a measure:
//                  visit it if it is an item, and enter it otherwise
//
// The recursion is as deep as the tree is high.
#include "tree/walks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "support/bit_lists.hpp"

#define HWY_TARGET_INCLUDE "tree/walks.cpp"
#include "simd/kernel.hpp"

#include "tree/node_test-inl.hpp"

ABUT_KERNELS_BEGIN

/// Measures are bent by this share in the walk's favour, which is far more than their rounding errors.
template <class T>
constexpr T slack = std::numeric_limits<T>::epsilon() * 64;

template <std::size_t D, class T>
HWY_INLINE bool has_category(const TreeView<D, T>& tree, std::uint32_t node, CategoryMask mask) {
  return !mask || !tree.summaries || (tree.summaries[node].filter.category & *mask) != 0;
}

template <std::size_t D, class T>
struct BoxWalk {
  const TreeView<D, T> tree;
  const Box<D, T> box;
  const CategoryMask mask;
  const FunctionRef<bool(const WideNode<D, T>&, Lanes)> visit;

  [[nodiscard]] bool enter(std::uint32_t index) const {
    if (!has_category(tree, index, mask)) return true;
    const WideNode<D, T>& node = tree.nodes[index];
    const Lanes lanes = lanes_meeting(node, box);
    if (node.is_leaf()) return lanes == 0 || visit(node, lanes);

    // Each child is fetched while the one before is walked. To fetch them all at once is no faster, and would
    // make a walk that stops early pay for the size of its box.
    for (Lanes rest = lanes; rest != 0;) {
      const std::uint32_t child = node.child[lowest_bit(rest)];
      rest &= rest - 1;
      if (rest != 0) prefetch_node(tree.nodes[node.child[lowest_bit(rest)]]);
      if (!enter(child)) return false;
    }
    return true;
  }
};

/// Never more than the t at which a moving box meets each child; infinite where it never does.
template <std::size_t D, class T>
class TimeOfEntry {
public:
  TimeOfEntry(const Box<D, T>& box, const std::array<T, D>& delta) {
    for (std::size_t d = 0; d < D; ++d) {
      const bool still = std::abs(delta[d]) < std::numeric_limits<T>::min();  // its inverse could overflow
      const T inverse = still ? 0 : 1 / delta[d];
      axes_[d] = {.low = still ? std::min(box.min[d], box.min[d] + delta[d]) : box.min[d],
                  .high = still ? std::max(box.max[d], box.max[d] + delta[d]) : box.max[d],
                  .early = inverse * (1 - slack<T>),
                  .late = inverse * (1 + slack<T>)};
    }
  }

  static T bound(T limit) { return limit; }

  HWY_INLINE auto operator()(const WideNode<D, T>& node, std::size_t first) const {
    const Tag<T> tag;
    auto enter = hn::Zero(tag), exit = hn::Set(tag, T{1});
    for (std::size_t d = 0; d < D; ++d) {
      const Axis& axis = axes_[d];
      const auto to_min = hn::Sub(hn::Load(tag, &node.min[d][first]), hn::Set(tag, axis.high));
      const auto to_max = hn::Sub(hn::Load(tag, &node.max[d][first]), hn::Set(tag, axis.low));
      if (axis.early == 0) {
        const auto apart = hn::Or(hn::Gt(to_min, hn::Zero(tag)), hn::Lt(to_max, hn::Zero(tag)));
        exit = hn::IfThenElse(apart, hn::Set(tag, T{-1}), exit);
      } else {
        // Min and Max pick the near and the far side without a branch on the direction.
        const auto early = hn::Set(tag, axis.early), late = hn::Set(tag, axis.late);
        enter = hn::Max(enter, hn::Min(hn::Mul(to_min, early), hn::Mul(to_max, early)));
        exit = hn::Min(exit, hn::Max(hn::Mul(to_min, late), hn::Mul(to_max, late)));
      }
    }
    return hn::IfThenElse(hn::Le(enter, exit), enter, hn::Set(tag, std::numeric_limits<T>::infinity()));
  }

private:
  struct Axis {
    T low, high;    // of the box
    T early, late;  // the time to cover one unit; 0 on an axis without motion
  };
  std::array<Axis, D> axes_;
};

/// The square of the distance from a point to each child, kept finite.
template <std::size_t D, class T>
struct SquaredDistance {
  std::array<T, D> point;

  static T bound(T limit) {
    return std::min(limit * limit * (1 + slack<T>)+std::numeric_limits<T>::min(),
                    std::numeric_limits<T>::max());
  }

  HWY_INLINE auto operator()(const WideNode<D, T>& node, std::size_t first) const {
    const Tag<T> tag;
    auto squared = hn::Zero(tag);
    for (std::size_t d = 0; d < D; ++d) {
      const auto x = hn::Set(tag, point[d]);
      const auto below = hn::Sub(hn::Load(tag, &node.min[d][first]), x);
      const auto above = hn::Sub(x, hn::Load(tag, &node.max[d][first]));
      const auto gap = hn::Max(hn::Max(below, above), hn::Zero(tag));
      squared = hn::Add(squared, hn::Mul(gap, gap));
    }
    return hn::Min(squared, hn::Set(tag, std::numeric_limits<T>::max()));
  }
};

template <std::size_t D, class T, class Measure>
class BestFirstWalk {
public:
  BestFirstWalk(const TreeView<D, T>& tree, const Measure& measure, const BestFirst<D, T>& walk)
      : tree_(tree), measure_(measure), walk_(walk), breaks_ties_(walk.loses_ties && tree.summaries) {
    set_limit(walk.limit);
  }

  bool run() {
    enter(tree_.root);
    return limit_ >= 0;
  }

private:
  using Node = WideNode<D, T>;
  using Keys = std::array<T, node_width>;

  void set_limit(T limit) {
    limit_ = limit;
    bound_ = limit < 0 ? limit : Measure::bound(limit);
  }

  void enter(std::uint32_t index) {
    if (!has_category(tree_, index, walk_.mask)) return;
    const Node& node = tree_.nodes[index];
    if (breaks_ties_) {
      const Summary& summary = tree_.summaries[index];
      if (HWY_UNLIKELY(summary.same_shapes && node.size > 1)) return enter_by_item(index);
      if (limit_ == 0 && walk_.loses_ties(summary)) return;
    }

    alignas(64) Keys keys;
    for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(Tag<T>()))
      hn::Store(measure_(node, first), Tag<T>(), &keys[first]);

    // A child that contains the start is always entered, so all such are fetched at once.
    if (!node.is_leaf())
      for (Lanes lanes = node.occupied() & within(keys, 0); lanes != 0; lanes &= lanes - 1)
        prefetch_node(tree_.nodes[node.child[lowest_bit(lanes)]]);

    for (Lanes lanes = node.occupied() & within(keys, bound_); lanes != 0; lanes &= within(keys, bound_)) {
      const std::size_t lane = best_of(lanes, keys);
      lanes &= ~(Lanes{1} << lane);
      take(node, lane);
    }
  }

  /// Where all the shapes are the same, the lowest items are the best.
  HWY_NOINLINE void enter_by_item(std::uint32_t index) {
    const Node& node = tree_.nodes[index];
    if (walk_.loses_ties(tree_.summaries[index])) return;
    std::array<std::pair<std::uint32_t, std::size_t>, node_width> lowest_first;
    for (std::size_t lane = 0; lane < node.size; ++lane) {
      const std::uint32_t child = node.child[lane];
      lowest_first[lane] = {node.is_leaf() ? child : tree_.summaries[child].min_item, lane};
    }
    std::ranges::sort(std::span(lowest_first).first(node.size));
    for (std::size_t i = 0; i < node.size && limit_ >= 0; ++i) take(node, lowest_first[i].second);
  }

  HWY_INLINE void take(const Node& node, std::size_t lane) {
    if (node.is_leaf()) {
      set_limit(walk_.visit(node.child[lane], node.box(lane)));
    } else {
      enter(node.child[lane]);
    }
  }

  [[nodiscard]] static HWY_INLINE Lanes within(const Keys& keys, T bound) {
    const Tag<T> tag;
    Lanes lanes = 0;
    for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(tag))
      lanes |= mask_bits(tag, hn::Le(hn::Load(tag, &keys[first]), hn::Set(tag, bound))) << first;
    return lanes;
  }

  /// Keys are not negative, so they compare as integers, and the lane can ride in the bits that matter least.
  /// The shift drops the sign of a zero, on which instruction sets differ.
  static HWY_INLINE std::size_t best_of(Lanes lanes, const Keys& keys) {
    using Bits = hwy::MakeUnsigned<T>;
    Bits best = ~Bits{0};
    for (; lanes != 0; lanes &= lanes - 1) {
      const std::size_t lane = lowest_bit(lanes);
      best = std::min(
          best, (std::bit_cast<Bits>(keys[lane]) << 1 & ~Bits{node_width - 1}) | static_cast<Bits>(lane));
    }
    return static_cast<std::size_t>(best % node_width);
  }

  const TreeView<D, T> tree_;
  const Measure measure_;
  const BestFirst<D, T>& walk_;
  const bool breaks_ties_;
  T limit_, bound_;
};

template <std::size_t D, class T>
bool walk_box(const TreeView<D, T>& tree, const Box<D, T>& box, CategoryMask mask,
              FunctionRef<bool(const WideNode<D, T>&, Lanes)> visit) {
  return BoxWalk<D, T>{tree, box, mask, visit}.enter(tree.root);
}

template <std::size_t D, class T>
bool walk_along(const TreeView<D, T>& tree, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& walk) {
  return BestFirstWalk(tree, TimeOfEntry<D, T>(box, delta), walk).run();
}

template <std::size_t D, class T>
bool walk_outward(const TreeView<D, T>& tree, const std::array<T, D>& point, const BestFirst<D, T>& walk) {
  return BestFirstWalk(tree, SquaredDistance<D, T>{point}, walk).run();
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
bool walk_box(const TreeView<D, T>& tree, const Box<D, T>& box, CategoryMask mask,
              FunctionRef<bool(const WideNode<D, T>&, Lanes)> visit) {
  return !tree.nodes || ABUT_DISPATCH(walk_box, <D, T>)(tree, box, mask, visit);
}

template <std::size_t D, class T>
bool walk_along(const TreeView<D, T>& tree, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& walk) {
  return !tree.nodes || ABUT_DISPATCH(walk_along, <D, T>)(tree, box, delta, walk);
}

template <std::size_t D, class T>
bool walk_outward(const TreeView<D, T>& tree, const std::array<T, D>& point, const BestFirst<D, T>& walk) {
  return !tree.nodes || ABUT_DISPATCH(walk_outward, <D, T>)(tree, point, walk);
}

#define ABUT_INSTANTIATE(D, T)                                                               \
  template bool walk_box(const TreeView<D, T>&, const Box<D, T>&, CategoryMask,              \
                         FunctionRef<bool(const WideNode<D, T>&, Lanes)>);                   \
  template bool walk_along(const TreeView<D, T>&, const Box<D, T>&, const std::array<T, D>&, \
                           const BestFirst<D, T>&);                                          \
  template bool walk_outward(const TreeView<D, T>&, const std::array<T, D>&, const BestFirst<D, T>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
#endif
