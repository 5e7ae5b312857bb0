#include "world/forest_walks.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "geometry/filters.hpp"
#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "world/forest_walks.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

constexpr std::size_t width = WideNode<2, float>::width;
/// Enough for a descent of a WideTree, which is at most 16 high.
constexpr std::size_t deepest_stack = 17 * width;

/// Measures are bent by this share in the walk's favour, which is far more than their rounding errors.
template <class T>
constexpr T slack = std::numeric_limits<T>::epsilon() * 64;

HWY_INLINE std::size_t lowest(Lanes lanes) { return static_cast<std::size_t>(std::countr_zero(lanes)); }

template <std::size_t D, class T>
HWY_INLINE Lanes lanes_meeting(const WideNode<D, T>& node, const Box<D, T>& box) {
  const Tag<T> tag;
  Lanes lanes = 0;
  for (std::size_t first = 0; first < width; first += hn::Lanes(tag)) {
    auto meets = hn::FirstN(tag, width);
    for (std::size_t d = 0; d < D; ++d) {
      meets = hn::And(meets, hn::Le(hn::Load(tag, &node.min[d][first]), hn::Set(tag, box.max[d])));
      meets = hn::And(meets, hn::Ge(hn::Load(tag, &node.max[d][first]), hn::Set(tag, box.min[d])));
    }
    lanes |= mask_bits(tag, meets) << first;
  }
  return lanes & node.occupied;
}

template <std::size_t D, class T>
HWY_INLINE bool has_category(const ForestView<D, T>& forest, std::uint32_t node, CategoryMask mask) {
  return !mask || (forest.summaries[node].category & *mask) != 0;
}

/// Starts fetching all that a walk reads of a node.
template <std::size_t D, class T>
HWY_INLINE void prefetch(const WideNode<D, T>& node) {
  constexpr std::size_t line = 64;
  for (std::size_t offset = 0; offset <= sizeof node.min + sizeof node.max + sizeof node.child;
       offset += line)
    hwy::Prefetch(reinterpret_cast<const char*>(&node) + offset);
}

template <std::size_t D, class T>
void walk_box(const ForestView<D, T>& forest, const Box<D, T>& box, CategoryMask mask,
              FunctionRef<void(const WideNode<D, T>&, Lanes)> visit) {
  std::array<std::uint32_t, deepest_stack> stack;
  for (const std::uint32_t root : forest.roots) {
    stack[0] = root;
    for (std::size_t size = 1; size > 0;) {
      if (!has_category(forest, stack[--size], mask)) continue;
      const WideNode<D, T>& node = forest.nodes[stack[size]];
      Lanes lanes = lanes_meeting(node, box);
      if (node.is_leaf()) {
        if (lanes != 0) visit(node, lanes);
        continue;
      }
      for (; lanes != 0; lanes &= lanes - 1) {
        stack[size] = node.child[lowest(lanes)];
        prefetch(forest.nodes[stack[size++]]);
      }
    }
  }
}

/// A lone probe spends most of its time waiting for memory. Here each visit waits its turn in a short queue
/// while its node is fetched, and new probes set out whenever the queue has room.
template <std::size_t D, class T>
class ProbeWalk {
public:
  using Visitor = FunctionRef<void(std::uint32_t, std::uint32_t)>;

  ProbeWalk(const ForestView<D, T>& forest, std::span<const Probe<D, T>> probes, Visitor visit)
      : forest_(forest), probes_(probes), visit_(visit) {}

  bool run(std::ptrdiff_t& budget) {
    for (fill_queue(); head_ != tail_ && budget >= 0; fill_queue())
      budget -= enter(queue_[head_++ % queue_length]);
    return budget >= 0;
  }

private:
  static constexpr std::size_t queue_length = 8;

  struct Visit {
    std::uint32_t probe, node;
  };

  HWY_INLINE void fill_queue() {
    // Over a tall stack, the queue drains to one. That is a plain descent, for which there is always room.
    while (tail_ - head_ < (size_ < deepest_stack ? queue_length : 1)) {
      if (size_ == 0) {
        if (next_probe_ == probes_.size()) return;
        for (const std::uint32_t root : forest_.roots) stack_[size_++] = {next_probe_, root};
        ++next_probe_;
      }
      queue_[tail_++ % queue_length] = stack_[--size_];
      prefetch(forest_.nodes[stack_[size_].node]);
    }
  }

  /// Returns its cost.
  HWY_INLINE int enter(Visit visit) {
    const Probe<D, T>& probe = probes_[visit.probe];
    if (probe.filter && !may_pair(*probe.filter, forest_.summaries[visit.node])) return 1;
    const WideNode<D, T>& node = forest_.nodes[visit.node];
    const Lanes before = lanes_meeting(node, probe.before), now = lanes_meeting(node, probe.now);
    if (!node.is_leaf()) {
      for (Lanes lanes = before | now; lanes != 0; lanes &= lanes - 1)
        stack_[size_++] = {visit.probe, node.child[lowest(lanes)]};
      return 1;
    }
    const Lanes items = probe.skip_if_both ? before ^ now : before | now;
    for (Lanes lanes = items; lanes != 0; lanes &= lanes - 1) visit_(probe.item, node.child[lowest(lanes)]);
    return 1 + std::popcount(items);
  }

  const ForestView<D, T> forest_;
  const std::span<const Probe<D, T>> probes_;
  const Visitor visit_;
  std::uint32_t next_probe_ = 0;
  std::size_t size_ = 0, head_ = 0, tail_ = 0;
  std::array<Visit, queue_length> queue_;
  std::array<Visit, 2 * deepest_stack + queue_length * width> stack_;
};

