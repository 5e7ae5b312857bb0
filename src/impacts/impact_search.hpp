// A search among moving shapes. Any method searches the boxes around their paths, and each pair that it finds
// is cast.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>

#include <abut/detail/finder_input.hpp>
#include <abut/impact.hpp>

#include "impacts/time_of_impact.hpp"
#include "periodic/lattice.hpp"
#include "support/buffer.hpp"
#include "support/workers.hpp"

namespace abut::detail {

template <std::size_t D, class T>
class ImpactSearch {
public:
  /// Checks the shapes and their deltas. Returns the same input with the box around each path in place of
  /// each shape: movers with an impact have boxes that meet. The input's arrays must outlast the calls below.
  FinderInput<D, T> bound_paths(const FinderInput<D, T>& input, OverlapRule rule, const Workers& workers);

  /// Writes the impacts of those pairs that have one, in their order, and returns how many they are.
  std::size_t decide(std::span<const Pair> pairs, Impact<D, T>* impacts) const {
    return impacts_among(pairs, movers_[0], movers_[1], rule_, impacts);
  }
  /// The same for one pair in a periodic cell. `b` is moved by its offset in double.
  bool decide(const ImagePair<D>& pair, const Lattice<D>& lattice, ImageImpact<D, T>& impact) const;

private:
  OverlapRule rule_;
  std::array<Movers<D, T>, 2> movers_;
  std::array<Buffer<Box<D, T>>, 2> grown_, paths_;
};

/// Ascending (t, a, b), and then shift, for a RecordSorter.
class ImpactOrder {
public:
  ImpactOrder(std::size_t first_size, std::size_t second_size)
      : b_bits_(static_cast<int>(std::bit_width(second_size))),
        spare_bits_(64 - b_bits_ - static_cast<int>(std::bit_width(first_size))) {}

  /// The lower half of the keys is for those at t = 0, which are often most, and holds the top of (a, b).
  std::uint32_t operator()(const auto& impact) const {
    const auto by_pair =
        static_cast<std::uint32_t>((std::uint64_t{impact.a} << b_bits_ | impact.b) << spare_bits_ >> 33);
    const std::uint32_t by_time = 1U << 31 | static_cast<std::uint32_t>(double{impact.t} * (0x1p31 - 1));
    const std::uint32_t at_start = 0 - std::uint32_t{impact.t == 0};  // a branch would be a toss-up
    return (by_pair & at_start) | (by_time & ~at_start);
  }
  template <std::size_t D, class T>
  bool operator()(const Impact<D, T>& x, const Impact<D, T>& y) const {
    return std::tie(x.t, x.a, x.b) < std::tie(y.t, y.a, y.b);
  }
  template <std::size_t D, class T>
  bool operator()(const ImageImpact<D, T>& x, const ImageImpact<D, T>& y) const {
    return std::tie(x.t, x.a, x.b, x.shift) < std::tie(y.t, y.a, y.b, y.shift);
  }

private:
  int b_bits_, spare_bits_;
};

}  // namespace abut::detail
