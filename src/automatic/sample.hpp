// What the planner knows of a region: counts among the pairs of a few of its boxes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "automatic/coarse.hpp"
#include "automatic/region.hpp"

namespace abut::detail {

/// For each subset of the axes, as a bit mask: the mean product of a box's extents, as shares of the range.
using MeanExtents = std::array<double, 8>;

/// About the square root of a region's boxes. Its pairs are then about as many as one box has in the whole
/// region, so counting among them estimates the work for each box, with no notion of mean size or density.
template <std::size_t D, class T>
class Sample {
public:
  explicit Sample(const Region<D, T>& region);

  /// Spreads its ticks over the bulk of the boxes; giants and outliers are clamped.
  [[nodiscard]] const Quantizer<D, T>& quantizer() const { return quantizer_; }

  /// The share of pairs whose coarse boxes overlap on `axis`. Never 0.
  [[nodiscard]] double overlap_share(std::size_t axis) const {
    return (overlaps_[axis] + 0.5) / (pairs() + 0.5);
  }
  /// How much denser the boxes are on `axis`, on average, than if they filled the range evenly. From 1 to 2.
  [[nodiscard]] double crowding(std::size_t axis) const;
  /// The share of pairs that truly overlap. It errs high, since a sample sees few.
  [[nodiscard]] double pair_share() const;
  /// The share of pairs that are still together in a tile after a cut, counting each such tile.
  [[nodiscard]] double share_left_by(const Grid& grid) const;
  /// The share of pairs that would still overlap on the best axis for the directions of their two boxes.
  [[nodiscard]] double share_left_by_shape() const;
  /// The share of pairs that a CellIndex of `listed_set` would test.
  [[nodiscard]] double share_left_by_index(std::size_t listed_set, const Grid& grid,
                                           const Reach& reach) const;
  /// The pairs whose coarse boxes meet, but whose shapes are flat on a common axis.
  [[nodiscard]] int flat_pairs(FlatAxes flat_axes) const;

  struct Cut {
    Quantizer<D, T> quantizer;
    Grid grid;
    double share_left;
  };
  /// The one plane that parts most pairs. It finds gaps between long boxes, which even bands would miss.
  [[nodiscard]] Cut best_cut() const;

  /// Whether boxes on `axis` gather in clumps that a sort into so many equal buckets would not tell apart.
  [[nodiscard]] bool is_clumped(std::size_t axis, double buckets) const;
  /// Whether the ticks on `axis` are so wide, beside the boxes, that they make many false ties.
  [[nodiscard]] bool is_blurred(std::size_t axis) const;

  /// For the boxes of a set, each made longer by `padding`.
  [[nodiscard]] MeanExtents mean_extents(std::size_t set, const Reach& padding = {}) const;
  /// Extents that few boxes of a set exceed.
  [[nodiscard]] Reach reach(std::size_t set) const;

private:
  static constexpr std::size_t capacity = Block::capacity;

  void draw(const Region<D, T>& region);
  void fit_range(std::size_t axis);
  [[nodiscard]] double pairs() const;
  [[nodiscard]] int count_within(std::size_t axis, std::int32_t gap) const;
  [[nodiscard]] double share_left_by_cut(std::size_t axis, std::int16_t after_tick) const;
  template <class TicksOf>
  double share_in_same_tile(const Grid& grid, TicksOf ticks_of) const;
  template <class Sum, class Term>
  Sum sum_over_pairs(Term term) const;

  [[nodiscard]] std::size_t set_of(std::size_t i) const { return second_ > 0 && i >= second_ ? 1 : 0; }
  [[nodiscard]] std::size_t set_size() const { return second_ > 0 ? second_ : size_; }

  std::size_t size_;
  std::size_t second_;  // where the second set's boxes begin; 0 for one set
  std::array<std::uint32_t, capacity> ids_;
  std::array<Box<D, T>, capacity> boxes_;
  std::array<std::array<std::int16_t, capacity>, D> low_, high_;  // ticks, less half their range
  std::array<int, D> overlaps_;                                   // pairs, on each axis
  Quantizer<D, T> quantizer_;
};

}  // namespace abut::detail
