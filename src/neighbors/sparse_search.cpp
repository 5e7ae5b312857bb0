#include "neighbors/sparse_search.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <type_traits>
#include <utility>

#include <abut/clusters.hpp>

#include "geometry/casts.hpp"
#include "neighbors/scan.hpp"
#include "support/memory.hpp"
#include "support/prefetch.hpp"
#include "support/sampler.hpp"
#include "support/sort.hpp"

namespace abut::detail {
namespace {

/// Points are sparse if their boxes make at most this many pairs for each of them. In a cell, each pair
/// costs a PairFinder more.
constexpr double max_sparse_pairs = 20, max_sparse_periodic_pairs = 12;
/// The limit is raised where a tree is slow: for a half list, which takes it two whole passes, and for uneven
/// cutoffs, since each leaf reaches as far as its longest. That is only done for few points, as a tree needs
/// less memory.
constexpr double half_list_leeway = 1.6, max_uneven_leeway = 8;
/// A search gives up at this many times the limit.
constexpr double max_excess = 3;
/// For fewer points a tree is quicker than a sample. For more, a partner might not fit in 31 bits.
constexpr std::size_t min_sparse_points = 200, max_sparse_points = std::size_t{1} << 24;
/// The boxes are in float, whose range is far beyond this.
constexpr double largest_sparse_length = 1e30;
/// More points than this are many, and are fetched ahead of their tests.
constexpr std::size_t max_cached_points = 100'000;
constexpr std::size_t batch_pairs = 256;
constexpr std::uint32_t is_shifted_bit = 1U << 31;

template <std::size_t D>
bool is_shifted(const ImagePair<D>& pair) {
  std::int32_t any = 0;
  for (const std::int32_t periods : pair.shift) any |= periods;
  return any != 0;
}

/// The sphere was rounded to float, and the box is padded for that. Where float is too coarse for the points,
/// that makes them seem dense.
template <std::size_t D>
HWY_INLINE Box<D> box_around(const Sphere<3> sphere) {
  constexpr float rounding = 0x1p-22F, least = 1e-37F;
  const float radius = sphere.radius * (1 + 2 * rounding) + least;
  Box<D> box;
  for (std::size_t d = 0; d < D; ++d) {
    const float reach = radius + rounding * std::abs(sphere.center[d]);
    box.min[d] = sphere.center[d] - reach;
    box.max[d] = sphere.center[d] + reach;
  }
  return box;
}

}  // namespace

template <std::size_t D>
HWY_INLINE Sphere<3> SparseSearch<D>::sphere_around(const Point& point, std::size_t row) const {
  Sphere<3> sphere{{}, static_cast<float>(radius_of(row))};
  for (std::size_t d = 0; d < D; ++d) sphere.center[d] = static_cast<float>(point[d] - origin_[d]);
  return sphere;
}

/// The exact rule's vector for a pair.
template <std::size_t D>
struct PairVectors {
  const std::array<double, D>*first, *second;
  const Lattice<D>& lattice;

