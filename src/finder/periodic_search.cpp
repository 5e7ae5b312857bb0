#include "finder/periodic_search.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "finder/check_shapes.hpp"
#include "geometry/exact_test.hpp"
#include "geometry/validation.hpp"
#include "search/image_kernels.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// Two images that are lowered on one axis repeat a pair. With a reach of many cells nearly all would, so
/// above this many images for each shape, only those are searched against each other that cannot.
constexpr std::size_t max_images_searched_at_once = 2;
/// Where more than one shape in this many lies outside the home cell, a third of the pairs or more have a
/// shift to work out, and setting them aside costs more than it saves.
constexpr std::size_t shapes_per_moved_shape = 5;

}  // namespace

template <std::size_t D, class T>
std::span<const ImagePair<D>> PeriodicSearch<D, T>::find(const ShapeSets<D, T>& sets,
                                                         const PeriodicCell<D>& cell, Stage<D, T>& stage,
                                                         ImageSink<D> sink) {
  sets_ = sets;
  lattice_ = Lattice<D>(cell);
  found_.clear();
  sink_ = stage.options.sorted ? ImageSink<D>() : sink;
  const std::size_t shapes = sets.first.size + sets.second.size;
  if (make_images(stage) > max_images_searched_at_once * shapes) {
    search_by_class(stage);
  } else if (images_[0].moved_shapes() + images_[1].moved_shapes() > shapes / shapes_per_moved_shape) {
    search_mostly_moved(stage);
  } else {
    search_mostly_unmoved(stage);
  }
  if (stage.options.sorted) sort();
  sink_ = sink;
  pass_on(stage);
  return {found_.data(), found_.size()};
}

template <std::size_t D, class T>
void PeriodicSearch<D, T>::pass_on(Stage<D, T>& stage) {
  if (!sink_ || found_.empty()) return;
  if (!stage.stopped) {
    stage.stats.pairs += found_.size();
    stage.stopped = !sink_({found_.data(), found_.size()});
  }
  found_.clear();
}

/// Returns how many there are, beyond one for each shape.
template <std::size_t D, class T>
std::size_t PeriodicSearch<D, T>::make_images(const Stage<D, T>& stage) {
  const std::array<ShapeSpan<D, T>, 2> shapes{sets_.first, sets_.second};
  for (std::size_t side = 0; side < 2; ++side) {
    require_indexable(shapes[side].size);
    check_shapes(shapes[side], stage.rule, images_[side].start(shapes[side].size),
                 place_of_set(side, sets_.two_sets), stage.workers);
  }
  const typename Images<D, T>::Space space{
      lattice_, choose_home(shapes[shapes[1].size > shapes[0].size], lattice_), stage.rule};
  std::array<double, 2> counts;
  for (std::size_t side = 0; side < 2; ++side)
    counts[side] = images_[side].count(shapes[side], space, place_of_set(side, sets_.two_sets));
  if (counts[0] + counts[1] > static_cast<double>(max_images)) reject_images();
  for (std::size_t side = 0; side < 2; ++side) {
    const auto count = static_cast<std::size_t>(counts[side]);
    require_indexable(shapes[side].size + count);
    images_[side].make(shapes[side], space, count);
  }
  return static_cast<std::size_t>(counts[0] + counts[1]);
}

template <std::size_t D, class T>
void PeriodicSearch<D, T>::search_mostly_moved(Stage<D, T>& stage) {
  const auto add = [&](std::span<const Pair> pairs) { add_moved(pairs, stage, false); };
  stage.stream({.first = images_[0].boxes(),
                .second = images_[1].boxes(),
                .two_sets = sets_.two_sets,
                .near_misses_allowed = true},
               {}, add);
}

