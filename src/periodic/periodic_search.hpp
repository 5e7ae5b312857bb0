// A search in space that wraps around. Any method searches the shapes' images as it would other boxes. A pair
// of images is kept if it is the one that stands for its (a, b, shift), and passes the exact test.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/finder_input.hpp>
#include <abut/periodic.hpp>

#include "periodic/images.hpp"
#include "periodic/lattice.hpp"
#include "search/subset_search.hpp"
#include "support/buffer.hpp"

namespace abut::detail {

template <std::size_t D, class T>
class PeriodicSearch {
public:
  /// Checks the cell and the shapes, and makes the images. The input's arrays must outlast the calls below.
  void make_images(const FinderInput<D, T>& input, OverlapRule rule, const Workers& workers);

  [[nodiscard]] const Lattice<D>& lattice() const { return lattice_; }
  /// For a side of a Pair.
  [[nodiscard]] const Images<D, T>& images(std::size_t side) const {
    return images_[input_.two_sets ? side : 0];
  }

  /// Whether the shapes reach across so many cells that most pairs of images would be repeats.
  [[nodiscard]] bool has_many_images() const;
  /// For that case: searches only those of some images against each other that are not sure to be repeats.
  Stats search_without_repeats(const Search<D, T>& whole, const Subsets& subsets, BroadPhase<D, T>& method,
                               PairOutput& output);

  /// Writes what those pairs of images stand for that are kept, in their order, and returns how many they
  /// are. Any thread may call it.
  std::size_t decide(std::span<const Pair> pairs, ImagePair<D>* results) const;

private:
  std::size_t decide_batch(std::span<const Pair> pairs, ImagePair<D>* results) const;
  std::size_t list_moved(std::span<const Pair> pairs, std::int32_t* positions) const;
  [[nodiscard]] bool resolve(Pair of_images, ImagePair<D>& pair) const;
  [[nodiscard]] bool overlap(const ImagePair<D>& pair) const;

  FinderInput<D, T> input_{ShapeSpan<D, T>()};
  OverlapRule rule_;
  Lattice<D> lattice_;
  std::array<Images<D, T>, 2> images_;
  std::array<Buffer<std::uint32_t>, 2> by_earlier_axes_;
  SubsetSearch<D, T> parts_;
};

}  // namespace abut::detail
