// In scalar terms:
//
//   enter(node): for each child, the nearest first, for as long as it could hold something within the limit:
//                  enter it if it is a node, and measure it exactly if it is an item
//
// A measure is a class with these members:
//
//   operator()(node, first)  for a vector of the node's boxes, never more than the exact value of what is in them
//   bound_for(limit)         the greatest of those that can go with an exact value within the limit
#include "tree/best_first.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "geometry/casts.hpp"

#define HWY_TARGET_INCLUDE "tree/best_first.cpp"
#include "simd/kernel.hpp"
#include "tree/walk-inl.hpp"

ABUT_KERNELS_BEGIN

/// When a moving box meets each box: the slab test of Kay and Kajiya (1986). It is infinite for a miss.
template <std::size_t D, class T>
class TimeOfEntry {
public:
  HWY_INLINE TimeOfEntry(const Box<D, T>& box, const std::array<T, D>& delta) {
    constexpr T least = std::numeric_limits<T>::min(), largest = std::numeric_limits<T>::max();
    for (std::size_t d = 0; d < D; ++d) {
      std::array<T, 2> ends{box.max[d], box.min[d]};
      T inverse = 1 / delta[d];
      if (HWY_UNLIKELY(std::abs(delta[d]) < least)) {
        // An infinite inverse would make NaNs. With the box a little wider, the largest number does as well.
        inverse = largest * (1 - 2 * walk_slack<T>);
        ends[0] += std::abs(ends[0]) * walk_slack<T> + 2 * least;
        ends[1] -= std::abs(ends[1]) * walk_slack<T> + 2 * least;
      }
      const std::size_t backward = inverse < 0;
      axes_[d] = {.near_face = (backward * D + d) * node_width,
                  .far_face = ((1 - backward) * D + d) * node_width,
                  .front = std::clamp(ends[backward], -largest, largest),  // so that the empty box is a miss
                  .back = ends[1 - backward],
                  .early = inverse * (1 - walk_slack<T>),
                  .late = inverse * (1 + walk_slack<T>)};
    }
  }

  static T bound_for(T limit) { return NearestFirst<T>::bound_for(limit); }

  HWY_INLINE hn::Vec<Tag<T>> operator()(const Node<D, T>& node, std::size_t first) const {
    const Tag<T> tag;
    auto enter = hn::Zero(tag), exit = hn::Set(tag, T{1});
    for (const Axis& axis : axes_) {
      const auto to_near = hn::Sub(hn::Load(tag, &node.faces[axis.near_face + first]), hn::Set(tag, axis.front));
      const auto to_far = hn::Sub(hn::Load(tag, &node.faces[axis.far_face + first]), hn::Set(tag, axis.back));
      enter = hn::Max(enter, hn::Mul(to_near, hn::Set(tag, axis.early)));
      exit = hn::Min(exit, hn::Mul(to_far, hn::Set(tag, axis.late)));
    }
    return hn::IfThenElse(hn::Le(enter, exit), enter, hn::Set(tag, std::numeric_limits<T>::infinity()));
  }

private:
  struct Axis {
    std::size_t near_face, far_face;  // the rows of the faces that the box comes to first, and leaves last
    T front, back;                    // of the box
    T early, late;                    // the time to cover one unit, bent each way
  };
  std::array<Axis, D> axes_;
};

template <std::size_t D, class T>
struct SquaredDistance {
  std::array<T, D> point;

  static T bound_for(T limit) { return NearestFirst<T>::bound_for(limit < 0 ? limit : limit * limit); }

  HWY_INLINE hn::Vec<Tag<T>> operator()(const Node<D, T>& node, std::size_t first) const {
    return squared_distances(node, first, point);
  }
};

/// What the two queries below share: which children to enter, and in what order.
template <std::size_t D, class T, class Measure>
class BestFirstWalk {
public:
  using Exact = FunctionRef<T(Item, const Box<D, T>&)>;

  BestFirstWalk(Scope<D, T>& scope, const Measure& measure, Exact exact, Rank<T> limit)
      : scope_(scope), measure_(measure), exact_(exact) {
    set_limit(limit);
  }

  HWY_INLINE NearestFirst<T> children(const Node<D, T>& node) {
    ++scope_.nodes_visited;
    return {[&](std::size_t first) HWY_ATTR { return measure_(node, first); }, bound_};
  }

  [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) const {
    if (!scope_.may_see_below(branch, lane)) return false;
    return HWY_LIKELY(limit_.value != 0 && !branch.link(lane).is_heap()) || could_win_tie(branch, lane);
  }

protected:
  HWY_INLINE void run(auto& query) {
    scope_.for_each_tree([&](const TreeView<D, T>& tree) HWY_ATTR {
      walk(tree, *tree.root, query);
      return bound_ >= 0;
    });
  }

