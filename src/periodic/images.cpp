#include "periodic/images.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include <abut/error.hpp>

#include "geometry/search_boxes.hpp"
#include "support/assert.hpp"
#include "support/errors.hpp"
#include "support/sampler.hpp"

#define HWY_TARGET_INCLUDE "periodic/images.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
HWY_INLINE void load_corners(const T* numbers, hn::Vec<Tag<T>> (&axes)[D]) {
  if constexpr (D == 2) {
    hn::LoadInterleaved2(Tag<T>(), numbers, axes[0], axes[1]);
  } else {
    hn::LoadInterleaved3(Tag<T>(), numbers, axes[0], axes[1], axes[2]);
  }
}

/// A bit for each corner from `numbers` on: whether the box from it to the next corner is inside. Fused
/// operations are welcome, as the rim allows for any rounding.
template <std::size_t D, class T>
HWY_INLINE std::uint32_t inside_bits(const T* numbers, const InnerCell<D, T>& inner) {
  const Tag<T> tag;
  hn::Vec<Tag<T>> mins[D], maxes[D];
  load_corners<D>(numbers, mins);
  load_corners<D>(numbers + D, maxes);
  auto error_bound = hn::Zero(tag);
  for (std::size_t d = 0; d < D; ++d)
    error_bound =
        hn::MulAdd(hn::Max(hn::Neg(mins[d]), maxes[d]), hn::Set(tag, inner.error_bound[d]), error_bound);

  auto inside = hn::FirstN(tag, hn::MaxLanes(tag));
  for (std::size_t k = 0; k < D; ++k) {
    auto place = hn::Set(tag, -inner.middle[k]), reach = error_bound;
    for (std::size_t d = 0; d < D; ++d) {
      const auto half_dual = hn::Set(tag, inner.duals[k][d] / 2);
      place = hn::MulAdd(hn::Add(mins[d], maxes[d]), half_dual, place);
      reach = hn::MulAdd(hn::Sub(maxes[d], mins[d]), hn::Abs(half_dual), reach);
    }
    inside = hn::And(inside, hn::Lt(hn::Add(hn::Abs(place), reach), hn::Set(tag, inner.half_width)));
  }
  return mask_bits(tag, inside);
}

