// In scalar terms:
//
//   enter(node): for each child whose box reaches the region:
//                  if the box lies inside the region, output all the items below it
//                  else enter it if it is a node, and test its shape if it is an item
//
// A region is a class with these members:
//
//   reached(node)   the lanes whose boxes may overlap it, and no empty ones
//   covered(node)   lanes whose boxes lie so far inside it that any shape within them overlaps it
//   certain(leaf)   lanes whose boxes overlap it for sure
//   overlaps(shape) the exact rule
#include "tree/overlap.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "geometry/casts.hpp"
#include "geometry/predicates.hpp"

#define HWY_TARGET_INCLUDE "tree/overlap.cpp"
#include "simd/kernel.hpp"
#include "tree/walk-inl.hpp"

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
class BoxRegion {
public:
  HWY_INLINE BoxRegion(const Box<D, T>& box, const Scope<D, T>& scope)
      : box_(box), rule_{scope.touching}, covers_(scope.touching || !scope.shapes.spheres) {
    // The caller has most likely just written the box a number at a time, and to read it whole would stall.
    const Tag<T> tag;
    constexpr T infinity = std::numeric_limits<T>::infinity(), largest = std::numeric_limits<T>::max();
    for (std::size_t d = 0; d < D; ++d) {
      // To be below a number is to be at or below the number before it. No finite box meets the empty one.
      min_[d] = hn::Max(hn::Set(tag, scope.touching ? box.min[d] : std::nextafter(box.min[d], infinity)),
                        hn::Set(tag, -largest));
      max_[d] = hn::Min(hn::Set(tag, scope.touching ? box.max[d] : std::nextafter(box.max[d], -infinity)),
                        hn::Set(tag, largest));
    }
  }

  [[nodiscard]] HWY_INLINE Lanes reached(const Node<D, T>& node) const {
    return between(node.max(0), node.min(0));
  }
  [[nodiscard]] HWY_INLINE Lanes certain(const Node<D, T>& /*leaf*/) const { return all_lanes; }
  [[nodiscard]] HWY_INLINE Lanes covered(const Node<D, T>& node) const {
    return covers_ ? between(node.min(0), node.max(0)) : 0;
  }
  [[nodiscard]] bool overlaps(const auto& shape) const { return rule_(box_, shape); }

private:
  /// The lanes in which, on every axis, the first faces are not below the region and the second not above it.
  [[nodiscard]] HWY_INLINE Lanes between(const T* not_below, const T* not_above) const {
    const Tag<T> tag;
    return lanes_where<T>([&](std::size_t first) HWY_ATTR {
      const auto on_axis = [&](std::size_t d) HWY_ATTR {
        return hn::And(hn::Ge(hn::Load(tag, not_below + d * node_width + first), min_[d]),
                       hn::Le(hn::Load(tag, not_above + d * node_width + first), max_[d]));
      };
      auto all = on_axis(0);
      for (std::size_t d = 1; d < D; ++d) all = hn::And(all, on_axis(d));
      return all;
    });
  }

  hn::Vec<Tag<T>> min_[D], max_[D];  // what overlaps the box, by the rule, meets these
  Box<D, T> box_;
  OverlapRule rule_;
  bool covers_;  // without touching, a sphere of no radius overlaps no box, however deep inside it is
};

template <std::size_t D, class T>
class SphereRegion {
public:
  SphereRegion(const Sphere<D, T>& sphere, const Scope<D, T>& scope)
      : sphere_(sphere),
        rule_{scope.touching},
        outer_(bound_for(sphere.radius * sphere.radius)),
        inner_(std::min(sphere.radius * sphere.radius, std::numeric_limits<T>::max()) *
               (1 - walk_slack<T>)-std::numeric_limits<T>::min()) {}

  [[nodiscard]] HWY_INLINE Lanes reached(const Node<D, T>& node) const { return within(node, outer_); }
  [[nodiscard]] HWY_INLINE Lanes certain(const Node<D, T>& leaf) const { return within(leaf, inner_); }
  [[nodiscard]] HWY_INLINE Lanes covered(const Node<D, T>& node) const {
    const Tag<T> tag;
    return lanes_where<T>([&](std::size_t first) HWY_ATTR {
      auto furthest = hn::Zero(tag);
      for (std::size_t d = 0; d < D; ++d) {
        const auto x = hn::Set(tag, sphere_.center[d]);
        const auto gap = hn::Max(hn::Sub(x, hn::Load(tag, node.min(d) + first)),
                                 hn::Sub(hn::Load(tag, node.max(d) + first), x));
        furthest = hn::Add(furthest, hn::Mul(gap, gap));
      }
      return hn::Le(furthest, hn::Set(tag, inner_));
    });
  }
  [[nodiscard]] bool overlaps(const auto& shape) const { return rule_(sphere_, shape); }

private:
  [[nodiscard]] HWY_INLINE Lanes within(const Node<D, T>& node, T squared) const {
    return lanes_where<T>([&](std::size_t first) HWY_ATTR {
      return hn::Le(squared_distances(node, first, sphere_.center), hn::Set(Tag<T>(), squared));
    });
  }