  HWY_INLINE std::array<double, D> operator()(const auto& pair) const {
    std::array<double, D> vector;
    for (std::size_t d = 0; d < D; ++d) vector[d] = second[pair.b][d] - first[pair.a][d];
    if constexpr (requires { pair.shift; }) {
      const std::array<double, D> offset =
          is_shifted(pair) ? lattice.offset(pair.shift) : std::array<double, D>{};
      for (std::size_t d = 0; d < D; ++d) vector[d] += offset[d];
    }
    return vector;
  }
};

template <std::size_t D>
bool SparseSearch<D>::prepare(PointSpan<D> points, const Cutoffs& cutoffs, const NeighborOptions<D>& options,
                              const Lattice<D>& lattice, double largest, double longest, bool for_half_list) {
  const std::array<PointSpan<D>, 2> given{points, options.other.value_or(PointSpan<D>())};
  const std::size_t size = given[0].size() + given[1].size();
  if (!options.batch.empty() || points.empty() || size < min_sparse_points || size > max_sparse_points)
    return false;
  if (largest + longest > largest_sparse_length) return false;
  for (std::size_t k = 0; k < D; ++k) {
    // Each box is then thinner than the cell, and so has few images.
    constexpr double max_periods = 0.25;
    const double across = (longest + 0x1p-20 * largest + 1e-36) * length(lattice.dual(k));
    if (lattice.periodic(k) && !(across < max_periods && lattice.can_shift(0x1p22))) return false;
  }

  const Options wanted{.threads = options.threads,
                       .executor = options.executor,
                       .allocator = options.allocator,
                       .canceller = options.canceller};
  const auto varying = [](const Options& of) {
    return std::tuple(of.threads, of.executor, of.allocator, of.canceller);
  };
  if (varying(wanted) != varying(finder_options_)) finder_ = PairFinder<D>(finder_options_ = wanted);
  cell_ = options.cell;
  lattice_ = lattice;
  cutoffs_ = cutoffs;
  size_ = size;
  two_sets_ = options.other.has_value();
  origin_ = lattice.is_open() ? points.visit([](const auto* first) { return widened(*first); }) : Point{};

  // A sample of this share of the points has a hundred or so pairs at the threshold. Each is drawn from the
  // whole list, since close points are often listed together.
  const double share = 2.5 / std::sqrt(static_cast<double>(size));
  double longest_radius = 0, mean_radius = 0;
  for (std::size_t set = 0; set < sets(); ++set) {
    const auto count = static_cast<std::size_t>(std::ceil(share * static_cast<double>(given[set].size())));
    Box<D>* const boxes = boxes_[set].overwrite(count);
    given[set].visit([&](const auto* from) {
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = Sampler(given[set].size(), 1, 2 * i + set)[0];
        boxes[i] = box_around<D>(sphere_around(widened(from[row]), row));
        longest_radius = std::max(longest_radius, radius_of(row));
        mean_radius += radius_of(row) / static_cast<double>(count * sets());
      }
    });
  }
  double leeway = for_half_list && lattice.is_open() ? half_list_leeway : 1;
  if (mean_radius > 0) {
    constexpr double harmless_unevenness = 4;
    const double unevenness = std::pow(longest_radius / mean_radius, D);
    leeway = std::clamp(unevenness / harmless_unevenness, leeway, max_uneven_leeway);
  }
  if (size > max_cached_points) leeway = 1;
  const double most =
      leeway * (lattice.is_open() ? max_sparse_pairs : max_sparse_periodic_pairs) * static_cast<double>(size);
  max_candidates_ = max_excess * most;
  if (!for_each_candidate(most * share * share, [](auto /*pairs*/) {})) return false;

  for (std::size_t set = 0; set < sets(); ++set) {
    const std::size_t count = given[set].size();
    Point* const copies = points_[set].overwrite(count);
    Box<D>* const boxes = boxes_[set].overwrite(count);
    Sphere<3>* const spheres = spheres_[set].overwrite(count);
    given[set].visit([&](const auto* from) {
      // Each loop is then plain enough for the compiler to use vectors.
      std::transform(from, from + count, copies, [](const auto& point) { return widened(point); });
      for (std::size_t row = 0; row < count; ++row) spheres[row] = sphere_around(widened(from[row]), row);
    });
    std::transform(spheres, spheres + count, boxes, [](Sphere<3> sphere) { return box_around<D>(sphere); });
  }
  return true;
}

/// Passes the pairs of boxes to `sink`, and returns false as soon as they are more than `most`.
template <std::size_t D>
bool SparseSearch<D>::for_each_candidate(double most, auto sink) {
  double total = 0;
  const auto take = [&, memory = Memory::current()](auto pairs) {
    total += static_cast<double>(pairs.size());
    const MemoryScope scope(memory);
    if (total <= most) sink(pairs);
    return total <= most;
  };
  const auto search = [&](auto... boxes) {
    lattice_.is_open() ? finder_.stream(boxes..., take) : finder_.stream(boxes..., cell_, take);
  };
  const std::span<const Box<D>> first = boxes_[0], second = boxes_[1];
  two_sets_ ? search(first, second) : search(first);
  return total <= most;
}