/// Most pairs are of two shapes that have not moved, and are decided as in open space. The others wait until
/// the end, so that the order does not depend on where the batches end.
template <std::size_t D, class T>
void PeriodicSearch<D, T>::search_mostly_unmoved(Stage<D, T>& stage) {
  const bool refines = needs_refining(sets_, stage.rule);
  const ShapeArrays<D, T> first{
      .boxes = images_[0].boxes().data(), .spheres = sets_.first.spheres, .size = sets_.first.size};
  const ShapeArrays<D, T> second{.boxes = second_images().boxes().data(),
                                 .spheres = second_shapes().spheres,
                                 .size = second_shapes().size};
  const auto test = [&](std::span<const Pair> part, std::uint64_t* bits) {
    test_pairs(part, first, second, stage.rule, bits);
  };
  const auto add = [&](std::span<const Pair> pairs) {
    std::span<Pair> unmoved = set_aside_moved(pairs);
    if (refines) unmoved = unmoved.first(keep_marked_by(unmoved, test));
    write_unshifted(unmoved, found_.extend(unmoved.size()));
    pass_on(stage);
  };
  // The copies' ids lie past these arrays, where a fetch does no harm.
  const auto lookup = [](const ShapeSpan<D, T>& shapes) {
    return shapes.spheres ? Lookup(shapes.spheres) : Lookup();
  };
  set_aside_.clear();
  stage.stream({.first = images_[0].boxes(),
                .second = images_[1].boxes(),
                .two_sets = sets_.two_sets,
                .lookups = {lookup(sets_.first), lookup(second_shapes())},
                .near_misses_allowed = refines},
               {}, add);
  add_moved({set_aside_.data(), set_aside_.size()}, stage, true);
}

/// Returns the pairs in which neither image has moved.
template <std::size_t D, class T>
std::span<Pair> PeriodicSearch<D, T>::set_aside_moved(std::span<const Pair> pairs) {
  Pair* const unmoved = batch_.reserve(pairs.size());
  Pair* const moved = set_aside_.reserve(set_aside_.size() + pairs.size()) + set_aside_.size();
  const Images<D, T>&first = images_[0], &second = second_images();
  std::size_t count = 0;
  if (first.none_moved() && second.none_moved()) {
    const Pair end{static_cast<std::uint32_t>(sets_.first.size),
                   static_cast<std::uint32_t>(second_shapes().size)};
    count = split_pairs(pairs, end, unmoved, moved);
  } else {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const Pair pair = pairs[i];
      unmoved[count] = pair;
      moved[i - count] = pair;
      count += std::size_t{first.unmoved(pair.a)} & std::size_t{second.unmoved(pair.b)};
    }
  }
  set_aside_.set_size(set_aside_.size() + pairs.size() - count);
  return {unmoved, count};
}

template <std::size_t D, class T>
void PeriodicSearch<D, T>::search_by_class(Stage<D, T>& stage) {
  classes_[0].build(images_[0]);
  if (sets_.two_sets) classes_[1].build(images_[1]);
  const Classes &first = classes_[0], &second = classes_[sets_.two_sets];
  for (unsigned x = 0; x < 1U << D; ++x) {
    for (unsigned y = sets_.two_sets ? 0 : x; y < 1U << D; ++y) {
      if ((x & y) != 0) continue;
      const auto add = [&](std::span<const Pair> pairs) {
        Pair* const images = batch_.reserve(pairs.size());
        for (std::size_t i = 0; i < pairs.size(); ++i)
          images[i] = {first.images[first.starts[x] + pairs[i].a],
                       second.images[second.starts[y] + pairs[i].b]};
        add_moved({images, pairs.size()}, stage, false);
      };
      const bool two_sets = sets_.two_sets || x != y;
      stage.stream({.first = first[x],
                    .second = two_sets ? second[y] : std::span<const Box<D, T>>(),
                    .two_sets = two_sets,
                    .near_misses_allowed = true},
                   {}, add);
    }
  }
}

template <std::size_t D, class T>
void PeriodicSearch<D, T>::Classes::build(const Images<D, T>& from) {
  const std::size_t count = from.boxes().size();
  boxes.reserve(count);
  images.reserve(count);
  starts.fill(0);
  for (std::uint32_t i = 0; i < count; ++i) ++starts[from[i].lowered + 1U];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  auto next = starts;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::size_t place = next[from[i].lowered]++;
    boxes[place] = from.boxes()[i];
    images[place] = i;
  }
}

