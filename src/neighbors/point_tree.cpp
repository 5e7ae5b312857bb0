#include "neighbors/point_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <string>

#include <abut/error.hpp>

#include "support/assert.hpp"
#include "support/cancel.hpp"
#include "support/errors.hpp"
#include "support/prefetch.hpp"
#include "support/sort.hpp"

namespace abut::detail {
namespace {

/// A kernel may read this far past a column's end.
constexpr std::size_t column_padding = 16;
/// Points that span more periods than this are wrapped. Up to it, a search merely tries a few more images.
constexpr double max_periods_unwrapped = 1.5;
/// A key has at most this many bits, which two passes of the radix sort cover.
constexpr int max_morton_bits = 22;
constexpr std::size_t max_digit_counts = std::size_t{2} << max_morton_bits / 2;
/// Below this depth, runs are cut in halves. Only coordinates that grow exponentially get there.
constexpr std::size_t max_depth_of_middle_cuts = max_point_tree_depth - 32;
/// The points lie all over memory, and are fetched this many turns before their own.
constexpr std::size_t points_ahead = 24;
constexpr std::size_t points_between_cancels = std::size_t{1} << 16;

/// Each number with `D - 1` zeros put between its bits.
template <std::size_t D>
constexpr auto spread_bits = [] {
  std::array<std::uint32_t, std::size_t{1} << max_morton_bits / D> table{};
  for (std::size_t x = 1; x < table.size(); ++x) table[x] = table[x / 2] << D | (x & 1U);
  return table;
}();

}  // namespace

template <std::size_t D>
class PointTree<D>::Builder {
public:
  Builder(PointTree& tree, const Input& input) : tree_(tree), input_(input), size_(input.points.size()) {}

  void build() {
    reserve();
    for (std::size_t row = 0; row < size_; ++row) entries_[row] = row;
    if (!input_.batch.empty()) sort_by_structure();

    // All are wrapped or none, so that a search has one case to tell.
    for_each_structure([&](std::uint32_t lattice, std::size_t begin, std::size_t end) {
      tree_.structures_.push_back(measure(lattice, begin, end));
    });
    tree_.is_wrapped_ = std::ranges::any_of(tree_.structures_, is_strewn);
    if (tree_.is_wrapped_) tree_.originals_.reserve(size_);

    Structure* structure = tree_.structures_.data();
    for_each_structure([&](std::uint32_t lattice, std::size_t begin, std::size_t end) {
      lattice_ = &input_.lattices[lattice];
      structure->root = static_cast<std::uint32_t>(tree_.nodes_.size());
      if (tree_.is_wrapped_)
        for (std::size_t k = 0; k < D; ++k) {
          structure->periods.min[k] = 0;
          structure->periods.max[k] = lattice_->periodic(k) ? 1 : 0;
        }
      cut(begin, end, 0, true);
      ++structure;
    });
  }

private:
  static std::uint32_t row_of(std::uint64_t entry) { return static_cast<std::uint32_t>(entry); }
  [[nodiscard]] std::uint32_t key_at(std::size_t i) const {
    return static_cast<std::uint32_t>(entries_[i] >> 32);
  }

  static bool is_strewn(const Structure& structure) {
    for (std::size_t k = 0; k < D; ++k)
      if (structure.periods.max[k] - structure.periods.min[k] > max_periods_unwrapped) return true;
    return false;
  }

  /// Calls `visit(i, point)` for the points of some entries, as they were given.
  void for_each_given(std::size_t begin, std::size_t end, auto visit) const {
    input_.points.visit([&](const auto* points) {
      for (std::size_t i = begin; i < end; ++i) {
        prefetch(points + row_of(entries_[std::min(i + points_ahead, size_ - 1)]));
        Point point;
        for (std::size_t d = 0; d < D; ++d) point[d] = points[row_of(entries_[i])][d];
        visit(i, point);
      }
    });
  }

  /// Calls `visit(i, position)`.
  void for_each_position(std::size_t begin, std::size_t end, auto visit) const {
    if (!tree_.is_wrapped_) return for_each_given(begin, end, visit);
    for_each_given(begin, end,
                   [&](std::size_t i, const Point& point) { visit(i, moved(point, shift_home(point))); });
  }

  [[nodiscard]] Shift shift_home(const Point& point) const {
    Shift periods;
    for (std::size_t k = 0; k < D; ++k) periods[k] = -round_down(dot(lattice_->dual(k), point));
    return lattice_->shift_of(periods);
  }