template <std::size_t D>
HWY_INLINE double SparseSearch<D>::squared_distance(const auto& pair) const {
  const Point vector = PairVectors<D>{points_[0].data(), points_[two_sets_].data(), lattice_}(pair);
  return dot(vector, vector);
}

template <std::size_t D>
HWY_INLINE bool SparseSearch<D>::is_neighbor(const auto& pair) const {
  return std::sqrt(squared_distance(pair)) <
         (cutoffs_.each ? radius_of(pair.a) + radius_of(pair.b) : cutoffs_.common);
}

/// Calls `visit(pairs)` with those of a few pairs that are neighbours.
template <std::size_t D>
void SparseSearch<D>::test_batch(std::span<const Pair> pairs, auto visit) const {
  const auto exact_test = [this](Pair pair) { return is_neighbor(pair); };
  const Sifting sifting{spheres_[0].data(), spheres_[two_sets_].data(), exact_test};
  for (std::size_t i = 0; i < pairs.size() && size_ > max_cached_points; ++i) {
    prefetch(sifting.first + pairs[i].a);
    prefetch(sifting.second + pairs[i].b);
  }
  std::array<Pair, batch_pairs> kept;
  visit(std::span<const Pair>(kept.data(), sift_pairs(pairs, sifting, kept.data())));
}

/// Few of these have a shift, and the others are passed on as Pairs.
template <std::size_t D>
void SparseSearch<D>::test_batch(std::span<const ImagePair<D>> pairs, auto visit) const {
  std::array<Pair, batch_pairs> unshifted;
  std::array<ImagePair<D>, batch_pairs> shifted;
  std::size_t plain = 0, others = 0;
  for (const ImagePair<D>& pair : pairs) {
    if (HWY_UNLIKELY(is_shifted(pair))) {
      shifted[others] = pair;
      others += is_neighbor(pair);
    } else {
      unshifted[plain++] = {pair.a, pair.b};
    }
  }
  test_batch(std::span<const Pair>(unshifted.data(), plain), visit);
  if (others != 0) visit(std::span<const ImagePair<D>>(shifted.data(), others));
}

/// The same for all the entries of the half list.
template <std::size_t D>
bool SparseSearch<D>::for_each_batch(auto visit) {
  return for_each_candidate(max_candidates_, [&](auto pairs) {
    for (std::size_t begin = 0; begin < pairs.size(); begin += batch_pairs)
      test_batch(pairs.subspan(begin, std::min(batch_pairs, pairs.size() - begin)), visit);
  });
}

template <std::size_t D>
bool SparseSearch<D>::measure_list(bool full, std::span<std::size_t> starts) {
  const bool both_ways = full && !two_sets_;
  unshifted_.clear();
  shifted_.clear();
  const bool finished = for_each_batch([&]<class Result>(std::span<const Result> pairs) {
    if constexpr (std::is_same_v<Result, Pair>) {
      unshifted_.append(pairs);
    } else {
      shifted_.append(pairs);
      for (Result pair : pairs.first(both_ways ? pairs.size() : 0)) {
        std::swap(pair.a, pair.b);
        for (std::int32_t& periods : pair.shift) periods = -periods;
        shifted_.push_back(pair);
      }
    }
  });
  if (!finished) return false;

  const auto for_each_entry = [&](auto visit) {
    for (const Pair pair : unshifted_) {
      visit(pair.a, pair.b);
      if (both_ways) visit(pair.b, pair.a);
    }
    for (std::uint32_t i = 0; i < shifted_.size(); ++i) visit(shifted_[i].a, i | is_shifted_bit);
  };
  const CountingSort sort(starts.data(), starts.size() - 1);
  for_each_entry([&](std::uint32_t row, std::uint32_t /*partner*/) { sort.count(row); });
  std::uint32_t* const partners = partners_.overwrite(sort.finish_counting());
  for_each_entry([&](std::uint32_t row, std::uint32_t partner) { partners[sort.place(row)] = partner; });
  return true;
}