/// Adds those pairs of images that own their (a, b, shift) and pass the exact test.
template <std::size_t D, class T>
void PeriodicSearch<D, T>::add_moved(std::span<const Pair> pairs, Stage<D, T>& stage, bool unmoved_are_done) {
  constexpr std::size_t batch = 256;  // listed first, so that their shapes' cache misses overlap
  const Images<D, T>&first = images_[0], &second = second_images();
  const bool one_set = !sets_.two_sets, none_moved = first.none_moved() && second.none_moved();
  for (std::size_t begin = 0; begin < pairs.size() && !stage.stopped; begin += batch) {
    std::array<ImagePair<D>, batch> owned;
    std::size_t count = 0;
    const std::span<const Pair> part = pairs.subspan(begin, std::min(batch, pairs.size() - begin));
    for (const Pair images : part) {
      first.prefetch(images.a);
      second.prefetch(images.b);
    }
    for (const Pair images : part) {
      const auto a = first[images.a], b = second[images.b];
      bool turned = one_set && a.shape > b.shape;
      if (one_set && a.shape == b.shape) turned = a.shift > b.shift;
      const std::int32_t sign = turned ? -1 : 1;
      ImagePair<D>& pair = owned[count];
      pair.a = turned ? b.shape : a.shape;
      pair.b = turned ? a.shape : b.shape;
      std::int32_t any_shift = 0;
      for (std::size_t k = 0; k < D; ++k) {
        pair.shift[k] = sign * (b.shift[k] - a.shift[k]);
        any_shift |= pair.shift[k];
      }
      const bool both_unmoved = none_moved || (first.unmoved(a.shape) && second.unmoved(b.shape));
      const bool done = unmoved_are_done & (any_shift == 0) & both_unmoved;
      count += ((a.lowered & b.lowered) == 0) & !done;
    }
    for (std::size_t i = 0; i < count; ++i) {
      prefetch_shape(sets_.first, owned[i].a);
      prefetch_shape(second_shapes(), owned[i].b);
    }
    ImagePair<D>* const added = found_.reserve(found_.size() + count) + found_.size();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      added[kept] = owned[i];
      kept += overlap(owned[i], stage.rule);
    }
    found_.set_size(found_.size() + kept);
    pass_on(stage);
  }
}

/// The exact test, with `b` moved by its offset in double.
template <std::size_t D, class T>
bool PeriodicSearch<D, T>::overlap(const ImagePair<D>& pair, OverlapRule rule) const {
  const ShapeSpan<D, T>&first = sets_.first, &second = second_shapes();
  const std::array<double, D> offset = lattice_.offset(pair.shift);
  const auto sphere_at = [](const Sphere<D, T>& sphere, auto place) {
    Sphere<D, double> placed{{}, sphere.radius};
    for (std::size_t d = 0; d < D; ++d) placed.center[d] = place(double{sphere.center[d]}, d);
    return placed;
  };
  if (first.spheres && second.spheres) {
    const Sphere<D, T>& a = first.spheres[pair.a];
    const auto from_a = [&](double x, std::size_t d) { return (x - double{a.center[d]}) + offset[d]; };
    return rule(Sphere<D, double>{{}, a.radius}, sphere_at(second.spheres[pair.b], from_a));
  }

  // Boxes take the margin in their own precision, before the offset.
  const OverlapRule bare{rule.touching, 0};
  const auto with_margin = [&](Sphere<D, double> sphere) {
    sphere.radius += rule.margin;
    return sphere;
  };
  if (second.spheres) {
    const auto moved = [&](double x, std::size_t d) { return x + offset[d]; };
    return bare(wide_bounds(first, pair.a, rule), with_margin(sphere_at(second.spheres[pair.b], moved)));
  }
  Box<D, double> b = wide_bounds(second, pair.b, rule);
  for (std::size_t d = 0; d < D; ++d) {
    b.min[d] += offset[d];
    b.max[d] += offset[d];
  }
  if (first.boxes) return bare(wide_bounds(first, pair.a, rule), b);
  return bare(with_margin(sphere_at(first.spheres[pair.a], [](double x, std::size_t) { return x; })), b);
}

/// A radix sort brings each shape's pairs together, and those few are compared.
template <std::size_t D, class T>
void PeriodicSearch<D, T>::sort() {
  const std::size_t count = found_.size();
  if (count > std::numeric_limits<std::uint32_t>::max()) return std::sort(found_.begin(), found_.end());
  const std::span<Pair> keys(batch_.reserve(count), count);
  for (std::uint32_t i = 0; i < count; ++i) keys[i] = {found_[i].a, i};
  sorter_.sort(keys);
  ImagePair<D>* const sorted = sorted_.overwrite(count);
  for (std::size_t i = 0; i < count; ++i) sorted[i] = found_[keys[i].b];
  for (std::size_t begin = 0, end = 1; begin < count; begin = end++) {
    while (end < count && keys[end].a == keys[begin].a) ++end;
    std::sort(sorted + begin, sorted + end);
  }
  found_.swap(sorted_);
  sorted_.reserve(count);  // the next search fills this one
}

ABUT_INSTANTIATE_CLASS(PeriodicSearch);

}  // namespace abut::detail
