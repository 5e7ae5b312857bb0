// In scalar terms: for each pair, cast_pair.
//
// A run of pairs is copied into columns, and worked out in double with no branch. A pair that is not plain,
// such as spheres that graze or values near the ends of the range, is left to cast_pair itself. A lone
// `impact` comes through here too, so it cannot disagree with a search.
#include "impacts/time_of_impact.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "geometry/casts.hpp"
#include "support/bit_lists.hpp"
#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "impacts/time_of_impact.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

using Reals = hn::Vec<Tag<double>>;
using Flags = hn::Mask<Tag<double>>;
constexpr std::size_t real_lanes = hn::MaxLanes(Tag<double>());

HWY_INLINE Reals all(double value) { return hn::Set(Tag<double>(), value); }
HWY_INLINE Reals minus(Reals x) { return hn::Sub(all(0), x); }  // not Neg, which would turn 0 into -0
HWY_INLINE Flags between(double low, Reals x, double high) {
  return hn::And(hn::Gt(x, all(low)), hn::Lt(x, all(high)));
}
HWY_INLINE Flags up_to(Reals low, Reals high, bool touching) {
  return touching ? hn::Le(low, high) : hn::Lt(low, high);
}

/// One number of each of a run's pairs.
template <class T>
struct alignas(64) Column {
  std::array<T, word_bits> values;

  [[nodiscard]] HWY_INLINE Reals load(std::size_t i) const {
    if constexpr (std::is_same_v<T, double>) {
      return hn::Load(Tag<double>(), &values[i]);
    } else {
      return hn::PromoteTo(Tag<double>(), hn::Load(hn::Rebind<T, Tag<double>>(), &values[i]));
    }
  }
  HWY_INLINE void store(std::size_t i, Reals reals) {
    if constexpr (std::is_same_v<T, double>) {
      hn::Store(reals, Tag<double>(), &values[i]);
    } else {
      const hn::Rebind<T, Tag<double>> tag;
      hn::Store(hn::DemoteTo(tag, reals), tag, &values[i]);
    }
  }
};

/// One side of a run. A sphere's centre is in `min`, and its radius in `max[0]`.
template <std::size_t D, class T>
struct Side {
  std::array<Column<T>, D> min, max, delta;

  /// The last vector is filled up with copies of the last pair.
  HWY_INLINE void gather(std::span<const Pair> run, std::uint32_t Pair::* side, const Movers<D, T>& movers) {
    const std::size_t filled = (run.size() + real_lanes - 1) / real_lanes * real_lanes;
    const auto copy_all = [&, deltas = movers.deltas](const auto* shapes) HWY_ATTR {
      for (std::size_t i = 0; i < filled; ++i) {
        const std::size_t index = run[std::min(i, run.size() - 1)].*side;
        put(i, shapes[index]);
        for (std::size_t d = 0; d < D; ++d) delta[d].values[i] = deltas[index][d];
      }
    };
    movers.shapes.boxes ? copy_all(movers.shapes.boxes) : copy_all(movers.shapes.spheres);
  }

  HWY_INLINE void put(std::size_t i, const Box<D, T>& box) {
    for (std::size_t d = 0; d < D; ++d) {
      min[d].values[i] = box.min[d];
      max[d].values[i] = box.max[d];
    }
  }
  HWY_INLINE void put(std::size_t i, const Sphere<D, T>& sphere) {
    for (std::size_t d = 0; d < D; ++d) min[d].values[i] = sphere.center[d];
    max[0].values[i] = sphere.radius;
  }
};

/// What became of a vector of pairs. `hit`, `t` and `normal` mean something only where `plain` is set.
template <std::size_t D>
struct Outcome {
  HWY_INLINE Outcome() {}  // GCC would compile an implicit one for no instruction set

  Flags plain, hit;
  Reals t, normal[D];
};