  Sphere<D, T> sphere_;
  OverlapRule rule_;
  T outer_, inner_;  // a little more and a little less than the square of the radius
};

/// A box is outside a plane if its innermost corner is. That is worked out in double, the same way for a node
/// as for an item, and rounding keeps the order of numbers. So it needs no slack.
template <std::size_t D, class T>
class PlanesRegion {
public:
  PlanesRegion(Planes<D, T> planes, const Scope<D, T>& /*scope*/) : planes_(planes) {}

  [[nodiscard]] HWY_INLINE Lanes reached(const Node<D, T>& node) const {
    Lanes lanes = lanes_occupied(node);
    for (const Plane<D, T>& plane : planes_)
      lanes &=
          ~by_corner(node, plane, true, [](auto dot, auto offset) HWY_ATTR { return hn::Gt(dot, offset); });
    return lanes;
  }
  [[nodiscard]] HWY_INLINE Lanes certain(const Node<D, T>& /*leaf*/) const { return all_lanes; }
  [[nodiscard]] HWY_INLINE Lanes covered(const Node<D, T>& node) const {
    Lanes lanes = all_lanes;
    for (const Plane<D, T>& plane : planes_)
      lanes &=
          by_corner(node, plane, false, [](auto dot, auto offset) HWY_ATTR { return hn::Le(dot, offset); });
    return lanes;
  }

  [[nodiscard]] bool overlaps(const Box<D, T>& box) const {
    return std::ranges::none_of(
        planes_, [&](const Plane<D, T>& plane) { return innermost(box, plane) > plane.offset; });
  }
  /// The test of its box only makes sure that rounding cannot set this at odds with `reached`.
  [[nodiscard]] bool overlaps(const Sphere<D, T>& sphere) const {
    const auto is_outside = [&](const Plane<D, T>& plane) {
      std::array<double, D> normal;
      std::ranges::copy(plane.normal, normal.begin());
      return innermost({sphere.center, sphere.center}, plane) - sphere.radius * length(normal) > plane.offset;
    };
    return std::ranges::none_of(planes_, is_outside) && overlaps(enclosure(sphere));
  }

private:
  /// An axis that the plane lies along is left out, since the box may be infinite on it.
  static double innermost(const Box<D, T>& box, const Plane<D, T>& plane) {
    double dot = 0;
    for (std::size_t d = 0; d < D; ++d)
      if (plane.normal[d] != 0)
        dot += double{plane.normal[d]} * (plane.normal[d] > 0 ? box.min[d] : box.max[d]);
    return dot;
  }

  /// The lanes for whose innermost or outermost corner `test(dot(normal, corner), offset)` holds.
  static HWY_INLINE Lanes by_corner(const Node<D, T>& node, const Plane<D, T>& plane, bool inner, auto test) {
    const Tag<double> tag;
    constexpr std::size_t width = hn::MaxLanes(tag);
    hn::Vec<Tag<double>> dots[node_width / width];
    for (auto& dot : dots) dot = hn::Zero(tag);
    for (std::size_t d = 0; d < D; ++d) {
      if (plane.normal[d] == 0) continue;
      const T* const faces = (plane.normal[d] > 0) == inner ? node.min(d) : node.max(d);
      for (std::size_t i = 0; i < node_width / width; ++i)
        dots[i] = hn::Add(dots[i], hn::Mul(hn::Set(tag, plane.normal[d]), as_doubles(faces + i * width)));
    }
    return lanes_where<double>(
        [&](std::size_t first) HWY_ATTR { return test(dots[first / width], hn::Set(tag, plane.offset)); });
  }

  static HWY_INLINE hn::Vec<Tag<double>> as_doubles(const T* numbers) {
    if constexpr (sizeof(T) == sizeof(double)) {
      return hn::Load(Tag<double>(), numbers);
    } else {
      return hn::PromoteTo(Tag<double>(), hn::LoadU(hn::Rebind<T, Tag<double>>(), numbers));
    }
  }

  Planes<D, T> planes_;
};

/// Gathers the items that a query finds, and passes them on some at a time. As a query of its own, it finds
/// every item that the scope sees.
template <std::size_t D, class T>
class Gatherer {
public:
  Gatherer(Scope<D, T>& scope, ItemSink sink) : scope_(scope), sink_(sink) {}

