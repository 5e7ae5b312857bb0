// In scalar terms:
//
//   enter(node): for each child, the nearest first, for as long as it could hold something within the limit:
//                  enter it if it is a node, and measure it exactly if it is an item
#include "tree/best_first.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "geometry/casts.hpp"
#include "support/assert.hpp"

#define HWY_TARGET_INCLUDE "tree/best_first.cpp"
#include "simd/kernel.hpp"
#include "tree/measures-inl.hpp"

ABUT_KERNELS_BEGIN

/// What the two queries below share: which children to enter, and in what order.
template <std::size_t D, class T, class Measure>
class BestFirstWalk : public BoundedWalk<D, T, Measure> {
protected:
  using Base = BoundedWalk<D, T, Measure>;
  using Base::scope_, Base::bound_;

public:
  using Exact = FunctionRef<T(Item, const Box<D, T>&)>;

  HWY_INLINE BestFirstWalk(Scope<D, T>& scope, Exact exact, T max_value, const auto&... of_measure)
      : Base(scope, max_value, of_measure...), exact_(exact), limit_{max_value, no_item} {}

  HWY_INLINE NearestFirst<T> children(const Node<D, T>& node) { return {this->measure(node), bound_}; }

  [[nodiscard]] HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) const {
    if (!scope_.may_see_below(branch, lane)) return false;
    return HWY_LIKELY(limit_.value != 0 && !branch.link(lane).is_heap()) || could_win_tie(branch, lane);
  }

protected:
  HWY_INLINE void set_limit(Rank<T> limit) {
    limit_ = limit;
    bound_ = std::min(bound_, Measure::bound_of(limit.value));
  }

  const Exact exact_;
  Rank<T> limit_;

private:
  /// For a child whose items all have one value, or can at best have the limit's value of 0.
  [[nodiscard]] HWY_NOINLINE bool could_win_tie(const Branch<D, T>& branch, std::size_t lane) const {
    const Item lowest = branch.lowest_items[lane];
    return Rank<T>{branch.link(lane).is_heap() ? exact_(lowest, branch.box(lane)) : 0, lowest} <= limit_;
  }
};

/// Hands its caller one item at a time.
template <std::size_t D, class T, class Measure>
class EachQuery : public BestFirstWalk<D, T, Measure> {
  using Base = BestFirstWalk<D, T, Measure>;
  using Base::scope_, Base::limit_, Base::bound_;

public:
  HWY_INLINE EachQuery(Scope<D, T>& scope, const BestFirst<D, T>& query, const auto&... of_measure)
      : Base(scope, query.measure, query.max_value, of_measure...), take_(query.take) {}

  HWY_INLINE void run() {
    scope_.for_each_tree([&](const TreeView<D, T>& tree) HWY_ATTR {
      walk(tree, *tree.root, *this);
      return bound_ >= 0;
    });
  }

  HWY_INLINE void test(const Node<D, T>& leaf) {
    const Measured<T> measured = this->measure(leaf);
    if (measured.within == 0) return;
    NearestFirst<T> items(measured, bound_);
    for (std::size_t lane = 0; items.next(lane);) {
      const Item item = leaf.child[lane];
      if (!scope_.sees(item) || !(Rank<T>{0, item} <= limit_)) continue;
      scope_.prefetch_name(item);
      if (const Rank<T> rank{this->exact_(item, leaf.box(lane)), item}; rank <= limit_)
        this->set_limit(take_(rank));
    }
  }

private:
  const FunctionRef<Rank<T>(Rank<T>)> take_;
};

/// Keeps the nearest few in a sorted list. An exact distance is slow, and so is a branch that is a coin toss.
/// So the walk only notes the items within its bound, a leaf at a time. Now and then they are sorted by their
/// rough distances, and measured exactly from the nearest on, until the rest cannot matter.
template <std::size_t D, class T>
class NearestFewQuery : public BestFirstWalk<D, T, SquaredDistance<D, T>> {
  using Base = BestFirstWalk<D, T, SquaredDistance<D, T>>;
  using Base::scope_, Base::measure_, Base::bound_, Base::limit_;

public:
  NearestFewQuery(Scope<D, T>& scope, const std::array<T, D>& point, typename Base::Exact exact,
                  T max_distance, std::span<Rank<T>> out)
      : Base(scope, exact, max_distance, point), best_(out), settle_at_(std::min(out.size(), max_noted)) {}

  HWY_INLINE std::size_t run() {
    scope_.for_each_tree([&](const TreeView<D, T>& tree) HWY_ATTR {
      walk(tree, *tree.root, *this);
      if (noted_ > 0) settle();  // a scan's leaves last only until its next tree
      return true;
    });
    return found_;
  }

