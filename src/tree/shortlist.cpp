// In scalar terms:
//
//   for each leaf within the bound, roughly the nearest first:
//     for each lane: keep the lesser of that lane's best item and this leaf's
//     lower the bound to just beyond the best of all lanes
//   list the lanes whose best is within the bound
#include "tree/shortlist.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#define HWY_TARGET_INCLUDE "tree/shortlist.cpp"
#include "simd/kernel.hpp"
#include "tree/measures-inl.hpp"

ABUT_KERNELS_BEGIN

/// To test every leaf on a short ray's way is quicker than to choose among them, unless they prove to be more
/// than this.
constexpr std::size_t max_tests_in_no_order = 64;
/// A longer ray most likely hits something early on. So its opening stretch, of this share of a short ray's
/// length, is tried in the same way.
template <class T>
constexpr T opening_share = 0.5;

/// An item's key is the leading bits of its rough value. If that is as good as 0, where the lowest item wins,
/// it is the item with the sign bit set. So the least key is the best.
template <std::size_t D, class T, class Measure>
class ShortlistQuery : public BoundedWalk<D, T, Measure> {
  using Base = BoundedWalk<D, T, Measure>;
  using Base::scope_, Base::bound_;

public:
  HWY_INLINE ShortlistQuery(Scope<D, T>& scope, const TreeView<D, T>& tree, T max_value,
                            const auto&... of_measure)
      : Base(scope, max_value, of_measure...), tree_(tree) {
    forget_best();
  }

  /// It first tries the leaves up to the value `opening`, in no order.
  HWY_INLINE Shortlist<T> run(T opening) {
    if (!is_decided_within(opening)) walk(tree_, *tree_.root, *this);
    const std::int32_t last_key = least_key_ < 0 ? least_key_ : leading_bits(bound_);
    const auto listed = [&](const Ints* keys) HWY_ATTR {
      return all_lanes ^ lanes_where<std::int32_t>([&](std::size_t first) HWY_ATTR {
               return hn::Gt(keys[first / int_lanes], splat(last_key));
             });
    };
    Shortlist<T> list;
    for (std::size_t i = 0; i < key_vectors; ++i) store(best_.leaves[i], &list.leaves[i * int_lanes]);
    list.lanes = listed(best_.keys);
    const T last_value = with_leading_bits<T>(std::clamp(least_key_ + slack_keys, tiny_key, no_key - 1));
    list.floor =
        least_key_ < 0 ? Rank<T>{0, lowest_at_zero()} : Rank<T>{Measure::exact_of(last_value), no_item};
    const bool is_tiny = (least_key_ >= 0) & (least_key_ < tiny_key);
    if (HWY_UNLIKELY(bound_ < 0 || is_tiny || listed(best_.runners_up) != 0)) {
      list.lanes = 0;
      list.floor.value = -1;
    }
    return list;
  }

  HWY_INLINE NearestFirst<T> children(const Node<D, T>& node) { return {this->measure(node), bound_}; }

  [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) {
    if (!scope_.may_see_below(branch, lane)) return false;
    // A heap has more ties than a list can hold.
    if (const Link link = branch.link(lane); HWY_UNLIKELY(link.is_heap() && !link.is_leaf())) {
      bound_ = -1;
      return false;
    }
    return least_key_ >= 0 || branch.lowest_items[lane] < lowest_at_zero();
  }

  HWY_INLINE void test(const Node<D, T>& leaf) {
    const Measured<T> measured = this->measure(leaf);
    if (measured.within == 0) return;
    Best best = best_;
    note(leaf, static_cast<std::size_t>(&leaf - tree_.leaves.data()), measured, best);
    keep(best);
    if (const Lanes near = measured.values.at_most(bound_); HWY_LIKELY(near != 0))
      scope_.prefetch_name(leaf.child[lowest_bit(near)]);
  }

private:
  static constexpr std::int32_t sign_bit = std::numeric_limits<std::int32_t>::min();
  static constexpr std::int32_t no_key = leading_bits(std::numeric_limits<T>::infinity());
  /// Keys up to this one are as good as 0.
  static constexpr std::int32_t zero_key = leading_bits(std::numeric_limits<T>::min());
  /// From this key up, `slack_keys` steps are more than the slack of a value.
  static constexpr std::int32_t tiny_key =
      leading_bits(std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon());
  static constexpr std::int32_t slack_keys = leading_bits(unbent<T>) - leading_bits(T{1}) + 1;

