// Searching some of the boxes by themselves. Groups, periodic images, filters and oversized boxes all do it
// in this one way: gather the boxes, run any method on them, and give its pairs the numbers of the whole.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "search/broad_phase.hpp"
#include "search/pair_output.hpp"
#include "support/buffer.hpp"
#include "support/prefetch.hpp"

namespace abut::detail {

/// Some members of a list, by their positions in it.
using Subset = std::span<const std::uint32_t>;

/// Sets `to[i]` to `from[subset[i]]`.
template <class Item>
void gather(Subset subset, const Item* from, Item* to) {
  constexpr std::size_t lookahead = 64;  // an item is fetched this many turns before it is copied
  std::size_t i = 0;
  for (; i + lookahead < subset.size(); ++i) {
    prefetch(from + subset[i + lookahead]);
    to[i] = from[subset[i]];
  }
  for (; i < subset.size(); ++i) to[i] = from[subset[i]];
}

/// Fewer shapes than this are gathered sooner than another thread could begin.
inline constexpr std::size_t gathered_per_worker = 2048;

/// A pair as it is written within one set.
inline Pair ascending(std::uint32_t a, std::uint32_t b) { return {std::min(a, b), std::max(a, b)}; }

/// Turns pairs of positions in two subsets into pairs of their members. It is a PairOutput::Refine.
struct Renumbering {
  const std::uint32_t *first, *second;
  bool of_one_set;  ///< The lesser member then comes first.

  Pair operator()(Pair pair) const {
    const std::uint32_t a = first[pair.a], b = second[pair.b];
    return of_one_set ? ascending(a, b) : Pair{a, b};
  }
  std::size_t operator()(std::span<Pair> pairs) const {
    const Renumbering renumber = *this;  // a copy, which the compiler knows that no store can change
    for (Pair& pair : pairs) pair = renumber(pair);
    return pairs.size();
  }
};

/// The boxes of a part of a search. If the whole is of one set, two subsets have no member in common.
struct Subsets {
  Subset first, second{};
  bool two_sets = false;  ///< If not, `first` is searched against itself.
};

template <std::size_t D, class T>
class SubsetSearch {
public:
  /// Outputs those pairs of `whole` that lie in `subsets`. `method.search` is as BroadPhase's.
  Stats search(const Search<D, T>& whole, const Subsets& subsets, auto& method, PairOutput& output) {
    const std::array members{subsets.first, subsets.two_sets ? subsets.second : subsets.first};
    const auto flat_axes = [&](std::size_t side, std::size_t i) {
      return whole.flat_axes(side, members[side][i]);
    };
    const auto gathered = [&](std::size_t side, std::span<const Box<D, T>> all) {
      const Subset subset = members[side];
      Box<D, T>* const boxes = boxes_[side].reserve(subset.size());
      whole.workers.for_work(subset.size(), gathered_per_worker).for_each_part([&](Part part) {
        const Range range = part.of(subset.size());
        gather(range.in(subset.data()), all.data(), boxes + range.begin);
      });
      return std::span(boxes, subset.size());
    };
    if (members[0].empty() || members[1].size() < (subsets.two_sets ? 1U : 2U) || output.stopped()) return {};

    Search<D, T> part = whole;
    part.two_sets = subsets.two_sets;
    part.first = gathered(0, whole.first);
    part.second = {};
    part.read_ahead = {};
    if (subsets.two_sets) part.second = gathered(1, whole.two_sets ? whole.second : whole.first);
    if (whole.flat_axes) part.flat_axes = flat_axes;
    const Renumbering renumbering{members[0].data(), members[1].data(), !whole.two_sets};
    return output.refined_by(renumbering, [&] { return method.search(part, output); });
  }

private:
  std::array<Buffer<Box<D, T>>, 2> boxes_;
};

}  // namespace abut::detail
