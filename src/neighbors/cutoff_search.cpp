#include "neighbors/cutoff_search.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <type_traits>
#include <utility>

#include <abut/clusters.hpp>
#include <abut/error.hpp>

#include "support/assert.hpp"
#include "support/errors.hpp"
#include "support/prefetch.hpp"
#include "support/sampler.hpp"

namespace abut::detail {
namespace {

/// A seeker with this many candidates takes long enough that the caller is asked about cancelling.
constexpr std::size_t candidates_between_cancels = std::size_t{1} << 14;

/// The rows of a list lie all over memory, and are fetched this many turns before their own.
constexpr std::size_t rows_ahead = 2;

/// Fetches the start of a row of an array that may be null. The processor follows a long row by itself.
template <class Item>
HWY_INLINE void prefetch_row(const Item* items, std::size_t begin, std::size_t end) {
  constexpr std::size_t cache_line = 64, max_bytes = 12 * cache_line;
  for (std::size_t byte = 0; items && byte < std::min((end - begin) * sizeof(Item), max_bytes);
       byte += cache_line)
    prefetch(reinterpret_cast<const char*>(items + begin) + byte);
}

/// For a question that cannot take a node as a whole.
struct OneByOne {};

}  // namespace

void reject_list(double size, bool is_exact, std::uint64_t max_size) {
  constexpr double most_digits = 1e19;
  auto entries = static_cast<std::uint64_t>(std::min(size, most_digits));
  std::uint64_t unit = 1;
  for (; !is_exact && entries >= 100; unit *= 10) entries /= 10;
  fail(Error::Cause::too_many, Error::no_index,
       std::string("the list would have ") + (is_exact ? "" : "about ") + std::to_string(entries * unit) +
           " entries, and there is room for " + std::to_string(max_size));
}

/// Which pairs a scan finds. With two sets, it is all of them in any case.
enum class Pairing {
  both_ways,
  by_row,      ///< Each once, from the point with the lower row, as in a half list.
  by_site,     ///< Each once, from the earlier site. That spares half the work.
  by_cluster,  ///< At least once, unless the two are known to be in one cluster.
};

/// Finds the neighbours of the seekers in one box.
template <std::size_t D>
class CutoffSearch<D>::BlockScan {
public:
  /// `numbers` is what the targets' keys are made of, by site, or null for the sites themselves.
  BlockScan(CutoffSearch& search, std::size_t worker, Pairing pairing, const std::uint32_t* numbers)
      : sets_(search.sets_),
        around_(search.queue_.surroundings(worker)),
        cutoff_(search.cutoff_),
        pairing_(sets_.are_one() ? pairing : Pairing::both_ways),
        numbers_(numbers) {}

  /// Gathers a block's candidates. A node whose points are all neighbours of all the block's is first
  /// offered to `take_whole(node, least, most)`, with bounds on those distances, which may settle it at once.
  /// So a heap of points on one spot costs no time for each pair.
  template <class TakeWhole = OneByOne>
  void gather(const PointNode<D>& block, TakeWhole take_whole = {}) {
    const double reach = cutoff_ + block.cutoff;
    around_.require_few_images(cutoff_);
    const bool looks_back = pairing_ == Pairing::both_ways || pairing_ == Pairing::by_row;
    const bool may_be_whole = squared_span(block.box, block.box) < 4 * cutoff_ * cutoff_;
    const double slack = may_be_whole ? around_.slack(block.box, cutoff_) : 0;
    const KeyRule keys = pairing_ == Pairing::both_ways    ? KeyRule::all_images
                         : pairing_ == Pairing::by_cluster ? KeyRule::no_image
                                                           : KeyRule::forward_images;
    around_.collect(
        block.box, reach, keys, [&](const PointNode<D>& node, double gap, const TreeImage<D>& image) {
          if (reach + node.cutoff == 0 || (!looks_back && node.end <= block.begin)) return Visit::skip;
          // A few long cutoffs among many short ones need few images, so those are judged by what they
          // collect.
          if (around_.collected() > max_images) around_.require_few_images(reach + node.cutoff);
          if constexpr (!std::is_same_v<TakeWhole, OneByOne>) {
            if (may_be_whole && (!sets_.are_one() || node.begin >= block.end || node.end <= block.begin)) {
              double least = std::max(std::sqrt(gap) - slack, 0.0);
              double most = std::sqrt(squared_span(around_.moved_back(block.box, image), node.box)) + slack;
              if (block.is_heap && node.is_heap)
                least = most = with_rule(block.begin,
                                         [&](const auto& rule) { return rule.distance(node.begin, image); });
              if (most < cutoff_ && take_whole(node, least, most)) return Visit::skip;
            }
          }
          return Visit::enter;
        });
    candidates_ = &around_.gather(numbers_, least_key(block));
  }

