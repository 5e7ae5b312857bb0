#include "periodic/periodic_search.hpp"

#include <algorithm>

#include "geometry/exact_test.hpp"
#include "geometry/search_boxes.hpp"
#include "geometry/validation.hpp"
#include "support/prefetch.hpp"
#include "support/sort.hpp"

#define HWY_TARGET_INCLUDE "periodic/periodic_search.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

/// Lists each i for which pairs[i].a >= end.a or pairs[i].b >= end.b. Returns how many those are.
std::size_t list_beyond(std::span<const Pair> pairs, Pair end, std::int32_t* found) {
  const Ints last_a = splat(static_cast<std::int32_t>(end.a - 1)),
             last_b = splat(static_cast<std::int32_t>(end.b - 1));
  std::size_t count = 0, i = 0;
  for (; i + int_lanes <= pairs.size(); i += int_lanes) {
    Ints a, b;
    hn::LoadInterleaved2(IntTag(), reinterpret_cast<const std::int32_t*>(&pairs[i]), a, b);
    count += append_chosen(positions(i), hn::Or(hn::Gt(a, last_a), hn::Gt(b, last_b)), found + count);
  }
  for (; i < pairs.size(); ++i) {
    found[count] = static_cast<std::int32_t>(i);
    count += pairs[i].a >= end.a || pairs[i].b >= end.b;
  }
  return count;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {
namespace {

/// Above this many more images for each shape, the repeats are left out of the search.
constexpr std::size_t max_images_searched_at_once = 2;
/// Pairs are decided this many at a time, so that the cache misses of the moved ones overlap.
constexpr std::size_t image_batch = 256;

}  // namespace

template <std::size_t D, class T>
void PeriodicSearch<D, T>::make_images(const FinderInput<D, T>& input, OverlapRule rule,
                                       const Workers& workers) {
  input_ = input;
  rule_ = rule;
  lattice_ = Lattice<D>(*input.cell);
  for (std::size_t set = 0; set < input.sets(); ++set)
    check_shapes(input, set, rule, images_[set].start(input.shapes(set).size), workers);

  const ShapeSpan<D, T>& larger = input.shapes(input.second.size > input.first.size ? 1 : 0);
  const typename Images<D, T>::Space space{lattice_, choose_home(larger, lattice_), rule,
                                           input.motion != nullptr};
  std::array<double, 2> counts{};
  for (std::size_t set = 0; set < input.sets(); ++set)
    counts[set] =
        images_[set].count(input.shapes(set), space, input.labels(set), place_of_set(set, input.two_sets));
  if (counts[0] + counts[1] > static_cast<double>(max_images)) reject_images();
  for (std::size_t set = 0; set < input.sets(); ++set) {
    const auto count = static_cast<std::size_t>(counts[set]);
    require_indexable(input.shapes(set).size + count);
    images_[set].make(input.shapes(set), space, count);
  }
}

template <std::size_t D, class T>
bool PeriodicSearch<D, T>::has_many_images() const {
  return images(0).boxes().size() + images(1).boxes().size() >
         (1 + max_images_searched_at_once) * (input_.shapes(0).size + input_.shapes(1).size);
}

/// The images are sorted by their earlier axes, and two kinds that share one are never searched. A shape that
/// has not moved counts as having none, since it stands for itself; see `resolve`.
template <std::size_t D, class T>
Stats PeriodicSearch<D, T>::search_without_repeats(const Search<D, T>& whole, const Subsets& subsets,
                                                   BroadPhase<D, T>& method, PairOutput& output) {
  constexpr std::size_t kinds = 1U << D;
  std::array<std::array<Subset, kinds>, 2> of_kind;
  for (std::size_t set = 0; set < input_.sets(); ++set) {
    const Subset all = set == 0 ? subsets.first : subsets.second;
    const Images<D, T>& own = images_[set];
    std::uint32_t* const sorted = by_earlier_axes_[set].reserve(all.size());
    std::array<std::size_t, kinds + 1> starts;
    counting_sort(
        all.size(), starts.data(), kinds,
        [&](std::size_t i) { return own.unmoved(all[i]) ? 0U : own[all[i]].earlier; },
        [&](std::size_t i, std::size_t place) { sorted[place] = all[i]; });
    for (std::size_t x = 0; x < kinds; ++x) of_kind[set][x] = {sorted + starts[x], sorted + starts[x + 1]};
  }

  Stats total;
  for (std::size_t x = 0; x < kinds; ++x) {
    for (std::size_t y = input_.two_sets ? 0 : x; y < kinds; ++y) {
      const Subsets part{of_kind[0][x], of_kind[input_.sets() - 1][y], input_.two_sets || x != y};
      if ((x & y) == 0) add_work(total, parts_.search(whole, part, method, output));
    }
  }
  return total;
}

template <std::size_t D, class T>
std::size_t PeriodicSearch<D, T>::decide(std::span<const Pair> pairs, ImagePair<D>* results) const {
  std::size_t count = 0;
  for (std::size_t begin = 0; begin < pairs.size(); begin += image_batch)
    count += decide_batch(pairs.subspan(begin, std::min(image_batch, pairs.size() - begin)), results + count);
  return count;
}

/// Most pairs are of two shapes that have not moved, and are decided as in open space.
template <std::size_t D, class T>
std::size_t PeriodicSearch<D, T>::decide_batch(std::span<const Pair> pairs, ImagePair<D>* results) const {
  std::array<std::int32_t, image_batch> positions;
  const std::span moved(positions.data(), list_moved(pairs, positions.data()));

  const bool tests_unmoved = needs_exact_test(input_, rule_) && moved.size() < pairs.size();
  std::array<std::uint64_t, image_batch / word_bits> unmoved_overlap;
  if (tests_unmoved) {
    const auto shapes = [&](std::size_t side) {
      return ShapeArrays<D, T>{.boxes = images(side).boxes().data(),
                               .spheres = input_.shapes(side).spheres,
                               .size = input_.shapes(side).size};
    };
    std::array<Pair, image_batch> in_range;  // a further image has no entry in the caller's array
    std::ranges::copy(pairs, in_range.begin());
    for (const std::int32_t i : moved) in_range[i] = {0, 0};
    test_pairs({in_range.data(), pairs.size()}, shapes(0), shapes(1), rule_, unmoved_overlap.data());
  }

  std::array<ImagePair<D>, image_batch> shifted;
  std::array<bool, image_batch> is_owner;
  for (std::size_t k = 0; k < moved.size(); ++k) is_owner[k] = resolve(pairs[moved[k]], shifted[k]);
  for (std::size_t k = 0; k < moved.size(); ++k) {
    prefetch_shape(input_.shapes(0), shifted[k].a);
    prefetch_shape(input_.shapes(1), shifted[k].b);
  }

  std::size_t count = 0;
  const auto add_unmoved = [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      ImagePair<D>& result = results[count];
      result.a = pairs[i].a;
      result.b = pairs[i].b;
      result.shift = {};
      count += !tests_unmoved || bit_at(unmoved_overlap.data(), i);
    }
  };
  std::size_t next = 0;
  for (std::size_t k = 0; k < moved.size(); ++k) {
    add_unmoved(next, moved[k]);
    next = moved[k] + 1;
    results[count] = shifted[k];
    count += is_owner[k] && overlap(shifted[k]);
  }
  add_unmoved(next, pairs.size());
  return count;
}

/// Lists the positions of the pairs in which an image is not a shape itself, and has those images fetched.
template <std::size_t D, class T>
std::size_t PeriodicSearch<D, T>::list_moved(std::span<const Pair> pairs, std::int32_t* positions) const {
  const Images<D, T>&first = images(0), &second = images(1);
  std::size_t count = 0;
  if (first.none_moved() && second.none_moved()) {
    const Pair end{static_cast<std::uint32_t>(input_.shapes(0).size),
                   static_cast<std::uint32_t>(input_.shapes(1).size)};
    count = ABUT_DISPATCH(list_beyond)(pairs, end, positions);
  } else {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      positions[count] = static_cast<std::int32_t>(i);
      count += !(first.unmoved(pairs[i].a) & second.unmoved(pairs[i].b));
    }
  }
  for (const std::int32_t i : std::span(positions, count)) {
    first.prefetch_image(pairs[i].a);
    second.prefetch_image(pairs[i].b);
  }
  return count;
}