template <std::size_t D, class T>
bool walk_probes(const ForestView<D, T>& forest, std::span<const Probe<D, T>> probes, std::ptrdiff_t& budget,
                 FunctionRef<void(std::uint32_t, std::uint32_t)> visit) {
  return forest.roots.empty() || ProbeWalk<D, T>(forest, probes, visit).run(budget);
}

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
    return hn::IfThenElse(hn::Le(enter, exit), enter, hn::Set(tag, node.infinity));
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
  BestFirstWalk(const ForestView<D, T>& forest, const Measure& measure, const BestFirst<D, T>& walk)
      : forest_(forest), measure_(measure), walk_(walk), bound_(Measure::bound(walk.limit)) {}

  void run() {
    for (const std::uint32_t root : forest_.roots) enter(root);
  }

private:
  using Keys = std::array<T, width>;

  /// The recursion is as deep as the tree is high.
  void enter(std::uint32_t index) {
    if (!has_category(forest_, index, walk_.mask)) return;
    const WideNode<D, T>& node = forest_.nodes[index];
    alignas(64) Keys keys;
    for (std::size_t first = 0; first < width; first += hn::Lanes(Tag<T>()))
      hn::Store(measure_(node, first), Tag<T>(), &keys[first]);

    // A child that holds the start is always entered, so all such are fetched at once.
    if (!node.is_leaf())
      for (Lanes lanes = node.occupied & within(keys, 0); lanes != 0; lanes &= lanes - 1)
        prefetch(forest_.nodes[node.child[lowest(lanes)]]);

    for (Lanes lanes = node.occupied & within(keys, bound_); lanes != 0; lanes &= within(keys, bound_)) {
      const std::size_t lane = best_of(lanes, keys);
      lanes &= ~(Lanes{1} << lane);
      if (node.is_leaf()) {
        bound_ = Measure::bound(walk_.visit(node.child[lane], node.box(lane)));
      } else {
        enter(node.child[lane]);
      }
    }
  }

  [[nodiscard]] static HWY_INLINE Lanes within(const Keys& keys, T bound) {
    const Tag<T> tag;
    Lanes lanes = 0;
    for (std::size_t first = 0; first < width; first += hn::Lanes(tag))
      lanes |= mask_bits(tag, hn::Le(hn::Load(tag, &keys[first]), hn::Set(tag, bound))) << first;
    return lanes;
  }

  /// Keys are not negative, so they compare as integers, and the lane can ride in the bits that matter least.
  static HWY_INLINE std::size_t best_of(Lanes lanes, const Keys& keys) {
    using Bits = hwy::MakeUnsigned<T>;
    Bits best = ~Bits{0};
    for (; lanes != 0; lanes &= lanes - 1)
      best = std::min(best, (std::bit_cast<Bits>(keys[lowest(lanes)]) & ~Bits{width - 1}) |
                                static_cast<Bits>(lowest(lanes)));
    return static_cast<std::size_t>(best % width);
  }

  const ForestView<D, T>& forest_;
  const Measure measure_;
  const BestFirst<D, T>& walk_;
  T bound_;
};

template <std::size_t D, class T>
void walk_along(const ForestView<D, T>& forest, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& walk) {
  BestFirstWalk(forest, TimeOfEntry<D, T>(box, delta), walk).run();
}

template <std::size_t D, class T>
void walk_outward(const ForestView<D, T>& forest, const std::array<T, D>& point,
                  const BestFirst<D, T>& walk) {
  BestFirstWalk(forest, SquaredDistance<D, T>{point}, walk).run();
}

ABUT_KERNEL_TABLE(walk_box)
ABUT_KERNEL_TABLE(walk_probes)
ABUT_KERNEL_TABLE(walk_along)
ABUT_KERNEL_TABLE(walk_outward)

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(walk_box_table);
HWY_EXPORT(walk_probes_table);
HWY_EXPORT(walk_along_table);
HWY_EXPORT(walk_outward_table);

template <std::size_t D, class T>
void walk_box(const ForestView<D, T>& forest, const Box<D, T>& box, CategoryMask mask,
              FunctionRef<void(const WideNode<D, T>&, Lanes)> visit) {
  ABUT_DISPATCH(walk_box, D, T)(forest, box, mask, visit);
}

template <std::size_t D, class T>
bool walk_probes(const ForestView<D, T>& forest, std::span<const Probe<D, T>> probes, std::ptrdiff_t& budget,
                 FunctionRef<void(std::uint32_t, std::uint32_t)> visit) {
  return ABUT_DISPATCH(walk_probes, D, T)(forest, probes, budget, visit);
}

template <std::size_t D, class T>
void walk_along(const ForestView<D, T>& forest, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& walk) {
  ABUT_DISPATCH(walk_along, D, T)(forest, box, delta, walk);
}

template <std::size_t D, class T>
void walk_outward(const ForestView<D, T>& forest, const std::array<T, D>& point,
                  const BestFirst<D, T>& walk) {
  ABUT_DISPATCH(walk_outward, D, T)(forest, point, walk);
}

#define ABUT_INSTANTIATE(D, T)                                                                      \
  template void walk_box(const ForestView<D, T>&, const Box<D, T>&, CategoryMask,                   \
                         FunctionRef<void(const WideNode<D, T>&, Lanes)>);                          \
  template bool walk_probes(const ForestView<D, T>&, std::span<const Probe<D, T>>, std::ptrdiff_t&, \
                            FunctionRef<void(std::uint32_t, std::uint32_t)>);                       \
  template void walk_along(const ForestView<D, T>&, const Box<D, T>&, const std::array<T, D>&,      \
                           const BestFirst<D, T>&);                                                 \
  template void walk_outward(const ForestView<D, T>&, const std::array<T, D>&, const BestFirst<D, T>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