  /// Calls `visit(site, found)` for each seeker in a block that has been gathered.
  void for_each_seeker(std::size_t block, Listing listing, auto visit) {
    const PointTree<D>& seekers = *sets_.seekers;
    const std::size_t end = seekers.node(block).after;
    for (std::size_t i = block; i < end; ++i) {
      const PointNode<D>& leaf = seekers.node(i);
      if (!leaf.is_leaf()) continue;
      if (i != block) candidates_ = &around_.narrow(leaf.box, cutoff_ + leaf.cutoff, least_key(leaf));
      scan_sites(leaf.begin, leaf.end, listing, visit);
    }
  }

  void scan_sites(std::size_t begin, std::size_t end, Listing listing, auto visit) {
    const PointTree<D>& seekers = *sets_.seekers;
    const double* const cutoffs = seekers.cutoffs();
    const Scan<D> scan = choose_scan<D>(cutoffs != nullptr, listing);
    std::size_t site = begin;
    const auto is_neighbor = [&](std::int32_t place) {
      const std::size_t target = targets().site(place);
      const double distance =
          with_rule(site, [&](const auto& rule) { return rule.distance(target, targets().image(place)); });
      return distance < (cutoffs ? cutoffs[site] + cutoffs[target] : cutoff_);
    };
    const bool only_above = pairing_ == Pairing::by_row || pairing_ == Pairing::by_site;
    const Scanning scanning{around_.tolerance(), only_above, around_.found(), around_.lengths(), is_neighbor};

    // They are all written first, since a kernel that read one at once would have to wait for it.
    std::array<Seeker<D>, max_leaf_points> group;
    for (std::size_t i = begin; i < end; ++i)
      group[i - begin] = {around_.local(seekers.position(i)), around_.scaled(cutoffs ? cutoffs[i] : cutoff_),
                          no_key};
    for (; site < end; ++site) {
      Seeker<D>& seeker = group[site - begin];
      if (sets_.are_one()) seeker.key = 2 * (numbers_ ? numbers_[site] : static_cast<std::uint32_t>(site));
      if (candidates_->size > candidates_between_cancels) sets_.check_cancelled();
      visit(site, std::span<const std::int32_t>(scanning.found, scan(*candidates_, seeker, scanning)));
    }
  }

  /// For the places that a scan has listed.
  [[nodiscard]] Targets<D> targets() const { return around_.targets_of(*candidates_); }
  void renumber(std::int32_t place, std::uint32_t number) {
    candidates_->key.data()[place] = static_cast<std::int32_t>(2 * number);
  }

  decltype(auto) with_rule(std::size_t seeker, auto use) const {
    return with_exact_rule(sets_, around_.lattice(), seeker, use);
  }

private:
  [[nodiscard]] std::uint32_t least_key(const PointNode<D>& node) const {
    return pairing_ == Pairing::by_site ? 2 * node.begin : 0;
  }

