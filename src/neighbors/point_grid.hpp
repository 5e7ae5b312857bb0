// The linked cells of molecular dynamics, with ghost images around the periodic cell. See Allen and
// Tildesley, "Computer Simulation of Liquids" (1987), chapter 5.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "neighbors/scan.hpp"
#include "periodic/lattice.hpp"
#include "support/buffer.hpp"
#include "support/list.hpp"
#include "support/sort.hpp"

namespace abut::detail {

/// A point, or one of its periodic images.
template <std::size_t D>
struct Site {
  std::array<double, D> given;  ///< The point's position, as the caller has it.
  std::array<std::int32_t, D> shift;
  std::uint32_t point;
};

/// One cutoff for all, or a share of it for each point.
struct Cutoffs {
  double common = 0;
  std::span<const double> each{};

  [[nodiscard]] double between(std::size_t i, std::size_t j) const {
    return each.empty() ? common : each[i] + each[j];
  }
};

/// Each point is wrapped into the periodic cell, which gives its *home* site, and gets a site for each image
/// within reach of that cell. The sites are sorted into a grid whose cells are as wide as the reach.
template <std::size_t D>
class PointGrid {
public:
  using Points = std::span<const std::array<double, D>>;

  /// There is at least one point, and all are valid. False if a grid would be slow for them: for cutoffs
  /// that differ greatly, or dense clumps that lie far apart.
  bool build(Points points, const Cutoffs& cutoffs, const Lattice<D>& lattice);

  [[nodiscard]] std::size_t cells() const { return starts_.size() - 1; }
  [[nodiscard]] const Site<D>& site(std::size_t index) const { return sites_[index]; }

  /// Calls `visit(site, query)` on the home sites of some cells, with `block` holding all that are near.
  void for_each_home(std::size_t first_cell, std::size_t end_cell, bool full, SiteBlock& block,
                     auto visit) const {
    for (std::size_t cell = first_cell; cell < end_cell; ++cell) {
      bool gathered = false;
      for (std::size_t i = starts_[cell]; i < starts_[cell + 1]; ++i) {
        if ((columns_.key[i] & 3) != home_key) continue;
        if (!gathered) gather_around(cell, block);
        gathered = true;
        const auto& [x, y, z] = columns_.position;
        const float radius = columns_.has_radii ? columns_.radius[i] : common_cutoff_;
        visit(sites_[i], ScanQuery{{x[i], y[i], z[i]}, radius, tolerance_, columns_.key[i], full});
      }
    }
  }

private:
  using Vector = std::array<double, D>;
  using Shift = std::array<std::int32_t, D>;

  /// A site that has not been sorted yet.
  struct Draft {
    std::array<float, D> position;  // in cells
    std::uint32_t cell;
    std::int32_t key;
    Shift shift;
  };

  /// The periods to a point's home site, and the range of those to its images.
  struct Periods {
    Shift home;
    ImageRange<D> images;
  };

  static constexpr std::int32_t home_key = 1;

  /// Four times the point, plus 0, 1 or 2 as the image is behind the home site, is it, or is ahead of it. A
  /// half list is then the keys above a point's own.
  static std::int32_t key_of(std::size_t point, const Shift& shift, const Shift& home) {
    return static_cast<std::int32_t>(4 * point) + home_key + (shift > home) - (shift < home);
  }

  [[nodiscard]] Periods periods_of(const Vector& point, std::size_t index, const Lattice<D>& lattice) const;
  std::size_t lay_out(Points points, double reach, const Lattice<D>& lattice);
  void draft_sites(Points points, const Lattice<D>& lattice, std::size_t most);
  void sort_sites(Points points, const Cutoffs& cutoffs, CountingSort<std::uint32_t> sort);
  void gather_around(std::size_t cell, SiteBlock& block) const;

  Vector reach_in_periods_{}, corner_{};
  double cells_per_unit_ = 0;
  std::array<std::size_t, D> sizes_{};  // in cells, with one on every side that holds no home site
  float common_cutoff_ = 0, tolerance_ = 0;
  List<Draft> drafts_;
  List<std::uint32_t> starts_;
  Buffer<Site<D>> sites_;
  SiteColumns columns_;
};

}  // namespace abut::detail