  /// For each lane: the least key so far, the next least, and the leaf of the first.
  struct Best {
    Ints keys[key_vectors], runners_up[key_vectors], leaves[key_vectors];
  };

  /// Walks the branches alone, and lists the leaves.
  struct LeafLister {
    ShortlistQuery& query;
    std::size_t count = 0;
    std::array<std::int32_t, max_tests_in_no_order + node_width> links;

    explicit LeafLister(ShortlistQuery& owner) : query(owner) {}

    HWY_INLINE InLaneOrder children(const Branch<D, T>& branch) {
      const Lanes within = query.measure(branch).within, to_leaves = lanes_to_leaves(branch);
      count += write_children(branch, within & to_leaves, &links[count]);
      return InLaneOrder(within & ~to_leaves);
    }
    [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) const {
      return count <= max_tests_in_no_order && query.scope_.may_see_below(branch, lane);
    }
    static void test(const Node<D, T>& /*leaf*/) {}  // it enters none
  };

  HWY_INLINE void forget_best() {
    least_key_ = no_key;
    for (std::size_t i = 0; i < key_vectors; ++i) {
      best_.keys[i] = best_.runners_up[i] = splat(no_key);
      best_.leaves[i] = splat(0);
    }
  }

  /// Unless nothing beyond the opening could be better than what is within, it leaves the query as it was.
  HWY_INLINE bool is_decided_within(T opening) {
    if (!(opening > 0)) return false;
    const T whole = bound_;
    bound_ = std::min(whole, opening);
    if (test_in_no_order() && bound_ < opening) return true;
    forget_best();
    bound_ = whole;
    return false;
  }

  /// With the leaves listed first, no test waits for another. Returns false, and tests none, if they are too
  /// many.
  HWY_INLINE bool test_in_no_order() {
    LeafLister lister(*this);
    walk_children(tree_, *tree_.root, lister.children(*tree_.root), lister);
    if (lister.count > max_tests_in_no_order) return false;
    Best best = best_;
    for (const std::int32_t bits : std::span(lister.links).first(lister.count)) {
      const std::size_t index = Link{static_cast<std::uint32_t>(bits)}.index();
      const Node<D, T>& leaf = tree_.leaves.data()[index];
      const Measured<T> measured = this->measure(leaf);
      note(leaf, index, measured, best);
      // Where nothing is hit, the first item stands in, which costs less than a branch.
      scope_.prefetch_name(leaf.child[lowest_bit(measured.within | lane_bit(node_width)) % node_width]);
    }
    keep(best);
    return true;
  }

  HWY_INLINE void note(const Node<D, T>& leaf, std::size_t index, const Measured<T>& measured,
                       Best& best) const {
    Ints keys[key_vectors];
    measured.values.take_leading_bits(keys);
    for (std::size_t i = 0; i < key_vectors; ++i) {
      const auto is_positive = hn::Gt(keys[i], splat(zero_key));
      keys[i] =
          hn::IfThenElse(is_positive, keys[i], hn::Or(children_of(leaf, i * int_lanes), splat(sign_bit)));
    }
    if (scope_.hides_some()) {
      const Lanes seen = lanes_seen(scope_, leaf, measured.within);
      for (std::size_t i = 0; i < key_vectors; ++i)
        keys[i] = hn::IfThenElse(lanes_of_bits(seen >> i * int_lanes), keys[i], splat(no_key));
    }
    for (std::size_t i = 0; i < key_vectors; ++i) {
      best.runners_up[i] = hn::Min(best.runners_up[i], hn::Max(best.keys[i], keys[i]));
      best.leaves[i] = hn::IfThenElse(hn::Lt(keys[i], best.keys[i]), splat(static_cast<std::int32_t>(index)),
                                      best.leaves[i]);
      best.keys[i] = hn::Min(best.keys[i], keys[i]);
    }
  }

  HWY_INLINE void keep(const Best& best) {
    best_ = best;
    least_key_ = hn::GetLane(least_of(best.keys));
    // The walk waits for the bound, and whole numbers are the quickest way to it.
    bound_ =
        with_leading_bits<T>(std::min(leading_bits(bound_), std::max(least_key_, zero_key) + 2 * slack_keys));
  }

  [[nodiscard]] HWY_INLINE Item lowest_at_zero() const {
    return least_key_ < 0 ? static_cast<Item>(least_key_ ^ sign_bit) : no_item;
  }

  Best best_;
  const TreeView<D, T>& tree_;
  std::int32_t least_key_;
};