/// Works out what a pair with a moved image stands for, and returns whether it is the one pair that does. Two
/// shapes that have not moved stand for themselves. Otherwise it is the pair with no earlier axis in common.
template <std::size_t D, class T>
HWY_INLINE bool PeriodicSearch<D, T>::resolve(Pair of_images, ImagePair<D>& pair) const {
  const Images<D, T>&first = images(0), &second = images(1);
  const auto a = first[of_images.a], b = second[of_images.b];
  bool turned = !input_.two_sets && a.shape > b.shape;
  if (!input_.two_sets && a.shape == b.shape) turned = a.shift > b.shift;
  const std::int32_t sign = turned ? -1 : 1;
  pair.a = turned ? b.shape : a.shape;
  pair.b = turned ? a.shape : b.shape;
  std::int32_t any_shift = 0;
  for (std::size_t k = 0; k < D; ++k) {
    pair.shift[k] = sign * (b.shift[k] - a.shift[k]);
    any_shift |= pair.shift[k];
  }
  const bool both_unmoved =
      (first.none_moved() && second.none_moved()) || (first.unmoved(a.shape) && second.unmoved(b.shape));
  return ((a.earlier & b.earlier) == 0) & !((any_shift == 0) & both_unmoved);
}

/// The exact test, with `b` moved by its offset in double.
template <std::size_t D, class T>
bool PeriodicSearch<D, T>::overlap(const ImagePair<D>& pair) const {
  const OverlapRule rule = rule_;
  const ShapeSpan<D, T>&first = input_.shapes(0), &second = input_.shapes(1);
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

ABUT_INSTANTIATE_CLASS(PeriodicSearch);

}  // namespace abut::detail
#endif
