#include "neighbors/point_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>

#include <abut/error.hpp>

#include "geometry/casts.hpp"
#include "support/assert.hpp"
#include "support/errors.hpp"

namespace abut::detail {
namespace {

/// A key has two bits besides the point's number.
constexpr std::size_t max_grid_points = std::size_t{1} << 29;
/// Beyond this, cells are made wider than the reach, so that sparse points do not pay for empty space.
constexpr double max_cells_per_site = 4, min_cells = 512;
/// A cell is too wide at this many times the mean cutoff: in 3D it brings in over three times the sites.
constexpr double max_width_in_cutoffs = 1.5;
/// But while a site shares such a cell with no more than this, a scan is still only a few dozen vectors.
constexpr double max_crowding = 32;
/// The longest cutoff decides everyone's images, which are not worth making if it is this far above the mean.
constexpr double max_reach_in_cutoffs = 4;
/// Any length below this may have a square of 0.
constexpr double min_distance = 0x1p-510;

template <std::size_t D>
std::array<double, D> plus(std::array<double, D> point, const std::array<double, D>& offset) {
  for (std::size_t d = 0; d < D; ++d) point[d] += offset[d];
  return point;
}

}  // namespace

template <std::size_t D>
bool PointGrid<D>::build(Points points, const Cutoffs& cutoffs, const Lattice<D>& lattice) {
  double reach = cutoffs.common, mean = cutoffs.common;
  if (!cutoffs.each.empty()) {
    reach = 2 * std::ranges::max(cutoffs.each);
    mean = 2 * std::accumulate(cutoffs.each.begin(), cutoffs.each.end(), 0.0) /
           static_cast<double>(points.size());
  }
  if (points.size() > max_grid_points || reach > max_reach_in_cutoffs * mean) return false;

  draft_sites(points, lattice, lay_out(points, reach, lattice));
  const CountingSort sort(starts_.data(), cells());
  for (const Draft& draft : drafts_) sort.count(draft.cell);
  if (cells_per_unit_ * mean * max_width_in_cutoffs < 1) {
    double meetings = 0;
    for (const double count : sort.sizes()) meetings += count * count;
    if (meetings > max_crowding * static_cast<double>(drafts_.size())) return false;
  }
  sort_sites(points, cutoffs, sort);
  return true;
}

template <std::size_t D>
auto PointGrid<D>::periods_of(const Vector& point, std::size_t index, const Lattice<D>& lattice) const
    -> Periods {
  Periods periods{};
  for (std::size_t k = 0; k < D; ++k) {
    if (!lattice.periodic(k)) continue;
    const double place = dot(lattice.dual(k), point), reach = reach_in_periods_[k];
    if (!lattice.can_shift(std::abs(place) + reach + 2))
      fail(Error::Cause::out_of_range, index,
           "point " + std::to_string(index) +
               ": it is so many cells from the origin that its shift would pass 2^30");
    periods.home[k] = -round_down(place);
    periods.images.cover(k, place - reach, place + reach);
  }
  return periods;
}

/// Chooses the grid, and returns the most sites that there can be.
template <std::size_t D>
std::size_t PointGrid<D>::lay_out(Points points, double reach, const Lattice<D>& lattice) {
  Vector largest{};
  for (const Vector& point : points)
    for (std::size_t d = 0; d < D; ++d) largest[d] = std::max(largest[d], std::abs(point[d]));
  double widest = 0;
  for (std::size_t k = 0; k < D; ++k) {
    reach_in_periods_[k] = (reach + min_distance) * length(lattice.dual(k));
    widest = std::max(widest, reach_in_periods_[k]);
  }
  if (!(widest < static_cast<double>(max_images))) reject_images();
  // A point further away than any shift is refused below, and by name.
  const double most_periods = std::min(lattice.most_periods(largest), Lattice<D>::max_shift) + widest + 2;
  for (double& periods : reach_in_periods_) periods += 2 * lattice.error_bound(most_periods);

  constexpr double infinity = std::numeric_limits<double>::infinity();
  Vector far_corner;
  corner_.fill(infinity);
  far_corner.fill(-infinity);
  double sites = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Periods periods = periods_of(points[i], i, lattice);
    const Vector home =
        periods.home == Shift{} ? points[i] : plus(points[i], lattice.offset(lattice.shift_of(periods.home)));
    for (std::size_t d = 0; d < D; ++d) {
      corner_[d] = std::min(corner_[d], home[d]);
      far_corner[d] = std::max(far_corner[d], home[d]);
    }
    sites += periods.images.size();
  }
  if (sites > static_cast<double>(points.size() + max_images)) reject_images();