template <std::size_t D>
HWY_INLINE ImagePair<D> SparseSearch<D>::entry_of(std::uint32_t row, std::uint32_t partner) const {
  return partner & is_shifted_bit ? shifted_[partner - is_shifted_bit] : ImagePair<D>{row, partner, {}};
}

/// Either array may be null.
template <std::size_t D>
template <class Real>
void SparseSearch<D>::write_geometry(std::span<const std::size_t> starts, std::array<Real, D>* vectors,
                                     Real* distances) const {
  constexpr std::size_t entries_ahead = 16;
  const PairVectors<D> vector_of{points_[0].data(), points_[two_sets_].data(), lattice_};
  for (std::uint32_t row = 0; row + 1 < starts.size() && (vectors || distances); ++row) {
    for (std::size_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      const std::uint32_t later = partners_[std::min(entry + entries_ahead, partners_.size() - 1)];
      if (later < is_shifted_bit) prefetch(&points_[two_sets_][later]);
      const Point vector = vector_of(entry_of(row, partners_[entry]));
      for (std::size_t d = 0; d < D && vectors; ++d) vectors[entry][d] = static_cast<Real>(vector[d]);
      if (distances) distances[entry] = static_cast<Real>(std::sqrt(dot(vector, vector)));
    }
  }
}

template <std::size_t D>
void SparseSearch<D>::write_list(std::span<const std::size_t> starts,
                                 const AnyNeighborArrays<D>& arrays) const {
  arrays.j.visit([&](auto* j) {
    if (j && shifted_.empty()) {
      std::ranges::copy(partners_, j);
    } else if (j) {
      std::ranges::transform(partners_, j, [&](std::uint32_t partner) { return entry_of(0, partner).b; });
    }
  });
  if (!arrays.shifts.empty())
    std::ranges::transform(partners_, arrays.shifts.begin(),
                           [&](std::uint32_t partner) { return entry_of(0, partner).shift; });

  const auto write_in = [&]<class Real>(Real* distances) {
    write_geometry(starts, arrays.vectors.template get<std::array<Real, D>>(), distances);
  };
  arrays.is_float ? write_in(arrays.distances.template get<float>())
                  : write_in(arrays.distances.template get<double>());
}

template <std::size_t D>
bool SparseSearch<D>::count(std::span<std::uint64_t> counts) {
  std::ranges::fill(counts, 0);
  return for_each_batch([&](auto pairs) {
    for (const auto& pair : pairs) {
      ++counts[pair.a];
      if (!two_sets_) ++counts[pair.b];
    }
  });
}

template <std::size_t D>
bool SparseSearch<D>::histogram(Bins& bins) {
  const Bins::Tallies tallies = bins.start(1).tallies(0);
  return for_each_batch([&](auto pairs) {
    std::array<double, batch_pairs> distances;
    for (std::size_t i = 0; i < pairs.size(); ++i) distances[i] = squared_distance(pairs[i]);
    take_roots({distances.data(), pairs.size()});
    for (std::size_t i = 0; i < pairs.size(); ++i) ++tallies.of(distances[i]);
  });
}

template <std::size_t D>
bool SparseSearch<D>::clusters(IndexSpan labels, std::size_t& count) {
  const std::span<std::uint32_t> parents(partners_.overwrite(labels.size()), labels.size());
  Clusters forest(parents);
  if (!for_each_batch([&](auto pairs) { forest.link(pairs); })) return false;
  count = forest.finish();
  labels.visit([&](auto* to) { std::ranges::copy(parents, to); });
  return true;
}

template class SparseSearch<2>;
template class SparseSearch<3>;

}  // namespace abut::detail
