#include "automatic/searcher.hpp"

#include <algorithm>

#include "geometry/predicates.hpp"
#include "search/keep_if.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// Turns positions in the region into ids, and drops the pairs that belong to another region.
template <std::size_t D, class T>
void output_own_pairs(const Region<D, T>& region, std::span<const Pair> pairs, PairOutput& output) {
  const Members<D, T> first = region.members[0], second = region.members[region.sets - 1];
  Pair* const own = output.room(pairs.size());
  std::size_t count = 0;
  for (const Pair pair : pairs) {
    const auto a = static_cast<std::uint32_t>(first.ids[pair.a]),
               b = static_cast<std::uint32_t>(second.ids[pair.b]);
    own[count] = region.sets == 2 ? Pair{a, b} : Pair{std::min(a, b), std::max(a, b)};
    count += (first.earlier[pair.a] & second.earlier[pair.b]) == 0;
  }
  output.commit(count);
}

}  // namespace

template <std::size_t D, class T>
void Searcher<D, T>::start(const Search<D, T>& search) {
  input_ = {search.first, search.two_sets ? search.second : search.first};
  lookups_ = search.lookups;
  candidates_ = search.candidates;
  near_misses_allowed_ = search.near_misses_allowed;
  outlines_.clear();
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_tile(const Tiling<D, T>& tiling, std::size_t tile, PairOutput& output) {
  const std::size_t load = tiling.load_of(tile);
  if (load == 0) return 0;

  if (tiling.plan().tactic == Tactic::sweep) {
    // Where boxes touch exactly, as tiles and mesh faces do, the ties will need nearly all the true boxes.
    const bool fetch_boxes = !lookups_[0].items && recent_ties_ > load / 4;
    const auto lookups =
        fetch_boxes ? std::array{Lookup(input_[0].data()), Lookup(input_[1].data())} : lookups_;
    const std::uint64_t tests = sweeper_.load(tiling.bins(), tile, tiling.frame_of(tile), lookups);
    // Beyond this, planning the tile afresh costs less than the tests that it may save.
    const double longest_window = 2 * tiling.plan().window + 64;
    if (static_cast<double>(tests) <= longest_window * static_cast<double>(load)) {
      output_swept(output);
      return tests;
    }
  }
  return search_region(tiling.region_of(tile, input_, level(tiling.depth() + 1).stores, runs_), output);
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_region(const Region<D, T>& region, PairOutput& output) {
  const Plan<D, T> plan = make_plan(region);
  if (!plan.has_tiles()) return search_whole(region, plan, {}, output);

  Tiling<D, T>& tiling = level(region.depth).tiling;
  tiling.build(region, plan, {});
  reserve_with_headroom(outlines_, outlines_.size() + 1);
  outlines_.push_back(tiling.outline());
  std::uint64_t tests = 0;
  for (std::size_t tile = 0; tile < tiling.tiles() && !output.stopped(); ++tile)
    tests += search_tile(tiling, tile, output);
  return tests;
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_whole(const Region<D, T>& region, const Plan<D, T>& plan,
                                           const Workers& workers, PairOutput& output) {
  if (plan.tactic == Tactic::by_shape) return search_by_shape(region, plan.quantizer, output);
  if (!region.members[0].ids) return search_by_position(region, plan.tactic, workers, output);

  const auto pass_on = [&](std::span<const Pair> pairs) { output_own_pairs(region, pairs, output); };
  by_position_.start_nested(output, pass_on);
  const std::uint64_t tests = search_by_position(region, plan.tactic, workers, by_position_);
  by_position_.flush();
  return tests;
}

/// Outputs every pair that meets in the region, its own or not, as positions in the region's lists.
template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_by_position(const Region<D, T>& region, Tactic tactic,
                                                 const Workers& workers, PairOutput& output) {
  const auto first = region.members[0].boxes, second = region.members[1].boxes;
  if (tactic == Tactic::all_pairs)
    return brute_force_->search({first, second, region.sets == 2, candidates_, 0, workers}, output).tests;

  trees_[0].build(first);
  if (region.sets == 1) return trees_[0].self_pairs(output, candidates_);
  trees_[1].build(second);
  return trees_[0].pairs_with(trees_[1], output, candidates_);
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_by_shape(const Region<D, T>& region, const Quantizer<D, T>& quantizer,
                                              PairOutput& output) {
  const bool one_set = region.sets == 1;
  for (std::size_t set = 0; set < region.sets; ++set) groups_[set].fill(region.members[set], quantizer);

  // Two groups of one set are searched as two sets, whose pairs may have the greater id first.
  const auto pass_on = [&](std::span<const Pair> pairs) {
    for (const Pair pair : pairs) output.add(one_set && pair.a > pair.b ? Pair{pair.b, pair.a} : pair);
  };
  by_group_.start_nested(output, pass_on);

  Region<D, T> part = region;
  ++part.depth;
  part.grouped = true;
  std::uint64_t tests = 0;
  for (std::size_t first = 0; first < D; ++first) {
    for (std::size_t second = one_set ? first : 0; second < D; ++second) {
      part.sets = one_set && first == second ? 1 : 2;
      part.members = {groups_[0].along(first),
                      part.sets == 2 ? groups_[region.sets - 1].along(second) : Members<D, T>{}};
      if (part.possible_pairs() > 0 && !by_group_.stopped()) tests += search_region(part, by_group_);
    }
  }
  by_group_.flush();
  return tests;
}

template <std::size_t D, class T>
void Searcher<D, T>::output_swept(PairOutput& output) {
  if (candidates_) return sweeper_.output_candidates(output);
  recent_ties_ = 0;
  const auto settle_ties = [this, first = input_[0].data(), second = input_[1].data()](std::span<Pair> ties) {
    recent_ties_ += ties.size();
    return keep_if(ties, [=](Pair pair) { return meet(first[pair.a], second[pair.b]); });
  };
  sweeper_.output_pairs(near_misses_allowed_ ? SettleTies() : settle_ties, output);
}

template <std::size_t D, class T>
typename Searcher<D, T>::Level& Searcher<D, T>::level(int depth) {
  while (levels_.size() <= static_cast<std::size_t>(depth)) levels_.push_back(std::make_unique<Level>());
  return *levels_[static_cast<std::size_t>(depth)];
}

template <std::size_t D, class T>
std::size_t Searcher<D, T>::bytes() const {
  std::size_t total = sweeper_.bytes() + bytes_of(runs_) + bytes_of(levels_) + brute_force_->bytes() +
                      by_position_.bytes() + by_group_.bytes() + bytes_of(outlines_);
  for (std::size_t set = 0; set < 2; ++set) total += trees_[set].bytes() + groups_[set].bytes();
  for (const auto& level : levels_)
    total += sizeof(Level) + level->stores[0].bytes() + level->stores[1].bytes() + level->tiling.bytes();
  return total;
}

#define ABUT_INSTANTIATE(D, T) template class Searcher<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