  // What the sums in double can be wrong by, here and in the exact test.
  double terms = length(largest) + reach;
  for (std::size_t k = 0; k < D; ++k) {
    Shift one_period{};
    one_period[k] = 1;
    terms += most_periods * length(lattice.magnitude(lattice.shift_of(one_period)));
  }
  const double error = 32 * std::numeric_limits<double>::epsilon() * terms + min_distance;

  constexpr double widening = 1.26;  // about halves the cells in 3D
  for (double width = reach + 2 * error;; width *= widening) {
    cells_per_unit_ = 1 / width;
    Vector sizes;
    double cells = 1;
    for (std::size_t d = 0; d < D; ++d) {
      sizes[d] = std::floor((far_corner[d] - corner_[d]) * cells_per_unit_ + 1) + 2;
      cells *= sizes[d];
    }
    if (cells > max_cells_per_site * sites + min_cells) continue;
    for (std::size_t d = 0; d < D; ++d) sizes_[d] = static_cast<std::size_t>(sizes[d]);
    constexpr double float_rounding = 4 * std::numeric_limits<float>::epsilon();  // of a position, and a sum
    tolerance_ = static_cast<float>(float_rounding * (std::ranges::max(sizes) + 2) + error * cells_per_unit_);
    starts_.overwrite(static_cast<std::size_t>(cells) + 1);
    return static_cast<std::size_t>(sites);
  }
}

/// Makes the sites that lie in the grid.
template <std::size_t D>
void PointGrid<D>::draft_sites(Points points, const Lattice<D>& lattice, std::size_t most) {
  Draft* const drafts = drafts_.overwrite(most);
  Vector sizes;
  for (std::size_t d = 0; d < D; ++d) sizes[d] = static_cast<double>(sizes_[d]);
  std::size_t count = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Periods periods = periods_of(points[i], i, lattice);
    const Shift home = lattice.shift_of(periods.home);
    periods.images.for_each([&](const Shift& period) {
      Draft& draft = drafts[count];
      const Shift shift = lattice.shift_of(period);
      const Vector position = plus(points[i], lattice.offset(shift));
      std::size_t cell = 0;
      for (std::size_t d = D; d-- > 0;) {
        const double place = (position[d] - corner_[d]) * cells_per_unit_ + 1;
        if (place < 0 || place >= sizes[d]) return;
        draft.position[d] = static_cast<float>(place);
        cell = cell * sizes_[d] + static_cast<std::size_t>(static_cast<std::int64_t>(place));
      }
      draft.cell = static_cast<std::uint32_t>(cell);
      draft.key = key_of(i, shift, home);
      draft.shift = shift;
      ++count;
    });
  }
  drafts_.set_size(count);
}

template <std::size_t D>
void PointGrid<D>::sort_sites(Points points, const Cutoffs& cutoffs, CountingSort<std::uint32_t> sort) {
  const std::size_t count = drafts_.size();
  const bool has_radii = !cutoffs.each.empty();
  common_cutoff_ = static_cast<float>(cutoffs.common * cells_per_unit_);
  sites_.reserve(count);
  columns_.reserve(count, has_radii);
  if constexpr (D == 2) std::fill_n(columns_.position[2].data(), count, 0.0F);

  sort.finish_counting();
  for (const Draft& draft : drafts_) {
    const std::size_t place = sort.place(draft.cell);
    const auto point = static_cast<std::uint32_t>(draft.key / 4);
    sites_[place] = {points[point], draft.shift, point};
    for (std::size_t d = 0; d < D; ++d) columns_.position[d][place] = draft.position[d];
    columns_.key[place] = draft.key;
    if (has_radii) columns_.radius[place] = static_cast<float>(cutoffs.each[point] * cells_per_unit_);
  }
}

template <std::size_t D>
void PointGrid<D>::gather_around(std::size_t cell, SiteBlock& block) const {
  // Three cells along x are one run of sites.
  constexpr std::size_t layers = D == 2 ? 1 : 3;
  const std::size_t row = sizes_[0], layer = D == 2 ? 0 : row * sizes_[1];
  ABUT_ASSERT(cell > layer + row);
  std::array<SiteRun, 3 * layers> runs;
  for (std::size_t z = 0; z < layers; ++z) {
    for (std::size_t y = 0; y < 3; ++y) {
      const std::size_t first = cell - layer - row - 1 + z * layer + y * row;
      runs[3 * z + y] = {starts_[first], starts_[first + 3]};
    }
  }
  gather_block(columns_, runs, block);
}

template class PointGrid<2>;
template class PointGrid<3>;

}  // namespace abut::detail