  const PointSets<D>& sets_;
  Surroundings<D>& around_;
  double cutoff_;
  Pairing pairing_;
  const std::uint32_t* numbers_;
  Candidates<D>* candidates_ = nullptr;
};

// Lists

/// From a few seekers.
template <std::size_t D>
double CutoffSearch<D>::estimate_full_size() {
  constexpr std::size_t max_samples = 128, seekers_per_sample = 256;
  const PointTree<D>& seekers = *sets_.seekers;
  const std::size_t samples = std::min(seekers.size() / seekers_per_sample + 1, max_samples);
  const Sampler sampler(seekers.size(), samples);
  double total = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const auto site = static_cast<std::uint32_t>(sampler[i]);
    const auto is_before = [&](const auto& structure) { return seekers.node(structure.root).end <= site; };
    const auto structure =
        std::ranges::partition_point(seekers.structures(), is_before) - seekers.structures().begin();
    queue_.surroundings(0).focus(sets_, static_cast<std::size_t>(structure));

    const std::array<double, D> position = seekers.position(site);
    const double cutoff = seekers.cutoffs() ? seekers.cutoffs()[site] : 0;
    BlockScan scan(*this, 0, Pairing::both_ways, nullptr);
    scan.gather({{position, position}, cutoff, site, site + 1, 0, true},
                [&](const PointNode<D>& node, double, double) {
                  total += static_cast<double>(node.size());
                  return true;
                });
    scan.scan_sites(site, site + 1, Listing::nothing,
                    [&](std::size_t, auto found) { total += static_cast<double>(found.size()); });
  }
  return total * static_cast<double>(seekers.size()) / static_cast<double>(samples);
}

template <std::size_t D>
void CutoffSearch<D>::measure_list(bool full, std::uint64_t max_size, std::span<std::size_t> starts) {
  const PointTree<D>& seekers = *sets_.seekers;
  const std::uint64_t repeats = full || !sets_.are_one() ? 1 : 2;  // of an entry, in the full list

  // An estimate refuses nothing. But if it is too high, the quickest count is made first, as far as the
  // limit.
  constexpr std::size_t min_seekers_to_estimate = 32;
  constexpr double clear_excess = 1.25;
  if (seekers.size() >= min_seekers_to_estimate && sets_.targets->size() > 0) {
    const double estimate = estimate_full_size() / static_cast<double>(repeats);
    std::atomic<std::uint64_t> total = 0;
    if (estimate > clear_excess * static_cast<double>(max_size))
      count_each([&](std::size_t, std::uint64_t count) {
        const std::uint64_t so_far = total.fetch_add(count) + count;
        if (so_far / repeats > max_size) reject_list(estimate, false, max_size);
      });
  }

  std::ranges::fill(starts, 0);
  queue_.run([&](std::size_t worker, std::size_t block) {
    BlockScan scan(*this, worker, full ? Pairing::both_ways : Pairing::by_row, sets_.targets->rows());
    scan.gather(seekers.node(block));
    scan.for_each_seeker(block, Listing::nothing, [&](std::size_t site, auto found) {
      starts[seekers.rows()[site] + 1] = found.size();
    });
  });
  std::uint64_t size = 0;
  for (std::size_t& start : starts) start = static_cast<std::size_t>(size += start);
  if (size > max_size) reject_list(static_cast<double>(size), true, max_size);
}

/// The caller's arrays, each of which is null if it is not wanted.
template <std::size_t D, class Index, class Real>
struct RowWriter {
  Index* j;
  std::array<std::int32_t, D>* shifts;
  std::array<Real, D>* vectors;
  Real* distances;

  [[nodiscard]] bool has_only_indices() const { return !shifts && !vectors && !distances; }

  HWY_INLINE void prefetch(std::size_t begin, std::size_t end) const {
    prefetch_row(j, begin, end);
    prefetch_row(shifts, begin, end);
    prefetch_row(distances, begin, end);
  }

  /// Writes the entries from `entry` on, for the candidates at those places. The arguments are copies, which
  /// the compiler knows that no store can change.
  void write(std::size_t entry, std::span<const std::int32_t> places, const Targets<D> targets,
             const std::uint32_t* rows, const auto rule) const {
    const RowWriter to = *this;
    for (const std::int32_t place : places) {
      const std::size_t site = targets.site(place);
      const TreeImage<D>& image = targets.image(place);
      if (to.j) to.j[entry] = rows[site];
      if (to.shifts) to.shifts[entry] = rule.shift(site, image);
      if (to.vectors || to.distances) {
        const std::array<double, D> vector = rule.vector(site, image);
        for (std::size_t d = 0; d < D && to.vectors; ++d) to.vectors[entry][d] = static_cast<Real>(vector[d]);
        if (to.distances) to.distances[entry] = static_cast<Real>(std::sqrt(dot(vector, vector)));
      }
      ++entry;
    }
  }
};