/// Any hit will do, so the order does not matter.
template <std::size_t D, class T>
class AnyHitQuery : public BoundedWalk<D, T, TimeOfEntry<D, T>> {
  using Base = BoundedWalk<D, T, TimeOfEntry<D, T>>;
  using Base::scope_;

public:
  HWY_INLINE AnyHitQuery(Scope<D, T>& scope, const Box<D, T>& box, const std::array<T, D>& delta)
      : Base(scope, 1, box, delta), box_(box), delta_(delta) {}

  HWY_INLINE bool run() {
    scope_.for_each_tree([&](const TreeView<D, T>& tree) HWY_ATTR {
      walk(tree, *tree.root, *this);
      return !has_hit_;
    });
    return has_hit_;
  }

  /// The children that are left, for as long as nothing is hit.
  struct UntilHit {
    InLaneOrder rest;
    const bool& has_hit;

    HWY_INLINE bool next(std::size_t& lane) { return !has_hit && rest.next(lane); }
  };

  HWY_INLINE UntilHit children(const Node<D, T>& node) {
    return {InLaneOrder(this->measure(node).within), has_hit_};
  }

  /// The items of a heap are all hit, or all missed.
  [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) const {
    if (!scope_.may_see_below(branch, lane)) return false;
    return HWY_LIKELY(!branch.link(lane).is_heap()) || hits_any(branch, lane_bit(lane));
  }

  HWY_INLINE void test(const Node<D, T>& leaf) {
    const Measured<T> measured = this->measure(leaf);
    if (const Lanes seen = lanes_seen(scope_, leaf, measured.within); seen != 0)
      has_hit_ = (seen & measured.certain) != 0 || hits_any(leaf, seen);
  }

private:
  /// By the exact test.
  [[nodiscard]] HWY_NOINLINE bool hits_any(const Node<D, T>& node, Lanes lanes) const {
    while (lanes != 0 && !cast(box_, delta_, node.box(lowest_bit(lanes)), scope_.touching))
      lanes &= lanes - 1;
    return lanes != 0;
  }

  const Box<D, T>& box_;
  const std::array<T, D>& delta_;
  bool has_hit_ = false;
};

template <std::size_t D, class T>
Shortlist<T> shortlist_along(Scope<D, T>& scope, const TreeView<D, T>& tree, const Box<D, T>& box,
                             const std::array<T, D>& delta, T max_t) {
  T length = 0;
  for (std::size_t d = 0; d < D; ++d) length += std::abs(delta[d]) * max_t + (box.max[d] - box.min[d]);
  const T opening = length < tree.short_ray ? std::numeric_limits<T>::infinity()
                                            : opening_share<T> * tree.short_ray / length * max_t;
  return ShortlistQuery<D, T, TimeOfEntry<D, T>>(scope, tree, max_t, box, delta).run(opening);
}

template <std::size_t D, class T>
Shortlist<T> shortlist_outward(Scope<D, T>& scope, const TreeView<D, T>& tree, const std::array<T, D>& point,
                               T max_distance) {
  return ShortlistQuery<D, T, SquaredDistance<D, T>>(scope, tree, max_distance, point).run(0);
}

template <std::size_t D, class T>
bool hits_any_box(Scope<D, T>& scope, const Box<D, T>& box, const std::array<T, D>& delta) {
  return AnyHitQuery<D, T>(scope, box, delta).run();
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
Shortlist<T> shortlist_along(Scope<D, T>& scope, const TreeView<D, T>& tree, const Box<D, T>& box,
                             const std::array<T, D>& delta, T max_t) {
  return ABUT_DISPATCH(shortlist_along, <D, T>)(scope, tree, box, delta, max_t);
}
ABUT_INSTANTIATE_FUNCTION(shortlist_along);

template <std::size_t D, class T>
Shortlist<T> shortlist_outward(Scope<D, T>& scope, const TreeView<D, T>& tree, const std::array<T, D>& point,
                               T max_distance) {
  return ABUT_DISPATCH(shortlist_outward, <D, T>)(scope, tree, point, max_distance);
}
ABUT_INSTANTIATE_FUNCTION(shortlist_outward);

template <std::size_t D, class T>
bool hits_any_box(Scope<D, T>& scope, const Box<D, T>& box, const std::array<T, D>& delta) {
  return ABUT_DISPATCH(hits_any_box, <D, T>)(scope, box, delta);
}
ABUT_INSTANTIATE_FUNCTION(hits_any_box);

}  // namespace abut::detail
#endif