/// The cast of a box against a box, operation for operation.
template <std::size_t D, class T>
HWY_INLINE Outcome<D> meet_boxes(const Side<D, T>& a, const Side<D, T>& b, std::size_t i, bool touching) {
  const Flags every = hn::Eq(all(0), all(0));
  Flags plain = every, overlapped = every, possible = every;
  // A face is an axis counted from 1, with the sign of the normal.
  Reals depth = all(endless), depth_speed = all(endless), way_out = all(0);
  Reals enter = all(-endless), face = all(0), exit = all(endless), last_exit = all(endless);
  for (std::size_t d = 0; d < D; ++d) {
    const Reals a_min = a.min[d].load(i), a_max = a.max[d].load(i);
    const Reals b_min = b.min[d].load(i), b_max = b.max[d].load(i);
    const Reals speed = hn::Sub(a.delta[d].load(i), b.delta[d].load(i));
    const Reals up = hn::Sub(b_max, a_min), down = hn::Sub(a_max, b_min);
    const Reals axis = all(static_cast<double>(d + 1));
    if constexpr (std::is_same_v<T, double>) plain = hn::And(plain, between(-endless, speed, endless));

    const auto offer_way_out = [&](Reals length, Reals along, Reals way) HWY_ATTR {
      const Flags better =
          hn::Or(hn::Lt(length, depth), hn::And(hn::Eq(length, depth), hn::Lt(along, depth_speed)));
      depth = hn::IfThenElse(better, length, depth);
      depth_speed = hn::IfThenElse(better, along, depth_speed);
      way_out = hn::IfThenElse(better, way, way_out);
    };
    offer_way_out(up, speed, axis);
    offer_way_out(down, minus(speed), minus(axis));

    const Flags not_above = up_to(all(0), up, touching), not_below = up_to(all(0), down, touching);
    const Flags falls = hn::Lt(speed, all(0)), rises = hn::Gt(speed, all(0)), moves = hn::Or(falls, rises);
    overlapped = hn::And(overlapped, hn::And(not_above, not_below));
    possible = hn::And(possible, hn::And(hn::Or(not_above, falls), hn::Or(not_below, rises)));
    if (!touching) possible = hn::AndNot(hn::And(hn::Eq(a_min, a_max), hn::Eq(b_min, b_max)), possible);

    const Reals near = hn::IfThenElse(rises, minus(down), up), far = hn::IfThenElse(rises, up, minus(down));
    const Reals enters = hn::IfThenElse(moves, hn::Div(near, speed), all(-endless));
    const Reals exits = hn::IfThenElse(moves, hn::Div(far, speed), all(endless));
    // The exit on the axis that is entered last is left out: a thin wall's interval can round to nothing.
    const Flags later = d == 0 ? every : hn::Gt(enters, enter);
    exit = hn::Min(exit, hn::IfThenElse(later, last_exit, exits));
    last_exit = hn::IfThenElse(later, exits, last_exit);
    enter = hn::IfThenElse(later, enters, enter);
    face = hn::IfThenElse(later, hn::IfThenElse(falls, axis, minus(axis)), face);
  }

  Outcome<D> outcome;
  const Reals t = hn::IfThenElseZero(hn::Gt(enter, all(0)), enter);
  const Flags in_time = hn::And(up_to(t, all(1), touching), up_to(t, exit, touching));
  outcome.plain = plain;
  outcome.hit = hn::Or(overlapped, hn::And(possible, in_time));
  outcome.t = hn::IfThenZeroElse(overlapped, t);
  face = hn::IfThenElse(overlapped, way_out, face);
  for (std::size_t d = 0; d < D; ++d)
    outcome.normal[d] = hn::IfThenElseZero(hn::Eq(hn::Abs(face), all(static_cast<double>(d + 1))),
                                           hn::CopySign(all(1), face));
  return outcome;
}

/// A case is plain if it is this far, in proportion, from going the other way.
constexpr double clearance = 1e-6;
/// Between these squares, a product of two is a normal number.
constexpr double min_square = 1e-100, max_square = 1e100;

template <std::size_t D>
HWY_INLINE Reals dot(const Reals (&x)[D], const Reals (&y)[D]) {
  Reals sum = hn::Mul(x[0], y[0]);
  for (std::size_t d = 1; d < D; ++d) sum = hn::Add(sum, hn::Mul(x[d], y[d]));
  return sum;
}

