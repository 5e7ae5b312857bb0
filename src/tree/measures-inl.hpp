// How far a node's boxes are along a ray or from a point, and what the walks that go by that share. Highway
// includes this once for each instruction set.
//
// A measure is a class with these members:
//
//   operator()(node, bound)  for each of the node's boxes, a rough value that is never more than that of what
//                            is in it, but for the slack
//   bound_of(limit)          the greatest rough value that can go with an exact one within the limit
//   exact_of(rough)          the exact value that a rough one stands for
#if defined(ABUT_TREE_MEASURES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ABUT_TREE_MEASURES_INL
#undef ABUT_TREE_MEASURES_INL
#else
#define ABUT_TREE_MEASURES_INL
#endif

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include "tree/scope.hpp"
#include "tree/walk-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {

/// A rough value times this is more than the exact one, with room to spare for the slack of another.
template <class T>
constexpr T unbent = 1 + 4 * walk_slack<T>;

/// When a moving box meets each box: the slab test of Kay and Kajiya (1986).
template <std::size_t D, class T>
class TimeOfEntry {
public:
  /// The box must outlast it. To copy it would be to wait for the stores that have just made it.
  HWY_INLINE TimeOfEntry(const Box<D, T>& box, const std::array<T, D>& delta) : start_(box) {
    constexpr T least = std::numeric_limits<T>::min(), largest = std::numeric_limits<T>::max();
    const std::array ends{&box.max, &box.min};
    for (std::size_t d = 0; d < D; ++d) {
      const std::size_t backward = delta[d] <= -least;
      T front = (*ends[backward])[d], back = (*ends[1 - backward])[d], inverse = 1 / delta[d];
      if (HWY_UNLIKELY(std::abs(delta[d]) < least)) {
        // An infinite inverse would make NaNs. With the box a little wider, the largest number does as well.
        inverse = largest * (1 - 2 * walk_slack<T>);
        max_delay_ = std::numeric_limits<T>::infinity();
        front += std::abs(front) * walk_slack<T> + 2 * least;
        back -= std::abs(back) * walk_slack<T> + 2 * least;
      }
      if (HWY_UNLIKELY(std::abs(front) > largest))
        front = std::copysign(largest, front);  // so that the empty box is a miss
      axes_[d] = {.near_face = (backward * D + d) * node_width,
                  .far_face = ((1 - backward) * D + d) * node_width,
                  .front = front,
                  .back = back,
                  .early = inverse * (1 - walk_slack<T>),
                  .late = inverse * (1 + walk_slack<T>)};
    }
  }

  static T bound_of(T limit) { return std::min(bound_for(limit), T{1}); }
  static T exact_of(T rough) { return rough; }

  HWY_INLINE Measured<T> operator()(const Node<D, T>& node, T bound) const {
    const Tag<T> tag;
    Measured<T> measured;
    for (std::size_t first = 0; first < node_width; first += hn::MaxLanes(tag)) {
      auto enter = hn::Zero(tag), exit = hn::Set(tag, bound);
      for (const Axis& axis : axes_) {
        const auto to_near =
            hn::Sub(hn::Load(tag, &node.faces[axis.near_face + first]), hn::Set(tag, axis.front));
        const auto to_far =
            hn::Sub(hn::Load(tag, &node.faces[axis.far_face + first]), hn::Set(tag, axis.back));
        enter = hn::Max(enter, hn::Mul(to_near, hn::Set(tag, axis.early)));
        exit = hn::Min(exit, hn::Mul(to_far, hn::Set(tag, axis.late)));
      }
      const auto latest_entry = hn::Add(hn::Mul(enter, hn::Set(tag, unbent<T>)), hn::Set(tag, max_delay_));
      const auto is_within = hn::Le(enter, exit), is_certain = hn::Lt(latest_entry, exit);
      const auto is_at_start = meeting(node, first, start_);
      const auto entry_where = [&](auto mask) HWY_ATTR {
        return hn::IfThenElse(mask, enter, hn::Set(tag, std::numeric_limits<T>::infinity()));
      };
      const std::size_t i = first / hn::MaxLanes(tag);
      measured.values.vectors[i] = entry_where(is_within);
      measured.later_values.vectors[i] = entry_where(hn::AndNot(is_at_start, is_within));
      measured.within |= mask_bits(tag, is_within) << first;
      measured.certain |= mask_bits(tag, is_certain) << first;
      measured.at_start |= mask_bits(tag, is_at_start) << first;
    }
    measured.at_start &= lanes_occupied(node);  // an infinite box meets the empty one
    return measured;
  }

private:
  struct Axis {
    std::size_t near_face, far_face;  // the rows of the faces that the box comes to first, and leaves last
    T front, back;                    // of the box
    T early, late;                    // the time to cover one unit, bent each way
  };
  const Box<D, T>& start_;
  std::array<Axis, D> axes_;
  T max_delay_ = std::numeric_limits<T>::min();  // how much later an entry may really be, beyond the slack
};

template <std::size_t D, class T>
struct SquaredDistance {
  const std::array<T, D>& point;

  static T bound_of(T limit) { return bound_for(limit < 0 ? limit : limit * limit); }
  static T exact_of(T rough) { return std::sqrt(rough); }

  HWY_INLINE Measured<T> operator()(const Node<D, T>& node, T bound) const {
    Measured<T> measured;
    const Tag<T> tag;
    for (std::size_t i = 0; i < measured.values.count; ++i) {
      const std::size_t first = i * measured.values.width;
      const auto is_at_start = meeting(node, first, Box<D, T>{point, point});
      measured.values.vectors[i] = squared_distances(node, first, point);
      measured.later_values.vectors[i] = hn::IfThenElse(
          is_at_start, hn::Set(tag, std::numeric_limits<T>::infinity()), measured.values.vectors[i]);
      measured.at_start |= mask_bits(tag, is_at_start) << first;
    }
    measured.within = measured.values.at_most(bound);
    return measured;
  }
};

/// A walk that looks no further than a bound, which it lowers as it goes. A negative one stops it.
template <std::size_t D, class T, class Measure>
class BoundedWalk {
protected:
  HWY_INLINE BoundedWalk(Scope<D, T>& scope, T max_value, const auto&... of_measure)
      : scope_(scope), measure_{of_measure...}, bound_(Measure::bound_of(max_value)) {}

  HWY_INLINE Measured<T> measure(const Node<D, T>& node) {
    ++scope_.nodes_visited;
    return measure_(node, bound_);
  }

  Scope<D, T>& scope_;
  const Measure measure_;
  T bound_;
};

}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
