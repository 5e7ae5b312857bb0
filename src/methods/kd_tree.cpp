// The k-d tree: a region is cut in two across the axis on which its boxes are most spread out, at their
// median, so the tree stays balanced however they cluster. After Bentley, "Multidimensional Binary Search
// Trees Used for Associative Searching" (1975). The building and searching are in parts/loose_tree.hpp.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "methods/parts/loose_tree.hpp"
#include "search/broad_phase.hpp"
#include "support/assert.hpp"
#include "support/sampler.hpp"

namespace abut::detail {
namespace {

template <std::size_t D, class T>
class KdTree final : public LooseTreeMethod<D, T> {
public:
  KdTree()
      : LooseTreeMethod<D, T>({.leaf_size = leaf_size, .root_region = as_it_is, .split = cut_at_median}) {}

private:
  using Item = CentredBox<D, T>;

  /// Below this, testing every pair costs less than another cut.
  static constexpr std::size_t leaf_size = 16;
  /// Odd, so that there is a middle one.
  static constexpr std::size_t max_samples = 63;

  enum Part : std::uint8_t { lower, upper, oversized };

  static Box<D, T> as_it_is(const Box<D, T>& bounds) { return bounds; }

  static std::size_t widest_axis(const Box<D, T>& box) {
    std::size_t widest = 0;
    for (std::size_t d = 1; d < D; ++d)
      if (box.max[d] - box.min[d] > box.max[widest] - box.min[widest]) widest = d;
    return widest;
  }

  /// The median of a sample balances the tree nearly as well as the true one, and costs far less.
  static T median_centre(std::span<const Item> items, std::size_t axis) {
    std::array<T, max_samples> sample;
    const std::size_t count = std::min(static_cast<std::size_t>(std::sqrt(items.size())) | 1, sample.size());
    const Sampler sampler(items.size(), count);
    for (std::size_t i = 0; i < count; ++i) sample[i] = items[sampler[i]].centre[axis];
    const auto median = sample.begin() + static_cast<std::ptrdiff_t>(count / 2);
    std::nth_element(sample.begin(), median, sample.begin() + static_cast<std::ptrdiff_t>(count));
    return *median;
  }

  static void cut_at_median(Split<D, T>& split) {
    const std::size_t axis = widest_axis(split.centres);
    const T low = split.centres.min[axis], high = split.centres.max[axis];
    ABUT_ASSERT(low <= high);
    // Centres on the cut go to the lower side, so it must lie below the highest of them.
    const T cut =
        std::min(median_centre(split.items, axis), std::nextafter(high, -std::numeric_limits<T>::infinity()));
    split.parts.fill(split.region);
    split.parts[lower].max[axis] = split.parts[upper].min[axis] = cut;

    // A box that is longer than the centres are spread would stretch either side over the other. Such boxes
    // get a subtree of their own, which is free to be cut on the axes where they are short.
    const T half_spread = high / 2 - low / 2;
    const auto is_oversized = [=](const Item& item) { return item.half_side(axis) > half_spread; };
    const bool set_aside = !std::ranges::all_of(split.items, is_oversized);
    std::ranges::transform(split.items, split.part_of.begin(), [=](const Item& item) {
      const Part side = item.centre[axis] > cut ? upper : lower;
      return set_aside && is_oversized(item) ? oversized : side;
    });
  }
};

}  // namespace

ABUT_DEFINE_METHOD(make_kd_tree, KdTree)

}  // namespace abut::detail
