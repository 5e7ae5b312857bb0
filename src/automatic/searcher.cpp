#include "automatic/searcher.hpp"

#include <algorithm>

#include "automatic/groups.hpp"
#include "geometry/exact_test.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// With more ties than one for this many boxes, it pays to fetch all of a tile's true boxes early.
constexpr std::size_t boxes_per_tie = 4;
/// A tile is crowded if its windows are this many times what was planned, and so many tests longer that
/// planning it afresh would cost less.
constexpr double window_surprise = 2, replanning_tests = 64;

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
  wanted_ = search.candidates            ? Wanted::candidates
            : search.near_misses_allowed ? Wanted::near_misses
                                         : Wanted::meeting;
  outlines_.clear();
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_tiles(const Tiling<D, T>& tiling, std::size_t begin, std::size_t end,
                                           PairOutput& output) {
  std::uint64_t tests = 0;
  for (std::size_t tile = begin; tile < end && !output.stopped(); ++tile)
    tests += search_tile(tiling, tile, output);
  return tests;
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_tile(const Tiling<D, T>& tiling, std::size_t tile, PairOutput& output) {
  const std::size_t load = tiling.load_of(tile);
  if (load == 0) return 0;

  if (tiling.plan().tactic == Tactic::sweep) {
    // Where boxes touch exactly, as tiles and mesh faces do, the ties will need nearly all the true boxes.
    const bool fetch_boxes = !lookups_[0].items && recent_ties_ * boxes_per_tie > load;
    const auto lookups =
        fetch_boxes ? std::array{Lookup(input_[0].data()), Lookup(input_[1].data())} : lookups_;
    const std::uint64_t tests = sweeper_.load(tiling.bins(), tile, tiling.frame_of(tile), lookups);
    const double longest_window = window_surprise * tiling.plan().window + replanning_tests;
    if (static_cast<double>(tests) <= longest_window * static_cast<double>(load)) {
      output_swept(output);
      return tests;
    }
  }
  return search_region(tiling.region_of(tile, level(tiling.depth() + 1).stores, runs_), output);
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_region(const Region<D, T>& region, PairOutput& output) {
  ABUT_ASSERT(region.depth > 0 && region.members[0].ids);
  const Plan<D, T> plan = make_plan(region);
  if (!plan.has_tiles()) return search_whole(region, plan, {}, output);

  Tiling<D, T>& tiling = level(region.depth).tiling;
  tiling.build(region, plan, {});
  reserve_with_headroom(outlines_, outlines_.size() + 1);
  outlines_.push_back(tiling.outline());
  return search_tiles(tiling, 0, tiling.tiles(), output);
}

template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_whole(const Region<D, T>& region, const Plan<D, T>& plan,
                                           const Workers& workers, PairOutput& output) {
  ABUT_ASSERT(!plan.has_tiles());
  if (plan.tactic == Tactic::by_shape || plan.tactic == Tactic::by_flatness)
    return search_groups(region, plan, output);

  std::uint64_t tests = 0;
  if (region.members[0].ids) {
    const auto pass_on = [&](std::span<const Pair> pairs) { output_own_pairs(region, pairs, output); };
    by_position_.start_nested(output, pass_on);
    tests = search_by_position(region, plan, workers, by_position_);
    by_position_.flush();
  } else {
    tests = search_by_position(region, plan, workers, output);
  }
  return plan.tactic == Tactic::probe ? tests + search_deferred(region, output) : tests;
}

/// Outputs the pairs that meet in the region, its own or not, as positions in the region's lists.
template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_by_position(const Region<D, T>& region, const Plan<D, T>& plan,
                                                 const Workers& workers, PairOutput& output) {
  if (plan.tactic == Tactic::probe) return prober_.search(region, plan, wanted_, workers, output);

  const auto side_by_side = [&](std::size_t set) {
    const Members<D, T>& members = region.members[set];
    return std::span(
        members.fetch(0, members.size, members.ids ? boxes_[set].reserve(members.size) : nullptr),
        members.size);
  };
  const auto first = side_by_side(0), second = side_by_side(1);
  const bool candidates = wanted_ == Wanted::candidates;
  if (plan.tactic == Tactic::all_pairs)
    return brute_force_->search({first, second, region.sets == 2, candidates, 0, workers}, output).tests;

  trees_[0].build(first);
  if (region.sets == 1) return trees_[0].self_pairs(output, candidates);
  trees_[1].build(second);
  return trees_[0].pairs_with(trees_[1], output, candidates);
}

/// Searches the boxes that a probe of the region has just deferred, against all of its smaller set.
template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_deferred(const Region<D, T>& region, PairOutput& output) {
  const std::span<const std::int32_t> deferred = prober_.deferred();
  if (deferred.empty() || output.stopped()) return 0;

  Region<D, T> rest = region;
  ++rest.depth;
  rest.probed = true;
  for (std::size_t set = 0; set < 2; ++set) {
    const bool whole = set == region.smaller_set();
    const std::size_t size = whole ? region.members[set].size : deferred.size();
    MemberStore& store = level(rest.depth).stores[set];
    store.reserve(size);
    for (std::size_t i = 0; i < size; ++i)
      store.set(i, region.members[set], whole ? i : static_cast<std::size_t>(deferred[i]));
    rest.members[set] = store.members(region.members[set].input, 0, size);
  }
  return search_region(rest, output);
}

/// Sorts the boxes into groups, and searches each group against each that it can pair with.
template <std::size_t D, class T>
std::uint64_t Searcher<D, T>::search_groups(const Region<D, T>& region, const Plan<D, T>& plan,
                                            PairOutput& output) {
  const bool one_set = region.sets == 1, by_flatness = plan.tactic == Tactic::by_flatness;
  Region<D, T> part = region;
  ++part.depth;
  part.grouped |= !by_flatness;
  if (by_flatness) part.flat_axes = {};

  Level& memory = level(part.depth);
  std::array<Groups<D, T>, 2> groups;
  for (std::size_t set = 0; set < region.sets; ++set)
    groups[set] = {region.members[set], find_groups(region, plan, set), memory.stores[set]};

  // Two groups of one set are searched as two sets, whose pairs may have the greater id first.
  const auto pass_on = [&](std::span<const Pair> pairs) {
    std::ranges::transform(pairs, output.room(pairs.size()), [](Pair pair) {
      return Pair{std::min(pair.a, pair.b), std::max(pair.a, pair.b)};
    });
    output.commit(pairs.size());
  };
  memory.by_group.start_nested(output, pass_on);

  std::uint64_t tests = 0;
  for (std::size_t first = 0; first < Groups<D, T>::max_groups; ++first) {
    for (std::size_t second = one_set ? first : 0; second < Groups<D, T>::max_groups; ++second) {
      part.sets = one_set && first == second ? 1 : 2;
      part.members = {groups[0][first], part.sets == 2 ? groups[region.sets - 1][second] : Members<D, T>{}};
      if ((by_flatness && (first & second) != 0) || part.possible_pairs() == 0 || output.stopped()) continue;
      tests += search_region(part, part.sets == region.sets ? output : memory.by_group);
    }
  }
  memory.by_group.flush();
  return tests;
}

/// The group of each member of a set: its flat axes as bits, or its longest axis.
template <std::size_t D, class T>
const std::uint8_t* Searcher<D, T>::find_groups(const Region<D, T>& region, const Plan<D, T>& plan,
                                                std::size_t set) {
  const Members<D, T> members = region.members[set];
  std::uint8_t* const group_of = group_of_.reserve(members.size);
  for (std::size_t i = 0; i < members.size; ++i)
    group_of[i] = static_cast<std::uint8_t>(plan.tactic == Tactic::by_flatness
                                                ? region.flat_axes(set, members.id(i))
                                                : longest_axis(members.box(i), plan.quantizer));
  return group_of;
}

template <std::size_t D, class T>
void Searcher<D, T>::output_swept(PairOutput& output) {
  recent_ties_ = 0;
  const auto settle_ties = [this](std::span<Pair> ties) {
    recent_ties_ += ties.size();
    const ShapeArrays<D, T> first{.boxes = input_[0].data(), .size = input_[0].size()};
    const ShapeArrays<D, T> second{.boxes = input_[1].data(), .size = input_[1].size()};
    return keep_marked_by(ties, [&](std::span<const Pair> part, std::uint64_t* bits) {
      test_pairs(part, first, second, OverlapRule{}, bits);
    });
  };
  sweeper_.output_pairs(wanted_, settle_ties, output);
}

template <std::size_t D, class T>
typename Searcher<D, T>::Level& Searcher<D, T>::level(int depth) {
  while (levels_.size() <= static_cast<std::size_t>(depth)) levels_.push_back(std::make_unique<Level>());
  return *levels_[static_cast<std::size_t>(depth)];
}

template <std::size_t D, class T>
std::size_t Searcher<D, T>::bytes() const {
  std::size_t total = sweeper_.bytes() + bytes_of(runs_) + bytes_of(levels_) + brute_force_->bytes() +
                      by_position_.bytes() + prober_.bytes() + group_of_.bytes() + bytes_of(outlines_);
  for (std::size_t set = 0; set < 2; ++set) total += boxes_[set].bytes() + trees_[set].bytes();
  for (const auto& level : levels_)
    total += sizeof(Level) + level->stores[0].bytes() + level->stores[1].bytes() + level->tiling.bytes() +
             level->by_group.bytes();
  return total;
}

ABUT_INSTANTIATE_CLASS(Searcher);

}  // namespace abut::detail
