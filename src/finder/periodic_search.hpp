#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/detail/shape_span.hpp>
#include <abut/periodic.hpp>

#include "finder/stage.hpp"
#include "geometry/lattice.hpp"
#include "search/images.hpp"
#include "search/sort_pairs.hpp"
#include "support/buffer.hpp"
#include "support/list.hpp"

namespace abut::detail {

template <std::size_t D>
using ImageSink = FunctionRef<bool(std::span<const ImagePair<D>>)>;

/// The method searches the shapes' images as it would any boxes, and its pairs are turned into shifts.
template <std::size_t D, class T>
class PeriodicSearch {
public:
  /// With a sink, the pairs go there, and none is returned.
  std::span<const ImagePair<D>> find(const ShapeSets<D, T>& sets, const PeriodicCell<D>& cell,
                                     Stage<D, T>& stage, ImageSink<D> sink = {});

private:
  /// One set's images, in order of their lowered axes.
  struct Classes {
    Buffer<Box<D, T>> boxes;
    Buffer<std::uint32_t> images;
    std::array<std::size_t, (1U << D) + 1> starts{};

    void build(const Images<D, T>& from);
    [[nodiscard]] std::span<const Box<D, T>> operator[](unsigned lowered) const {
      return {boxes.data() + starts[lowered], starts[lowered + 1] - starts[lowered]};
    }
  };

  std::size_t make_images(const Stage<D, T>& stage);
  void search_mostly_moved(Stage<D, T>& stage);
  void search_mostly_unmoved(Stage<D, T>& stage);
  void search_by_class(Stage<D, T>& stage);
  std::span<Pair> set_aside_moved(std::span<const Pair> pairs);
  void add_moved(std::span<const Pair> pairs, Stage<D, T>& stage, bool unmoved_are_done);
  void pass_on(Stage<D, T>& stage);
  [[nodiscard]] bool overlap(const ImagePair<D>& pair, OverlapRule rule) const;
  void sort();

  [[nodiscard]] const Images<D, T>& second_images() const { return images_[sets_.two_sets]; }
  [[nodiscard]] const ShapeSpan<D, T>& second_shapes() const {
    return sets_.two_sets ? sets_.second : sets_.first;
  }

  ShapeSets<D, T> sets_;  // those of the search that is running
  ImageSink<D> sink_;     // null while the pairs are to be kept
  Lattice<D> lattice_;
  std::array<Images<D, T>, 2> images_;
  std::array<Classes, 2> classes_;
  Buffer<Pair> batch_;
  List<Pair> set_aside_;
  List<ImagePair<D>> found_, sorted_;
  PairSorter sorter_;
};

}  // namespace abut::detail