template <std::size_t D>
template <class Index, class Real>
void CutoffSearch<D>::write_rows(bool full, std::span<const std::size_t> starts,
                                 const RowWriter<D, Index, Real>& writer) {
  const std::uint32_t *const own_rows = sets_.seekers->rows(), *const rows = sets_.targets->rows();
  const Listing listing = writer.has_only_indices() ? Listing::numbers : Listing::places;
  if (writer.has_only_indices() && !writer.j) return;
  queue_.run([&](std::size_t worker, std::size_t block) {
    BlockScan scan(*this, worker, full ? Pairing::both_ways : Pairing::by_row, rows);
    const PointNode<D>& node = sets_.seekers->node(block);
    for (std::size_t site = node.begin; site < node.end; ++site) prefetch(&starts[own_rows[site]]);
    scan.gather(node);
    scan.for_each_seeker(block, listing, [&](std::size_t site, std::span<const std::int32_t> found) {
      const std::size_t start = starts[own_rows[site]];
      ABUT_ASSERT(start + found.size() == starts[own_rows[site] + 1]);
      const std::size_t later = own_rows[std::min<std::size_t>(site + rows_ahead, node.end - 1)];
      writer.prefetch(starts[later], starts[later + 1]);
      if (listing == Listing::numbers) {
        std::copy_n(reinterpret_cast<const std::uint32_t*>(found.data()), found.size(), writer.j + start);
      } else {
        scan.with_rule(site,
                       [&](const auto& rule) { writer.write(start, found, scan.targets(), rows, rule); });
      }
    });
  });
}

template <std::size_t D>
void CutoffSearch<D>::write_list(bool full, std::span<const std::size_t> starts,
                                 const AnyNeighborArrays<D>& arrays) {
  const auto write_with = [&]<class Index, class Real>(Index* j, Real* distances) {
    write_rows<Index, Real>(full, starts,
                            {j, arrays.shifts.empty() ? nullptr : arrays.shifts.data(),
                             arrays.vectors.template get<std::array<Real, D>>(), distances});
  };
  arrays.j.visit([&](auto* j) {
    arrays.is_float ? write_with(j, arrays.distances.template get<float>())
                    : write_with(j, arrays.distances.template get<double>());
  });
}

// Counts

/// Calls `take(row, count)` with each seeker's entries in the full list, on any thread.
template <std::size_t D>
void CutoffSearch<D>::count_each(FunctionRef<void(std::size_t, std::uint64_t)> take) {
  queue_.run([&](std::size_t worker, std::size_t block) {
    BlockScan scan(*this, worker, Pairing::both_ways, nullptr);
    std::uint64_t shared = 0;
    scan.gather(sets_.seekers->node(block), [&](const PointNode<D>& node, double, double) {
      shared += node.size();
      return true;
    });
    scan.for_each_seeker(block, Listing::nothing, [&](std::size_t site, auto found) {
      take(sets_.seekers->rows()[site], shared + found.size());
    });
  });
}

template <std::size_t D>
void CutoffSearch<D>::count(std::span<std::uint64_t> counts) {
  if (sets_.targets->size() == 0) std::ranges::fill(counts, 0);
  count_each([&](std::size_t row, std::uint64_t count) { counts[row] = count; });
}