  HWY_INLINE void test(const Node<D, T>& leaf) {
    const Measured<T> measured = this->measure(leaf);
    alignas(64) Squares squares;
    for (std::size_t i = 0; i < measured.values.count; ++i)
      hn::Store(measured.values.vectors[i], Tag<T>(), &squares[i * measured.values.width]);
    Lanes lanes = lanes_seen(scope_, leaf, measured.within);
    if (hwy::PopCount(lanes) >= best_.size() && scope_.shapes.are_their_boxes()) {
      if (scope_.hides_some())
        for_each_bit(all_lanes & ~lanes,
                     [&](std::size_t lane) { squares[lane] = std::numeric_limits<T>::infinity(); });
      bound_ = std::min(bound_, last_of_least(squares) * unbent<T> + 2 * std::numeric_limits<T>::min());
      settle_at_ = max_noted;
      lanes &= measured.values.at_most(bound_);
    }
    noted_ += measured.values.write_keys(lanes, leaf_count_ * node_width, place_bits, &notes_[noted_]);
    leaves_[leaf_count_] = &leaf;
    leaf_count_ += lanes != 0;
    if (noted_ >= settle_at_ || leaf_count_ == leaves_.size()) settle();
  }

private:
  using Squares = std::array<T, node_width>;

  /// A note is the leading bits of an item's square, and then its place: a number in `leaves_`, and a lane.
  static constexpr std::size_t max_noted = 24, max_leaves = 16;
  static constexpr std::int32_t place_bits = max_leaves * node_width - 1;

  HWY_NOINLINE void settle() {
    const std::size_t count = std::exchange(noted_, 0);
    std::array<std::int32_t, max_noted + node_width> sorted;
    sort_by_rank(notes_.data(), count, sorted.data());

    const bool are_boxes = scope_.shapes.are_their_boxes();
    for (const std::int32_t note : std::span(sorted).first(count)) {
      if ((note & ~place_bits) > leading_bits(bound_)) break;
      const Node<D, T>& leaf = *leaves_[(note & place_bits) / node_width];
      const std::size_t lane = note % node_width;
      const Item item = leaf.child[lane];
      scope_.prefetch_name(item);
      keep({are_boxes ? radius_to_reach(measure_.point, leaf.box(lane)) : this->exact_(item, leaf.box(lane)),
            item});
    }
    leaf_count_ = 0;
    settle_at_ = found_ == best_.size() ? max_noted : std::min(best_.size() - found_, max_noted);
  }

  HWY_INLINE void keep(Rank<T> rank) {
    if (!(rank <= limit_)) return;
    found_ += found_ < best_.size();
    std::size_t place = found_ - 1;
    for (; place > 0 && rank <= best_[place - 1]; --place) best_[place] = best_[place - 1];
    best_[place] = rank;
    if (found_ == best_.size()) this->set_limit(best_.back());
  }

  /// The greatest of the least squares, of which there are as many as are wanted.
  [[nodiscard]] HWY_INLINE T last_of_least(const Squares& squares) const {
    const Tag<T> tag;
    const hn::RebindToSigned<Tag<T>> int_tag;
    auto greatest = hn::Zero(tag);
    for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(tag)) {
      const auto own = hn::Load(tag, &squares[first]);
      const auto is_lower = [&](std::size_t other) HWY_ATTR {  // as -1
        return hn::BitCast(int_tag, hn::VecFromMask(tag, hn::Lt(hn::Set(tag, squares[other]), own)));
      };
      auto places_left = hn::Set(int_tag, static_cast<hwy::MakeSigned<T>>(best_.size()));
      for (std::size_t i = 0; i < node_width; i += 4)
        places_left = hn::Add(places_left, hn::Add(hn::Add(is_lower(i), is_lower(i + 1)),
                                                   hn::Add(is_lower(i + 2), is_lower(i + 3))));
      greatest = hn::Max(
          greatest, hn::IfThenElseZero(hn::RebindMask(tag, hn::Gt(places_left, hn::Zero(int_tag))), own));
    }
    return hn::GetLane(hn::MaxOfLanes(tag, greatest));
  }

  const std::span<Rank<T>> best_;
  std::size_t found_ = 0, noted_ = 0, leaf_count_ = 0;
  std::size_t settle_at_;  // as soon as that gives a first bound, and from then on when the notes are full
  std::array<const Node<D, T>*, max_leaves> leaves_;
  std::array<std::int32_t, max_noted + 2 * node_width> notes_;
};

template <std::size_t D, class T>
void walk_along(Scope<D, T>& scope, const Box<D, T>& box, const std::array<T, D>& delta,
                const BestFirst<D, T>& query) {
  EachQuery<D, T, TimeOfEntry<D, T>>(scope, query, box, delta).run();
}

template <std::size_t D, class T>
void walk_outward(Scope<D, T>& scope, const std::array<T, D>& point, const BestFirst<D, T>& query) {
  EachQuery<D, T, SquaredDistance<D, T>>(scope, query, point).run();
}

template <std::size_t D, class T>
std::size_t find_nearest_few(Scope<D, T>& scope, const std::array<T, D>& point, T max_distance,
                             std::span<Rank<T>> out) {
  const auto exact = [&](Item item, const Box<D, T>& search_box) {
    return distance_to(item, search_box, scope, point);
  };
  return NearestFewQuery<D, T>(scope, point, exact, max_distance, out).run();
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