  HWY_INLINE InLaneOrder children(const Branch<D, T>& branch) {
    ++scope_.nodes_visited;
    return InLaneOrder(branch.used());
  }
  [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) const {
    return !stopped_ && scope_.may_see_below(branch, lane);
  }
  HWY_INLINE void test(const Node<D, T>& leaf) { add(leaf, all_lanes & ~lanes_holding(leaf, no_item)); }

  HWY_INLINE void add(const Node<D, T>& leaf, Lanes lanes) {
    ++scope_.nodes_visited;
    lanes = lanes_seen(scope_, leaf, lanes);
    std::size_t size = size_;
    size += write_children(leaf, lanes, reinterpret_cast<std::int32_t*>(&items_[size]));
    size_ = size;
    if (size >= batch_) flush();
  }

  HWY_NOINLINE void flush() {
    if (size_ > 0) stopped_ = !sink_({items_.data(), size_});
    size_ = 0;
    batch_ = full_batch;
  }

  [[nodiscard]] bool stopped() const { return stopped_; }

private:
  /// The first batch is short, for a caller who stops at the first item.
  static constexpr std::size_t first_batch = 24, full_batch = 256;

  Scope<D, T>& scope_;
  ItemSink sink_;
  bool stopped_ = false;
  std::size_t size_ = 0, batch_ = first_batch;
  std::array<Item, full_batch + 2 * node_width> items_;
};

template <std::size_t D, class T, class Region>
class OverlapQuery {
public:
  HWY_INLINE OverlapQuery(Scope<D, T>& scope, const auto& region, ItemSink sink)
      : scope_(scope), region_(region, scope), found_(scope, sink) {}

  HWY_INLINE void run() {
    scope_.for_each_tree([&](const TreeView<D, T>& tree) HWY_ATTR {
      tree_ = &tree;
      walk(tree, *tree.root, *this);
      return !found_.stopped();
    });
    found_.flush();
  }

  HWY_INLINE InLaneOrder children(const Branch<D, T>& branch) {
    ++scope_.nodes_visited;
    Lanes lanes = region_.reached(branch);
    if (hwy::PopCount(lanes) >= min_lanes_to_cover) lanes = take_covered(branch, lanes);
    return InLaneOrder(lanes);
  }
  [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) const {
    return found_.enters(branch, lane);
  }
  HWY_INLINE void test(const Node<D, T>& leaf) {
    Lanes lanes = region_.reached(leaf);
    const Lanes sure = scope_.shapes.are_their_boxes() ? region_.certain(leaf) : region_.covered(leaf);
    if ((lanes & ~sure) != 0) lanes &= ~failing(leaf, lanes & ~sure);
    found_.add(leaf, lanes);
  }

private:
  /// A region that reaches fewer of a branch's children seldom covers one.
  static constexpr std::size_t min_lanes_to_cover = 5;

  /// Gathers the children that the region covers, and returns the rest of `lanes`.
  HWY_NOINLINE Lanes take_covered(const Branch<D, T>& branch, Lanes lanes) {
    const Lanes covered = lanes & region_.covered(branch);
    walk_children(*tree_, branch, InLaneOrder(covered), found_);
    return lanes & ~covered;
  }

  [[nodiscard]] HWY_NOINLINE Lanes failing(const Node<D, T>& leaf, Lanes lanes) const {
    const auto overlaps = [&](const auto& shape) { return region_.overlaps(shape); };
    for_each_bit(lanes, [&](std::size_t lane) {
      lanes ^= Lanes{scope_.shapes.with_shape(leaf.child[lane], leaf.box(lane), overlaps)} << lane;
    });
    return lanes;
  }

  Scope<D, T>& scope_;
  const Region region_;
  const TreeView<D, T>* tree_ = nullptr;
  Gatherer<D, T> found_;
};

template <std::size_t D, class T, class Region>
void find_overlaps(Scope<D, T>& scope, const Region& region, ItemSink sink) {
  using Test = std::conditional_t<
      std::is_same_v<Region, Box<D, T>>, BoxRegion<D, T>,
      std::conditional_t<std::is_same_v<Region, Sphere<D, T>>, SphereRegion<D, T>, PlanesRegion<D, T>>>;
  OverlapQuery<D, T, Test>(scope, region, sink).run();
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T, class Region>
void find_overlaps(Scope<D, T>& scope, const Region& region, ItemSink sink) {
  ABUT_DISPATCH(find_overlaps, <D, T, Region>)(scope, region, sink);
}

#define ABUT_INSTANTIATE(D, T)                                              \
  template void find_overlaps(Scope<D, T>&, const Box<D, T>&, ItemSink);    \
  template void find_overlaps(Scope<D, T>&, const Sphere<D, T>&, ItemSink); \
  template void find_overlaps(Scope<D, T>&, const Planes<D, T>&, ItemSink);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
#endif