/// Lists every box that is not inside, and a few that are, in ascending order. Returns how many it listed.
/// The boxes are read as one run of corners, and the lanes that hold a max are ignored.
template <std::size_t D, class T>
std::size_t list_outer(std::span<const Box<D, T>> boxes, const InnerCell<D, T> inner, std::uint32_t* outer) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag<T>()), batch = 32;  // boxes, whose corners fill a word
  constexpr std::uint64_t min_corners = 0x5555'5555'5555'5555;
  std::size_t count = 0;
  std::uint32_t first = 0;
  for (; first + batch < boxes.size(); first += batch) {
    prefetch_stream(&boxes[first], batch);
    const auto* const numbers = reinterpret_cast<const T*>(&boxes[first]);
    std::uint64_t inside = 0;
    for (std::size_t corner = 0; corner < 2 * batch; corner += lanes)
      inside |= std::uint64_t{inside_bits(numbers + corner * D, inner)} << corner;
    for (std::uint64_t bits = ~inside & min_corners; bits != 0; bits &= bits - 1)
      outer[count++] = first + static_cast<std::uint32_t>(std::countr_zero(bits)) / 2;
  }
  for (; first < boxes.size(); ++first) outer[count++] = first;
  return count;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {
namespace {

/// The shapes at the cell's faces lie all over memory, and are fetched this many turns before their own.
constexpr std::size_t shapes_ahead = 8;

/// The least and greatest coordinates of a shape, in periods from the home cell's corner, erring outward.
template <std::size_t D>
using Extent = Box<D, double>;

template <std::size_t D>
Extent<D> extent_of(const Box<D, double>& bounds, const Lattice<D>& lattice,
                    const std::array<double, D>& home) {
  // A box may be infinite in an open direction, where the duals are 0, so it is made finite first.
  constexpr double largest = std::numeric_limits<double>::max();
  std::array<double, D> min, max, magnitude;
  double home_periods = 0;
  for (std::size_t d = 0; d < D; ++d) {
    min[d] = std::max(bounds.min[d], -largest);
    max[d] = std::min(bounds.max[d], largest);
    magnitude[d] = std::max(-min[d], max[d]);
    home_periods = std::max(home_periods, std::abs(home[d]));
  }
  const double error_bound = lattice.error_bound(lattice.most_periods(magnitude) + home_periods);
  Extent<D> extent{};
  for (std::size_t k = 0; k < D; ++k) {
    if (!lattice.periodic(k)) continue;
    double low = -home[k] - error_bound, high = -home[k] + error_bound;
    for (std::size_t d = 0; d < D; ++d) {
      const double from = lattice.dual(k)[d] * min[d], to = lattice.dual(k)[d] * max[d];
      low += std::min(from, to);
      high += std::max(from, to);
    }
    extent.min[k] = low;
    extent.max[k] = high;
  }
  return extent;
}

/// Where a search box is so far inside the home cell that `extent_of` would find it inside too, whatever the
/// rounding in T.
template <std::size_t D, class T>
InnerCell<D, T> inner_cell(const Lattice<D>& lattice, const std::array<double, D>& home) {
  constexpr double least = 4 * double{std::numeric_limits<T>::min()}, largest = std::numeric_limits<T>::max();
  const auto narrowed = [=](double x) { return static_cast<T>(std::clamp(x, -largest, largest)); };
  const double error_per_period = 2 * lattice.error_bound(0) + 16 * double{std::numeric_limits<T>::epsilon()};
  InnerCell<D, T> inner{};
  double rim = error_per_period;
  for (std::size_t d = 0; d < D; ++d) {
    double periods_per_unit = 0;
    for (std::size_t k = 0; k < D; ++k) {
      inner.duals[k][d] = narrowed(lattice.dual(k)[d]);
      periods_per_unit = std::max(periods_per_unit, std::abs(lattice.dual(k)[d]));
    }
    inner.middle[d] = lattice.periodic(d) ? narrowed(home[d] + 0.5) : 0;
    inner.error_bound[d] = narrowed(error_per_period * periods_per_unit + least);
    rim += error_per_period * std::abs(home[d]) + least * periods_per_unit;
  }
  inner.half_width = narrowed(0.5 - rim);
  return inner;
}

/// The bounds are padded for the rounding of the offset and of the exact test. Narrowing them then needs no
/// care, as it keeps their order.
template <std::size_t D, class T>
Box<D, T> moved_box(const Box<D, double>& bounds, const std::array<std::int32_t, D>& shift,
                    const Lattice<D>& lattice) {
  constexpr double slack = 16 * std::numeric_limits<double>::epsilon();
  constexpr double least = 4 * double{std::numeric_limits<T>::min()}, largest = std::numeric_limits<T>::max();
  const std::array<double, D> offset = lattice.offset(shift), terms = lattice.magnitude(shift);
  Box<D, T> box;
  for (std::size_t d = 0; d < D; ++d) {
    const auto pad = [&](double bound) { return slack * std::abs(bound) + slack * terms[d] + least; };
    const double min = bounds.min[d] + offset[d] - pad(bounds.min[d]);
    const double max = bounds.max[d] + offset[d] + pad(bounds.max[d]);
    box.min[d] = static_cast<T>(std::min(std::max(min, -largest), largest));
    box.max[d] = static_cast<T>(std::min(std::max(max, -largest), largest));
  }
  return box;
}

template <std::size_t D>
[[noreturn]] void reject_extent(const Box<D, double>& bounds, const Lattice<D>& lattice, const char* item,
                                std::size_t index, std::string_view place) {
  bool infinite = false;
  for (std::size_t k = 0; k < D; ++k)
    for (std::size_t d = 0; d < D; ++d)
      infinite |= lattice.dual(k)[d] != 0 && (std::isinf(bounds.min[d]) || std::isinf(bounds.max[d]));
  fail(Error::Cause::out_of_range, index,
       item + std::to_string(index).append(place) +
           (infinite ? ": it is infinite in a periodic direction"
                     : ": it reaches so many cells from the other shapes that its shift would pass 2^30"));
}

}  // namespace

template <std::size_t D, class T>
std::array<double, D> choose_home(const ShapeSpan<D, T>& shapes, const Lattice<D>& lattice) {
  constexpr std::size_t max_samples = 63;  // their median is within a quarter of a cell, at four deviations
  constexpr double overhang = 0.25;
  const std::size_t count = std::min(shapes.size, max_samples);
  const Sampler sampler(shapes.size, count);
  std::array<std::array<double, max_samples>, D> lows;
  for (std::size_t i = 0; i < count; ++i) {
    const Extent<D> extent = extent_of(wide_bounds(shapes, sampler[i], {}), lattice, {});
    for (std::size_t k = 0; k < D; ++k) lows[k][i] = std::isfinite(extent.min[k]) ? extent.min[k] : 0;
  }
  std::array<double, D> home{};
  for (std::size_t k = 0; k < D; ++k) {
    const std::span<double> sample(lows[k].data(), count);
    if (std::ranges::all_of(sample, [](double low) { return low > -overhang && low < 1 + overhang; }))
      continue;
    std::nth_element(sample.data(), &sample[count / 2], sample.data() + count);
    home[k] = std::round(2 * sample[count / 2] - 1) / 2;  // cells are often centred on the origin
  }
  return home;
}

template <std::size_t D, class T>
double Images<D, T>::count(const ShapeSpan<D, T>& shapes, const Space& space,
                           std::span<const std::uint32_t> labels, std::string_view place) {
  std::uint32_t* const outer = outer_.reserve(shapes.size);
  const std::size_t outer_count =
      ABUT_DISPATCH(list_outer, <D, T>)(boxes(), inner_cell<D, T>(space.lattice, space.home), outer);
  const char* const item = space.of_paths ? "the path of shape " : shapes.spheres ? "sphere " : "box ";
  boundary_.clear();
  double total = 0;
  for (std::size_t i = 0; i < outer_count; ++i) {
    prefetch_shape(shapes, outer[std::min(i + shapes_ahead, outer_count - 1)]);
    const std::uint32_t shape = outer[i];
    if (is_left_out(labels, shape)) continue;
    const Box<D, double> bounds = wide_bounds(shapes, shape, space.rule);
    const Extent<D> extent = extent_of(bounds, space.lattice, space.home);
    bool at_home = true, in_range = true;
    for (std::size_t k = 0; k < D; ++k) {
      at_home &= (extent.min[k] >= 0) & (extent.max[k] < 1);
      in_range &= space.lattice.can_shift(1 - extent.min[k]) && space.lattice.can_shift(1 + extent.max[k]);
    }
    if (at_home) continue;
    if (!in_range) reject_extent(bounds, space.lattice, item, shape, place);

    ImageRange<D> images;
    for (std::size_t k = 0; k < D; ++k) images.cover(k, extent.min[k], extent.max[k]);
    total += images.size() - 1;
    boundary_.push_back({shape, images});
  }
  return total;
}

template <std::size_t D, class T>
void Images<D, T>::make(const ShapeSpan<D, T>& shapes, const Space& space, std::size_t count) {
  const std::size_t total = shapes.size + count;
  boxes_.extend(count);
  std::fill_n(states_.overwrite(total), total, 0);
  images_.reserve(total);
  shapes_ = shapes.size;
  none_moved_ = true;
  std::size_t next = shapes.size;
  for (std::size_t i = 0; i < boundary_.size(); ++i) {
    prefetch_shape(shapes, boundary_[std::min(i + shapes_ahead, boundary_.size() - 1)].shape);
    const std::uint32_t shape = boundary_[i].shape;
    const ImageRange<D>& range = boundary_[i].images;
    bool reaches_home = true;
    for (std::size_t k = 0; k < D; ++k) reaches_home &= (range.first[k] <= 0) & (range.last[k] >= 0);
    none_moved_ &= reaches_home;
    const Box<D, double> bounds = wide_bounds(shapes, shape, space.rule);
    range.for_each([&](const Shift& periods) {
      unsigned earlier = 0, any_period = 0;
      for (std::size_t k = 0; k < D; ++k) {
        earlier |= unsigned{periods[k] != range.last[k]} << k;
        any_period |= static_cast<unsigned>(periods[k]);
      }
      if (any_period == 0) {
        states_[shape] = static_cast<std::uint8_t>(earlier);
        return;
      }
      const std::size_t image = !reaches_home && earlier == 0 ? shape : next++;
      const Shift shift = space.lattice.shift_of(periods);
      states_[image] = moved;
      images_[image] = {shape, shift, static_cast<std::uint8_t>(earlier)};
      boxes_[image] = moved_box<D, T>(bounds, shift, space.lattice);
    });
  }
  ABUT_ASSERT(next == total);
}

ABUT_INSTANTIATE_CLASS(Images);
ABUT_INSTANTIATE_FUNCTION(choose_home);

}  // namespace abut::detail
#endif
