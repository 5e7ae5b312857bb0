// The periodic images of a set of shapes, as a list of search boxes that any method can take.
//
// One copy of the cell is home. A shape gets an image for each way in which whole periods bring a part of it
// there, so two shapes that overlap anywhere have images that meet. The home cell is then like a tile of
// `automatic`: an image may have begun *earlier* than the cell on some axes, and of all the pairs of images
// that stand for one (a, b, shift), exactly one has no axis on which both did.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <abut/detail/shape_span.hpp>

#include "geometry/predicates.hpp"
#include "periodic/lattice.hpp"
#include "support/buffer.hpp"
#include "support/list.hpp"
#include "support/prefetch.hpp"

namespace abut::detail {

/// Where the home cell begins, in periods. It is put where most shapes are, so that few need moving.
template <std::size_t D, class T>
std::array<double, D> choose_home(const ShapeSpan<D, T>& shapes, const Lattice<D>& lattice);

/// The home cell, less a rim. A box is inside it if, on every axis k,
///
///   |dot(duals[k], center) - middle[k]| + dot(|duals[k]|, half size) + dot(error_bound, magnitude) <
///   half_width
template <std::size_t D, class T>
struct InnerCell {
  std::array<std::array<T, D>, D> duals;
  std::array<T, D> middle;
  std::array<T, D> error_bound;  ///< Periods of error for each unit of a coordinate's magnitude.
  T half_width;
};

/// Image i, for each of the shapes, is of shape i, and is the shape itself if that reaches home.
template <std::size_t D, class T>
class Images {
public:
  using Shift = typename Lattice<D>::Shift;

  struct Image {
    std::uint32_t shape;
    Shift shift;
    std::uint8_t earlier;  ///< A bit for each axis on which it begins before the home cell.
  };

  struct Space {
    const Lattice<D>& lattice;
    std::array<double, D> home;
    OverlapRule rule;
    bool of_paths;  ///< The boxes are around the paths of the caller's shapes, and an error says so.
  };

  /// Room for the shapes' search boxes, which the caller writes first.
  Box<D, T>* start(std::size_t shapes) { return boxes_.overwrite(shapes); }

  /// Returns how many images there will be, beyond one for each shape. Throws Error for a shape that has no
  /// end of them, or is too far away.
  double count(const ShapeSpan<D, T>& shapes, const Space& space, std::span<const std::uint32_t> labels,
               std::string_view place);

  /// Makes the images that were counted.
  void make(const ShapeSpan<D, T>& shapes, const Space& space, std::size_t count);

  [[nodiscard]] std::span<const Box<D, T>> boxes() const { return {boxes_.data(), boxes_.size()}; }

  /// Whether every shape reaches home, so that its first image is the shape itself.
  [[nodiscard]] bool none_moved() const { return none_moved_; }
  /// Whether an image is a shape itself, with that shape's own search box.
  [[nodiscard]] bool unmoved(std::size_t image) const { return (states_[image] & moved) == 0; }

  /// If none has moved, only the copies have a record to fetch.
  HWY_INLINE void prefetch_image(std::uint32_t image) const {
    prefetch(states_.data() + image);
    prefetch(images_.data() + (none_moved() ? std::max<std::size_t>(image, shapes_) : image));
  }

  [[nodiscard]] Image operator[](std::uint32_t image) const {
    return unmoved(image) ? Image{image, {}, states_[image]} : images_[image];
  }

private:
  /// A shape that is not well inside the home cell.
  struct BoundaryShape {
    std::uint32_t shape;
    ImageRange<D> images;
  };

  static constexpr std::uint8_t moved = 1U << D;

  List<Box<D, T>> boxes_;
  List<std::uint8_t> states_;  // `moved`, or else the earlier axes
  Buffer<Image> images_;       // written only for those that have moved
  Buffer<std::uint32_t> outer_;
  List<BoundaryShape> boundary_;
  std::size_t shapes_ = 0;
  bool none_moved_ = true;
};

/// A shape with its margin, in double, with no rounding but that of the sums.
template <std::size_t D, class T>
HWY_INLINE Box<D, double> wide_bounds(const ShapeSpan<D, T>& shapes, std::size_t i, OverlapRule rule) {
  if (shapes.spheres) {
    Sphere<D, double> sphere{{}, shapes.spheres[i].radius};
    for (std::size_t d = 0; d < D; ++d) sphere.center[d] = shapes.spheres[i].center[d];
    return rule.search_box(sphere);
  }
  const Box<D, T> box = rule.margin == 0 ? shapes.boxes[i] : rule.search_box(shapes.boxes[i]);
  Box<D, double> wide;
  for (std::size_t d = 0; d < D; ++d) {
    wide.min[d] = box.min[d];
    wide.max[d] = box.max[d];
  }
  return wide;
}

}  // namespace abut::detail