  [[nodiscard]] Point moved(Point point, const Shift& shift) const {
    const Point offset = lattice_->offset(shift);
    for (std::size_t d = 0; d < D; ++d) point[d] += offset[d];
    return point;
  }

  void reserve() {
    tree_.structures_.clear();
    tree_.nodes_.clear();
    tree_.nodes_.reserve(4 * size_ / max_leaf_points + 1);
    tree_.has_cutoffs_ = !input_.cutoffs.empty();
    const auto pad = [&](auto* column) { std::fill_n(column + size_, column_padding, 0); };
    pad(tree_.rows_.overwrite(size_ + column_padding));
    tree_.rows_.set_size(size_);
    for (Buffer<double>& column : tree_.positions_) pad(column.reserve(size_ + column_padding));
    if (tree_.has_cutoffs_) pad(tree_.cutoffs_.reserve(size_ + column_padding));
    entries_ = tree_.entries_.reserve(size_);
  }

  void sort_by_structure() {
    if (std::ranges::is_sorted(input_.batch)) return;
    for (std::size_t row = 0; row < size_; ++row) entries_[row] |= std::uint64_t{input_.batch[row]} << 32;
    sort_by_key(0, size_, static_cast<int>(std::bit_width(std::ranges::max(input_.batch))));
    for (std::size_t i = 0; i < size_; ++i) entries_[i] = row_of(entries_[i]);
  }

  /// Calls `visit(lattice, begin, end)` for the entries of each.
  void for_each_structure(auto visit) const {
    for (std::size_t begin = 0, end = 0; begin < size_; begin = end) {
      const auto number_at = [&](std::size_t i) { return input_.batch[row_of(entries_[i])]; };
      end = input_.batch.empty() ? size_ : begin + 1;
      while (end < size_ && number_at(end) == number_at(begin)) ++end;
      visit(input_.lattices.size() == 1 ? 0 : number_at(begin), begin, end);
    }
  }

  [[nodiscard]] Structure measure(std::uint32_t index, std::size_t begin, std::size_t end) const {
    const Lattice<D>& lattice = input_.lattices[index];
    if (lattice.is_open()) return {0, index, {}, 0};
    PointBounds<D> periods;
    Point largest{};
    for_each_given(begin, end, [&](std::size_t i, const Point& point) {
      Point place;
      double furthest = 0;
      for (std::size_t d = 0; d < D; ++d) {
        place[d] = dot(lattice.dual(d), point);
        largest[d] = std::max(largest[d], std::abs(point[d]));
        furthest += std::abs(place[d]);
      }
      if (!lattice.can_shift(furthest + 2)) require_shift(lattice, place, row_of(entries_[i]));
      periods.include(place);
    });
    return {0, index, periods, lattice.most_periods(largest)};
  }

  HWY_NOINLINE void require_shift(const Lattice<D>& lattice, const Point& place, std::size_t row) const {
    if (std::ranges::all_of(place, [&](double x) { return lattice.can_shift(std::abs(x) + 2); })) return;
    fail(Error::Cause::out_of_range, row,
         "point " + std::to_string(row).append(input_.place) +
             ": it is so many cells from the origin that its shift would pass 2^30");
  }

  /// The sort is stable.
  void sort_by_key(std::size_t begin, std::size_t end, int bits) {
    const std::size_t count = end - begin, digits = std::min(max_digit_counts, 8 * std::bit_ceil(count));
    std::uint64_t* const scratch = tree_.scratch_.reserve(count);
    const std::uint64_t* const sorted = radix_sort(std::span(entries_ + begin, count), scratch,
                                                   std::span(tree_.digit_counts_.reserve(digits), digits), 32,
                                                   32 + bits, [](std::uint64_t entry) { return entry; });
    if (sorted == scratch) std::copy_n(scratch, count, entries_ + begin);
  }

