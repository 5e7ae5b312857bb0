// The quadtree, an octree in 3D: a square is cut into equal quarters for as long as it contains too many
// boxes. It is loose, after Ulrich, "Loose Octrees" (Game Programming Gems, 2000): a box goes by its centre
// and may hang over the edge of its square. The building and searching are in parts/loose_tree.hpp.
#include <algorithm>
#include <array>
#include <limits>

#include "methods/parts/loose_tree.hpp"
#include "search/broad_phase.hpp"

namespace abut::detail {
namespace {

template <std::size_t D, class T>
class Quadtree final : public LooseTreeMethod<D, T> {
public:
  Quadtree()
      : LooseTreeMethod<D, T>(
            {.leaf_size = leaf_size, .root_region = square_around, .split = cut_in_quarters}) {}

private:
  using Square = Box<D, T>;
  using Point = std::array<T, D>;

  /// Below this, testing every pair costs less than another cut, which makes twice the nodes in 3D.
  static constexpr std::size_t leaf_size = D == 2 ? 16 : 32;

  /// Quarters are numbered with a bit for each axis. One more part takes the boxes too large for them.
  static constexpr unsigned quarters = 1U << D, oversized = quarters;

  static T half_side(const Square& square) {
    T half = 0;
    for (std::size_t d = 0; d < D; ++d) half = std::max(half, square.max[d] / 2 - square.min[d] / 2);
    return half;
  }

  static Square square_around(const Box<D, T>& bounds) {
    const T half = half_side(bounds);
    Square square = bounds;
    for (std::size_t d = 0; d < D; ++d)
      square.max[d] = std::clamp(bounds.min[d] + half + half, bounds.max[d], std::numeric_limits<T>::max());
    return square;
  }

  /// Below the upper edge even where the two edges are adjacent numbers, so that halving always ends.
  static Point middle_of(const Square& square) {
    Point middle;
    for (std::size_t d = 0; d < D; ++d) {
      const T half_way = square.min[d] / 2 + square.max[d] / 2;
      middle[d] = square.min[d] < half_way && half_way < square.max[d] ? half_way : square.min[d];
    }
    return middle;
  }

  static unsigned quarter_of(const Point& point, const Point& middle) {
    unsigned quarter = 0;
    for (std::size_t d = 0; d < D; ++d) quarter |= static_cast<unsigned>(point[d] > middle[d]) << d;
    return quarter;
  }

  static Square region_of(unsigned quarter, Square square, const Point& middle) {
    for (std::size_t d = 0; d < D; ++d) ((quarter >> d & 1) != 0 ? square.min : square.max)[d] = middle[d];
    return square;
  }

  /// Skips the levels on which all the centres fall in one quarter: a distant box would make hundreds.
  static Square smallest_square_around(const Box<D, T>& centres, Square square) {
    for (;;) {
      const Point middle = middle_of(square);
      const unsigned quarter = quarter_of(centres.min, middle);
      if (quarter != quarter_of(centres.max, middle)) return square;
      square = region_of(quarter, square, middle);
    }
  }

  static void cut_in_quarters(Split<D, T>& split) {
    const Square square = smallest_square_around(split.centres, split.region);
    const Point middle = middle_of(square);
    for (unsigned part = 0; part < quarters; ++part) split.parts[part] = region_of(part, square, middle);
    split.parts[oversized] = square;

    // Boxes larger than the square would bloat a quarter, so they get a subtree of their own. In that
    // subtree all are oversized, and it is cut by centres like any other.
    const T half = half_side(square);
    const auto is_oversized = [&](const CentredBox<D, T>& item) { return half_side(item.box) > half; };
    const bool set_aside = !std::ranges::all_of(split.items, is_oversized);
    std::ranges::transform(split.items, split.part_of.begin(), [=](const CentredBox<D, T>& item) {
      return static_cast<std::uint8_t>(set_aside && is_oversized(item) ? oversized
                                                                       : quarter_of(item.centre, middle));
    });
  }
};

}  // namespace

ABUT_DEFINE_METHOD(make_quadtree, Quadtree)

}  // namespace abut::detail