/// Sets the normal to the direction of `away`.
template <std::size_t D>
HWY_INLINE void point_along(const Reals (&away)[D], Outcome<D>& outcome) {
  const Reals length = hn::Sqrt(dot(away, away));
  for (std::size_t d = 0; d < D; ++d) outcome.normal[d] = hn::Div(away[d], length);
}

/// When a point at `start + t * velocity` comes within `radius` of the origin, if it begins outside.
struct Arrival {
  Flags arrives, never;  // neither is set in a close case
  Reals t;
};

template <std::size_t D>
HWY_INLINE Arrival arrival(const Reals (&start)[D], const Reals (&velocity)[D], Reals radius_squared) {
  const Reals speed_squared = dot(velocity, velocity), start_squared = dot(start, start);
  const Reals closing = minus(dot(start, velocity)), room = hn::Mul(radius_squared, speed_squared);
  // A cross product, since the usual discriminant cancels to noise for a small ball far away.
  Reals miss_squared = all(0);
  for (std::size_t d = 1; d < D; ++d) {
    for (std::size_t e = 0; e < d; ++e) {
      const Reals cross = hn::Sub(hn::Mul(start[d], velocity[e]), hn::Mul(start[e], velocity[d]));
      miss_squared = hn::Add(miss_squared, hn::Mul(cross, cross));
    }
  }
  const Reals discriminant = hn::Sub(room, miss_squared), error_bound = hn::Mul(room, all(clearance));
  const Flags in_range = hn::And(
      hn::And(between(min_square, speed_squared, max_square), between(min_square, start_squared, max_square)),
      hn::Gt(radius_squared, hn::Mul(start_squared, all(clearance * clearance))));
  const Flags through = hn::And(hn::Gt(discriminant, error_bound), hn::Gt(closing, all(0)));
  const Flags past = hn::Or(hn::Lt(discriminant, minus(error_bound)), hn::Le(closing, all(0)));
  return {hn::And(in_range, through), hn::And(in_range, past),
          hn::Div(hn::Sub(closing, hn::Sqrt(hn::Abs(discriminant))), speed_squared)};
}

template <std::size_t D, class T>
HWY_INLINE Outcome<D> meet_spheres(const Side<D, T>& a, const Side<D, T>& b, std::size_t i,
                                   OverlapRule rule) {
  Reals start[D], velocity[D];
  Flags still = hn::Eq(all(0), all(0));
  for (std::size_t d = 0; d < D; ++d) {
    start[d] = hn::Sub(a.min[d].load(i), b.min[d].load(i));
    velocity[d] = hn::Sub(a.delta[d].load(i), b.delta[d].load(i));
    still = hn::And(still, hn::Eq(velocity[d], all(0)));
  }
  const Reals radius =
      hn::Add(hn::Add(a.max[0].load(i), all(rule.margin)), hn::Add(b.max[0].load(i), all(rule.margin)));
  const Reals radius_squared = hn::Mul(radius, radius), start_squared = dot(start, start);
  const Flags overlapped = up_to(start_squared, radius_squared, rule.touching);
  const Arrival path = arrival(start, velocity, radius_squared);
  const Flags in_time = hn::And(path.arrives, between(clearance, path.t, 1 - clearance));
  const Flags late = hn::And(path.arrives, hn::Gt(path.t, all(1 + clearance)));
  const Flags moving_is_plain = hn::Or(hn::Or(in_time, late), hn::Or(path.never, still));

  Outcome<D> outcome;
  outcome.plain = hn::Or(hn::And(overlapped, between(min_square, start_squared, max_square)),
                         hn::AndNot(overlapped, moving_is_plain));
  outcome.hit = hn::Or(overlapped, in_time);
  outcome.t = hn::IfThenElseZero(hn::AndNot(overlapped, in_time), path.t);
  for (std::size_t d = 0; d < D; ++d)
    start[d] = hn::IfThenElse(overlapped, start[d], hn::Add(start[d], hn::Mul(outcome.t, velocity[d])));
  point_along(start, outcome);
  return outcome;
}