template <std::size_t D>
void CutoffSearch<D>::histogram(Bins& bins) {
  bins.start(queue_.workers());
  queue_.run([&](std::size_t worker, std::size_t block) {
    const Bins::Tallies tallies = bins.tallies(worker);
    const PointNode<D>& seekers = sets_.seekers->node(block);
    BlockScan scan(*this, worker, Pairing::by_site, nullptr);
    scan.gather(seekers, [&](const PointNode<D>& node, double least, double most) {
      if (&tallies.of(least) != &tallies.of(most)) return false;
      tallies.of(least) += std::uint64_t{seekers.size()} * node.size();
      return true;
    });
    Surroundings<D>& around = queue_.surroundings(worker);
    const auto steps_per_unit = static_cast<float>(tallies.steps_per_length / around.scale());
    const bool is_precise = around.tolerance() * steps_per_unit < Bins::rough_margin;
    scan.for_each_seeker(block, Listing::distances, [&](std::size_t site, auto found) {
      const float* const distances = around.lengths();
      const auto exactly = [&](std::int32_t place) {
        return scan.with_rule(site, [&](const auto& rule) {
          return rule.distance(scan.targets().site(place), scan.targets().image(place));
        });
      };
      for (std::size_t i = 0; i < found.size(); ++i) {
        const std::uint32_t tally =
            is_precise ? tallies.roughly[static_cast<std::int32_t>(distances[i] * steps_per_unit)]
                       : Bins::unsure;
        ++(HWY_LIKELY(tally != Bins::unsure) ? tallies.counts[tally] : tallies.of(exactly(found[i])));
      }
    });
  });
}

// Clusters

/// A candidate's key is made of its label in the forest. A scan passes over the seeker's own key, so where
/// points are dense it finds few pairs but those that are news.
template <std::size_t D>
std::size_t CutoffSearch<D>::clusters(IndexSpan labels) {
  const PointTree<D>& tree = *sets_.seekers;
  const std::size_t size = tree.size(), room = size + Candidates<D>::padding, nodes = tree.nodes().size();
  const std::size_t workers = queue_.workers();
  ABUT_ASSERT(sets_.are_one() && workers <= max_cluster_workers);
  std::uint32_t* const parents = forests_.reserve(workers * room);
  std::fill_n(is_linked_.reserve(workers * nodes), workers * nodes, 0);
  std::array<Clusters, max_cluster_workers> forests;
  for (std::size_t worker = 0; worker < workers; ++worker)
    forests[worker] = Clusters({parents + worker * room, room});

  queue_.run([&](std::size_t worker, std::size_t block) {
    Clusters& forest = forests[worker];
    const auto link_within = [&](const PointNode<D>& node) {
      const auto index = static_cast<std::size_t>(&node - tree.nodes().data());
      if (std::exchange(is_linked_[worker * nodes + index], 1) != 0) return;
      for (std::uint32_t site = node.begin + 1; site < node.end; ++site) forest.link(node.begin, site);
    };
    const PointNode<D>& seekers = tree.node(block);
    BlockScan scan(*this, worker, Pairing::by_cluster, parents + worker * room);
    scan.gather(seekers, [&](const PointNode<D>& node, double, double) {
      link_within(seekers);
      link_within(node);
      forest.link(seekers.begin, node.begin);
      return true;
    });
    scan.for_each_seeker(block, Listing::places, [&](std::size_t site, auto found) {
      auto first = static_cast<std::uint32_t>(site);
      for (const std::int32_t place : found) first = forest.link(first, scan.targets().site(place));
      for (const std::int32_t place : found) scan.renumber(place, first);
    });
  });
  for (std::size_t worker = 1; worker < workers; ++worker)
    for (std::uint32_t site = 0; site < size; ++site) forests[0].link(site, parents[worker * room + site]);

  // The clusters are numbered by site, and then again by row.
  const std::size_t count = forests[0].finish() - Candidates<D>::padding;
  labels.visit([&](auto* by_row) {
    for (std::size_t site = 0; site < size; ++site) by_row[tree.rows()[site]] = parents[site];
    constexpr std::uint32_t unseen = ~std::uint32_t{0};
    std::uint32_t* const numbers = parents;
    std::fill_n(numbers, count, unseen);
    for (std::uint32_t row = 0, next = 0; row < size; ++row) {
      std::uint32_t& number = numbers[by_row[row]];
      by_row[row] = number = std::min(number, next);
      next += number == next;
    }
  });
  return count;
}

template class CutoffSearch<2>;
template class CutoffSearch<3>;

}  // namespace abut::detail