  /// Gives the entries their places on a curve through the cube around them, and sorts them.
  HWY_NOINLINE void sort_along_curve(std::size_t begin, std::size_t end) {
    PointBounds<D> bounds;
    for_each_position(begin, end, [&](std::size_t, const Point& position) { bounds.include(position); });
    if (bounds.widest() == 0) return;

    constexpr int axes = D;
    const int axis_bits =
        std::min(static_cast<int>(std::bit_width(end - begin)) + axes - 1, max_morton_bits) / axes;
    const double steps = (1 << axis_bits) - 0.01;  // so that the far face is still inside
    const double scale = std::min(steps / bounds.widest(), std::numeric_limits<double>::max());
    for_each_position(begin, end, [&, corner = bounds.min](std::size_t i, const Point& position) {
      std::uint64_t key = 0;
      for (std::size_t d = 0; d < D; ++d)
        key |= spread_bits<D>[static_cast<std::int32_t>((position[d] - corner[d]) * scale)] << d;
      entries_[i] = key << 32 | row_of(entries_[i]);
    });
    sort_by_key(begin, end, axis_bits * axes);
  }

  /// Appends the node for some entries, and all that lie below it.
  void cut(std::size_t begin, std::size_t end, std::size_t depth, bool may_sort) {
    ABUT_ASSERT(depth < max_point_tree_depth);
    if (end - begin <= max_leaf_points) return add_leaf(begin, end);
    if (end - begin > points_between_cancels) check_cancelled(input_.canceller);
    if (may_sort && key_at(begin) == key_at(end - 1)) sort_along_curve(begin, end);

    const std::uint32_t differing = key_at(begin) ^ key_at(end - 1);
    std::size_t middle = begin + (end - begin) / 2;
    if (differing != 0 && depth < max_depth_of_middle_cuts) {
      const std::uint64_t bit = std::uint64_t{std::bit_floor(differing)} << 32;
      const auto is_below = [=](std::uint64_t entry) { return (entry & bit) == 0; };
      middle = static_cast<std::size_t>(std::partition_point(entries_ + begin, entries_ + end, is_below) -
                                        entries_);
    }
    const std::size_t index = tree_.nodes_.size();
    tree_.nodes_.extend(1);
    cut(begin, middle, depth + 1, differing != 0);
    cut(middle, end, depth + 1, differing != 0);
    fit_branch(index);
  }

  HWY_NOINLINE void fit_branch(std::size_t index) {
    const PointNode<D>&first = tree_.nodes_[index + 1], &second = tree_.nodes_[first.after];
    PointBounds<D> bounds;
    bounds.include(first.box.min, first.box.max);
    bounds.include(second.box.min, second.box.max);
    const bool is_heap =
        first.is_heap && second.is_heap && tree_.given(first.begin) == tree_.given(second.begin);
    tree_.nodes_[index] = {
        bounds, std::max(first.cutoff, second.cutoff), first.begin, second.end, second.after, is_heap};
  }

  HWY_NOINLINE void add_leaf(std::size_t begin, std::size_t end) {
    PointBounds<D> bounds;
    const auto put = [&](std::size_t site, const Point& position) {
      tree_.rows_[site] = row_of(entries_[site]);
      for (std::size_t d = 0; d < D; ++d) tree_.positions_[d][site] = position[d];
      bounds.include(position);
    };
    if (tree_.is_wrapped_) {
      for_each_given(begin, end, [&](std::size_t site, const Point& point) {
        tree_.originals_[site] = {point, shift_home(point)};
        put(site, moved(point, tree_.originals_[site].shift));
      });
    } else {
      for_each_given(begin, end, put);
    }

    double cutoff = 0;
    for (std::size_t site = begin; site < end && tree_.has_cutoffs_; ++site) {
      tree_.cutoffs_[site] = input_.cutoffs[tree_.rows_[site]];
      cutoff = std::max(cutoff, tree_.cutoffs_[site]);
    }
    bool is_heap = bounds.widest() == 0;
    for (std::size_t site = begin; site < end && is_heap; ++site)
      is_heap = tree_.given(site) == tree_.given(begin);
    const auto narrow = [](std::size_t x) { return static_cast<std::uint32_t>(x); };
    tree_.nodes_.push_back(
        {bounds, cutoff, narrow(begin), narrow(end), narrow(tree_.nodes_.size() + 1), is_heap});
  }

  PointTree& tree_;
  const Input& input_;
  std::size_t size_;
  std::uint64_t* entries_ = nullptr;
  const Lattice<D>* lattice_ = nullptr;  // of the structure in hand
};

template <std::size_t D>
void PointTree<D>::build(const Input& input) {
  Builder(*this, input).build();
}

template class PointTree<2>;
template class PointTree<3>;

}  // namespace abut::detail