/// No impact comes before the centre enters the box grown by the radius. This finds the arrival at the face,
/// edge or corner that is nearest then, which is the impact if the same part is still the nearest.
template <std::size_t D, class T>
HWY_INLINE Outcome<D> meet_sphere_and_box(const Side<D, T>& sphere, const Side<D, T>& box, std::size_t i,
                                          OverlapRule rule) {
  Reals above[D], below[D], velocity[D];  // the centre, from the box's max and from its min
  const Reals radius = hn::Add(sphere.max[0].load(i), all(rule.margin));
  const Reals radius_squared = hn::Mul(radius, radius);
  Reals enter = all(0), exit = all(1 + clearance);  // of the box grown by a little more than the radius
  for (std::size_t d = 0; d < D; ++d) {
    above[d] = hn::Sub(sphere.min[d].load(i), box.max[d].load(i));
    below[d] = hn::Sub(sphere.min[d].load(i), box.min[d].load(i));
    velocity[d] = hn::Sub(sphere.delta[d].load(i), box.delta[d].load(i));
    const Reals reach = hn::Mul(radius, all(1 + clearance));
    const Reals to_max = hn::Div(hn::Sub(reach, above[d]), velocity[d]);
    const Reals to_min = hn::Div(minus(hn::Add(reach, below[d])), velocity[d]);
    const Flags moves = hn::Gt(hn::Abs(velocity[d]), all(0));
    enter = hn::IfThenElse(moves, hn::Max(enter, hn::Min(to_min, to_max)), enter);
    exit = hn::IfThenElse(moves, hn::Min(exit, hn::Max(to_min, to_max)), exit);
  }
  const auto offset_at = [&](Reals t, Reals(&offset)[D]) HWY_ATTR {
    for (std::size_t d = 0; d < D; ++d) {
      const Reals travel = hn::Mul(t, velocity[d]);
      offset[d] =
          hn::Add(hn::Max(hn::Add(above[d], travel), all(0)), hn::Min(hn::Add(below[d], travel), all(0)));
    }
  };

  Reals at_start[D], offset[D], part_start[D], part_velocity[D];
  offset_at(all(0), at_start);
  offset_at(enter, offset);
  for (std::size_t d = 0; d < D; ++d) {
    const Flags is_above = hn::Gt(offset[d], all(0)), is_below = hn::Lt(offset[d], all(0));
    part_start[d] = hn::IfThenElse(is_above, above[d], hn::IfThenElseZero(is_below, below[d]));
    part_velocity[d] = hn::IfThenElseZero(hn::Or(is_above, is_below), velocity[d]);
  }
  const Arrival path = arrival(part_start, part_velocity, radius_squared);
  // The result on that part holds for the box if the part is still the nearest at the time that decides.
  const Flags in_time = hn::And(path.arrives, between(clearance, path.t, 1 - clearance));
  const Flags never = hn::Or(path.never, hn::And(path.arrives, hn::Gt(path.t, all(1 + clearance))));
  Reals later[D];
  offset_at(hn::IfThenElse(in_time, path.t, hn::Min(exit, all(1))), later);
  Flags same_part = hn::Eq(all(0), all(0));
  for (std::size_t d = 0; d < D; ++d)
    same_part = hn::And(same_part, hn::Or(hn::Gt(hn::Mul(offset[d], later[d]), all(0)),
                                          hn::And(hn::Eq(offset[d], all(0)), hn::Eq(later[d], all(0)))));

  const Reals start_squared = dot(at_start, at_start), speed_squared = dot(velocity, velocity);
  const Flags overlapped = up_to(start_squared, radius_squared, rule.touching);
  const Flags in_range = hn::And(between(min_square, speed_squared, max_square),
                                 hn::Gt(radius_squared, hn::Mul(speed_squared, all(clearance * clearance))));
  const Flags wide = hn::Gt(enter, exit);
  const Flags moving_is_plain = hn::And(in_range, hn::Or(wide, hn::And(same_part, hn::Or(in_time, never))));

  Outcome<D> outcome;
  // An infinite velocity makes even the offset at the start a NaN.
  const Flags start_is_known =
      hn::And(between(min_square, start_squared, max_square), hn::Lt(speed_squared, all(endless)));
  outcome.plain = hn::And(start_is_known, hn::Or(overlapped, moving_is_plain));
  outcome.hit = hn::Or(overlapped, hn::AndNot(wide, in_time));
  outcome.t = hn::IfThenZeroElse(overlapped, path.t);
  for (std::size_t d = 0; d < D; ++d) later[d] = hn::IfThenElse(overlapped, at_start[d], later[d]);
  point_along(later, outcome);
  return outcome;
}