  HWY_INLINE void set_limit(Rank<T> limit) {
    limit_ = limit;
    bound_ = Measure::bound_for(limit.value);
  }

  Scope<D, T>& scope_;
  const Measure measure_;
  const Exact exact_;
  Rank<T> limit_;
  T bound_;

private:
  /// For a child whose items all have one value, or can at best have the limit's value of 0.
  [[nodiscard]] HWY_NOINLINE bool could_win_tie(const Branch<D, T>& branch, std::size_t lane) const {
    const Item lowest = branch.summaries[lane].lowest_item;
    return Rank<T>{branch.link(lane).is_heap() ? exact_(lowest, branch.box(lane)) : 0, lowest} <= limit_;
  }
};

/// Hands its caller one item at a time.
template <std::size_t D, class T, class Measure>
class EachQuery : public BestFirstWalk<D, T, Measure> {
  using Base = BestFirstWalk<D, T, Measure>;
  using Base::limit_;

public:
  EachQuery(Scope<D, T>& scope, const Measure& measure, const BestFirst<D, T>& query)
      : Base(scope, measure, query.measure, query.limit), take_(query.take) {}

  HWY_INLINE void run() { Base::run(*this); }

  HWY_INLINE void test(const Node<D, T>& leaf) {
    NearestFirst<T> items = this->children(leaf);
    for (std::size_t lane = 0; items.next(lane);) {
      const Item item = leaf.child[lane];
      if (!(Rank<T>{0, item} <= limit_) || !this->scope_.sees(item)) continue;
      if (const Rank<T> rank{this->exact_(item, leaf.box(lane)), item}; rank <= limit_) this->set_limit(take_(rank));
    }
  }

private:
  const FunctionRef<Rank<T>(Rank<T>)> take_;
};

/// A Rank that is not negative, as something that compares with no branch.
template <class T>
struct SortKey;

template <>
struct SortKey<float> {
  std::uint64_t bits;

  static SortKey of(Rank<float> rank) { return {std::uint64_t{std::bit_cast<std::uint32_t>(rank.value)} << 32 | rank.item}; }
  [[nodiscard]] Rank<float> rank() const {
    return {std::bit_cast<float>(static_cast<std::uint32_t>(bits >> 32)), static_cast<Item>(bits)};
  }
  /// Leaves the lesser of the two in `a`.
  static HWY_INLINE void order(SortKey& a, SortKey& b) {
    const std::uint64_t least = std::min(a.bits, b.bits);
    b.bits ^= a.bits ^ least;
    a.bits = least;
  }
};

template <>
struct SortKey<double> {
  std::uint64_t bits, item;

  static SortKey of(Rank<double> rank) { return {std::bit_cast<std::uint64_t>(rank.value), rank.item}; }
  [[nodiscard]] Rank<double> rank() const { return {std::bit_cast<double>(bits), static_cast<Item>(item)}; }
  static HWY_INLINE void order(SortKey& a, SortKey& b) {
    const std::uint64_t if_swapped = 0 - std::uint64_t{b.bits < a.bits + (b.item < a.item)};
    const std::uint64_t bits = (a.bits ^ b.bits) & if_swapped, item = (a.item ^ b.item) & if_swapped;
    a = {a.bits ^ bits, a.item ^ item};
    b = {b.bits ^ bits, b.item ^ item};
  }
};

/// Keeps the nearest few in a sorted list, and takes a leaf at a time. It makes no call and, for boxes, has
/// almost no branch to mispredict.
template <std::size_t D, class T>
class NearestFewQuery : public BestFirstWalk<D, T, SquaredDistance<D, T>> {
  using Base = BestFirstWalk<D, T, SquaredDistance<D, T>>;
  using Base::scope_, Base::measure_;

public:
  NearestFewQuery(Scope<D, T>& scope, const std::array<T, D>& point, typename Base::Exact exact, T max_distance,
                  std::size_t count)
      : Base(scope, {point}, exact, {max_distance, no_item}), count_(count) {
    std::fill_n(best_.begin(), count, SortKey<T>::of({std::abs(max_distance), no_item}));  // not -0
  }

  HWY_INLINE std::size_t run(Rank<T>* out) {
    Base::run(*this);
    std::size_t found = 0;
    for (std::size_t i = 0; i < count_; ++i) {
      out[i] = best_[i].rank();
      found += out[i].item != no_item;
    }
    return found;
  }

  HWY_INLINE void test(const Node<D, T>& leaf) {
    ++scope_.nodes_visited;
    alignas(64) std::array<T, node_width> squares;
    for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(Tag<T>()))
      hn::Store(measure_(leaf, first), Tag<T>(), &squares[first]);
    if (const Lanes lanes = within(squares, this->bound_); lanes != 0) take(leaf, squares, lanes);
  }

