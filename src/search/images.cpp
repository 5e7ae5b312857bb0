#include "search/images.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include <abut/error.hpp>

#include "search/image_kernels.hpp"
#include "support/assert.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "support/sampler.hpp"

namespace abut::detail {
namespace {

/// The shapes at the cell's faces lie all over memory, and are fetched this many turns before their own.
constexpr std::size_t shapes_ahead = 8;

/// The least and greatest coordinates of a shape, in steps from the home cell's corner, erring outward.
template <std::size_t D>
using Extent = Box<D, double>;

template <std::size_t D>
Extent<D> extent_of(const Box<D, double>& bounds, const Lattice<D>& lattice,
                    const std::array<double, D>& home) {
  // A box may be infinite in an open direction, where the duals are 0, so it is made finite first.
  constexpr double largest = std::numeric_limits<double>::max();
  std::array<double, D> min, max, magnitude;
  double home_steps = 0;
  for (std::size_t d = 0; d < D; ++d) {
    min[d] = std::max(bounds.min[d], -largest);
    max[d] = std::min(bounds.max[d], largest);
    magnitude[d] = std::max(-min[d], max[d]);
    home_steps = std::max(home_steps, std::abs(home[d]));
  }
  const double doubt = lattice.doubt(lattice.most_steps(magnitude) + home_steps);
  Extent<D> extent{};
  for (std::size_t k = 0; k < D; ++k) {
    if (!lattice.periodic(k)) continue;
    double low = -home[k] - doubt, high = -home[k] + doubt;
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
/// rounding in T, and even if denormals are flushed to zero.
template <std::size_t D, class T>
InnerCell<D, T> inner_cell(const Lattice<D>& lattice, const std::array<double, D>& home) {
  constexpr double least = 4 * double{std::numeric_limits<T>::min()}, largest = std::numeric_limits<T>::max();
  const auto narrowed = [=](double x) { return static_cast<T>(std::clamp(x, -largest, largest)); };
  const double doubt_per_step = 2 * lattice.doubt(0) + 16 * double{std::numeric_limits<T>::epsilon()};
  InnerCell<D, T> inner{};
  double rim = doubt_per_step;
  for (std::size_t d = 0; d < D; ++d) {
    double steps_per_unit = 0;
    for (std::size_t k = 0; k < D; ++k) {
      inner.duals[k][d] = narrowed(lattice.dual(k)[d]);
      steps_per_unit = std::max(steps_per_unit, std::abs(lattice.dual(k)[d]));
    }
    inner.middle[d] = lattice.periodic(d) ? narrowed(home[d] + 0.5) : 0;
    inner.doubt[d] = narrowed(doubt_per_step * steps_per_unit + least);
    rim += doubt_per_step * std::abs(home[d]) + least * steps_per_unit;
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
[[noreturn]] void reject_extent(const Box<D, double>& bounds, const Lattice<D>& lattice, bool is_sphere,
                                std::size_t index, std::string_view place) {
  bool infinite = false;
  for (std::size_t k = 0; k < D; ++k)
    for (std::size_t d = 0; d < D; ++d)
      infinite |= lattice.dual(k)[d] != 0 && (std::isinf(bounds.min[d]) || std::isinf(bounds.max[d]));
  fail(Error::Cause::out_of_range, index,
       (is_sphere ? "sphere " : "box ") + std::to_string(index).append(place) +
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
double Images<D, T>::count(const ShapeSpan<D, T>& shapes, const Space& space, std::string_view place) {
  std::uint32_t* const outer = outer_.reserve(shapes.size);
  const std::size_t outer_count =
      list_outer_boxes(boxes(), inner_cell<D, T>(space.lattice, space.home), outer);
  crossers_.clear();
  double total = 0;
  for (std::size_t i = 0; i < outer_count; ++i) {
    prefetch_shape(shapes, outer[std::min(i + shapes_ahead, outer_count - 1)]);
    const std::uint32_t shape = outer[i];
    const Box<D, double> bounds = wide_bounds(shapes, shape, space.rule);
    const Extent<D> extent = extent_of(bounds, space.lattice, space.home);
    bool at_home = true, in_range = true;
    for (std::size_t k = 0; k < D; ++k) {
      at_home &= (extent.min[k] >= 0) & (extent.max[k] < 1);
      in_range &= space.lattice.can_shift(1 - extent.min[k]) && space.lattice.can_shift(1 + extent.max[k]);
    }
    if (at_home) continue;
    if (!in_range) reject_extent(bounds, space.lattice, shapes.spheres != nullptr, shape, place);

    Crosser crosser{shape, {}, {}};
    double images = 1;
    for (std::size_t k = 0; k < D; ++k) {
      crosser.first[k] = -round_down(extent.max[k]);
      crosser.last[k] = -round_down(extent.min[k]);
      images *= static_cast<double>(crosser.last[k]) - crosser.first[k] + 1;
    }
    total += images - 1;
    crossers_.push_back(crosser);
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
  moved_shapes_ = 0;
  std::size_t next = shapes.size;
  for (std::size_t i = 0; i < crossers_.size(); ++i) {
    prefetch_shape(shapes, crossers_[std::min(i + shapes_ahead, crossers_.size() - 1)].shape);
    const Crosser& crosser = crossers_[i];
    bool reaches_home = true;
    for (std::size_t k = 0; k < D; ++k) reaches_home &= (crosser.first[k] <= 0) & (crosser.last[k] >= 0);
    moved_shapes_ += !reaches_home;
    const Box<D, double> bounds = wide_bounds(shapes, crosser.shape, space.rule);
    for_each_step(crosser.first, crosser.last, [&](const Shift& steps) {
      unsigned lowered = 0, any_step = 0;
      for (std::size_t k = 0; k < D; ++k) {
        lowered |= unsigned{steps[k] != crosser.last[k]} << k;
        any_step |= static_cast<unsigned>(steps[k]);
      }
      if (any_step == 0) {
        states_[crosser.shape] = static_cast<std::uint8_t>(lowered);
        return;
      }
      const std::size_t image = !reaches_home && lowered == 0 ? crosser.shape : next++;
      const Shift shift = space.lattice.shift_of(steps);
      states_[image] = moved;
      images_[image] = {crosser.shape, shift, static_cast<std::uint8_t>(lowered)};
      boxes_[image] = moved_box<D, T>(bounds, shift, space.lattice);
    });
  }
  ABUT_ASSERT(next == total);
}

ABUT_INSTANTIATE_CLASS(Images);
ABUT_INSTANTIATE_FUNCTION(choose_home);

}  // namespace abut::detail