template <std::size_t D, class T>
struct RunOutcome {
  std::uint64_t plain = 0, hit = 0;
  Column<T> t;
  std::array<Column<T>, D> normal;

  HWY_INLINE void store(std::size_t i, const Outcome<D>& outcome, bool reversed = false) {
    plain |= std::uint64_t{mask_bits(Tag<double>(), outcome.plain)} << i;
    hit |= std::uint64_t{mask_bits(Tag<double>(), outcome.hit)} << i;
    t.store(i, outcome.t);
    for (std::size_t d = 0; d < D; ++d)
      normal[d].store(i, reversed ? minus(outcome.normal[d]) : outcome.normal[d]);
  }
};

template <std::size_t D, class T>
HWY_INLINE void prefetch_mover(const Movers<D, T>& movers, std::size_t i) {
  prefetch(movers.deltas + i);
  prefetch_shape(movers.shapes, i);
}

template <std::size_t D, class T>
std::size_t impacts_among(std::span<const Pair> pairs, const Movers<D, T>& first, const Movers<D, T>& second,
                          OverlapRule rule, Impact<D, T>* impacts) {
  const bool first_is_box = first.shapes.boxes != nullptr, second_is_box = second.shapes.boxes != nullptr;
  std::size_t count = 0;
  for (std::size_t begin = 0; begin < pairs.size(); begin += word_bits) {
    const std::span<const Pair> run = pairs.subspan(begin, std::min(word_bits, pairs.size() - begin));
    Side<D, T> a, b;
    a.gather(run, &Pair::a, first);
    b.gather(run, &Pair::b, second);

    RunOutcome<D, T> outcome;
    for (std::size_t i = 0; i < run.size(); i += real_lanes) {
      const std::size_t ahead = begin + word_bits + i;  // the next run arrives during this one's arithmetic
      for (std::size_t k = ahead; k < std::min(ahead + real_lanes, pairs.size()); ++k) {
        prefetch_mover(first, pairs[k].a);
        prefetch_mover(second, pairs[k].b);
      }
      if (first_is_box != second_is_box) {
        outcome.store(i, meet_sphere_and_box(first_is_box ? b : a, first_is_box ? a : b, i, rule),
                      first_is_box);
      } else if (first_is_box) {
        outcome.store(i, meet_boxes(a, b, i, rule.touching));
      } else {
        outcome.store(i, meet_spheres(a, b, i, rule));
      }
    }

    for (std::uint64_t bits = (outcome.hit | ~outcome.plain) & low_bits(run.size()); bits != 0;
         bits &= bits - 1) {
      const std::size_t i = lowest_bit(bits);
      if (HWY_UNLIKELY(!bit_at(&outcome.plain, i))) {
        count += cast_pair(run[i], first, second, rule, impacts[count]);
        continue;
      }
      Impact<D, T>& impact = impacts[count++];
      impact.a = run[i].a;
      impact.b = run[i].b;
      impact.t = outcome.t.values[i];
      for (std::size_t d = 0; d < D; ++d) impact.normal[d] = outcome.normal[d].values[i];
    }
  }
  return count;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
std::size_t impacts_among(std::span<const Pair> pairs, const Movers<D, T>& first, const Movers<D, T>& second,
                          OverlapRule rule, Impact<D, T>* impacts) {
  return ABUT_DISPATCH(impacts_among, <D, T>)(pairs, first, second, rule, impacts);
}

ABUT_INSTANTIATE_FUNCTION(impacts_among);

}  // namespace abut::detail
#endif