private:
  using Squares = std::array<T, node_width>;

  static HWY_INLINE Lanes within(const Squares& squares, T bound) {
    return lanes_where<T>([&](std::size_t first) HWY_ATTR {
      return hn::Le(hn::Load(Tag<T>(), &squares[first]), hn::Set(Tag<T>(), bound));
    });
  }

  HWY_INLINE void take(const Node<D, T>& leaf, Squares& squares, Lanes lanes) {
    if (scope_.is_filtered || scope_.ignored != no_item)
      for_each_bit(lanes, [&](std::size_t lane) {
        if (scope_.sees(leaf.child[lane])) return;
        lanes ^= lane_bit(lane);
        squares[lane] = std::numeric_limits<T>::infinity();
      });
    const bool are_boxes = scope_.shapes.are_their_boxes();
    if (are_boxes && hwy::PopCount(lanes) > count_)
      lanes &= within(squares, NearestFirst<T>::bound_for(last_of_least(squares)));

    for (; lanes != 0; lanes &= lanes - 1) {
      const std::size_t lane = lowest_bit(lanes);
      const Item item = leaf.child[lane];
      const T distance = are_boxes ? radius_to_reach(measure_.point, leaf.box(lane)) : this->exact_(item, leaf.box(lane));
      SortKey<T> key = SortKey<T>::of({distance, item});
      for (std::size_t i = 0, count = count_; i < count; ++i) SortKey<T>::order(best_[i], key);
    }
    this->set_limit(best_[count_ - 1].rank());
  }

  /// The greatest of the `count_` least squares. No other item of the leaf can be among the nearest.
  [[nodiscard]] HWY_INLINE T last_of_least(const Squares& squares) const {
    const Tag<T> tag;
    const hn::RebindToSigned<Tag<T>> int_tag;
    auto greatest = hn::Zero(tag);
    for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(tag)) {
      const auto own = hn::Load(tag, &squares[first]);
      auto places_left = hn::Set(int_tag, static_cast<hwy::MakeSigned<T>>(count_));
      for (const T other : squares)
        places_left = hn::Add(places_left, hn::BitCast(int_tag, hn::VecFromMask(tag, hn::Lt(hn::Set(tag, other), own))));
      greatest = hn::Max(greatest, hn::IfThenElseZero(hn::RebindMask(tag, hn::Gt(places_left, hn::Zero(int_tag))), own));
    }
    return hn::GetLane(hn::MaxOfLanes(tag, greatest));
  }

  const std::size_t count_;
  std::array<SortKey<T>, max_few_neighbors> best_;
};

template <std::size_t D, class T>
void walk_along(Scope<D, T>& scope, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& query) {
  EachQuery(scope, TimeOfEntry<D, T>(box, delta), query).run();
}

template <std::size_t D, class T>
void walk_outward(Scope<D, T>& scope, const std::array<T, D>& point, const BestFirst<D, T>& query) {
  EachQuery(scope, SquaredDistance<D, T>{point}, query).run();
}

template <std::size_t D, class T>
std::size_t find_nearest_few(Scope<D, T>& scope, const std::array<T, D>& point, T max_distance,
                             std::span<Rank<T>> out) {
  const auto exact = [&](Item item, const Box<D, T>& search_box) {
    return scope.shapes.with_shape(item, search_box, [&](const auto& shape) { return radius_to_reach(point, shape); });
  };
  return NearestFewQuery<D, T>(scope, point, exact, max_distance, out.size()).run(out.data());
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
void walk_along(Scope<D, T>& scope, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& query) {
  ABUT_DISPATCH(walk_along, <D, T>)(scope, box, delta, query);
}
ABUT_INSTANTIATE_FUNCTION(walk_along);

template <std::size_t D, class T>
void walk_outward(Scope<D, T>& scope, const std::array<T, D>& point, const BestFirst<D, T>& query) {
  ABUT_DISPATCH(walk_outward, <D, T>)(scope, point, query);
}
ABUT_INSTANTIATE_FUNCTION(walk_outward);

template <std::size_t D, class T>
std::size_t find_nearest_few(Scope<D, T>& scope, const std::array<T, D>& point, T max_distance,
                             std::span<Rank<T>> out) {
  ABUT_ASSERT(!out.empty() && out.size() <= max_few_neighbors);
  return ABUT_DISPATCH(find_nearest_few, <D, T>)(scope, point, max_distance, out);
}
ABUT_INSTANTIATE_FUNCTION(find_nearest_few);

}  // namespace abut::detail
#endif
