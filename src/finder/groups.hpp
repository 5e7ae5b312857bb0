// Pairs within groups. The shapes are sorted by label, and each group is then a subset that is searched by
// itself.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/groups.hpp>

#include "search/sort_pairs.hpp"
#include "search/subset_search.hpp"
#include "support/list.hpp"
#include "support/prefetch.hpp"

namespace abut::detail {

class GroupList {
public:
  /// Sorts one set's boxes by `label_of(i)`, and leaves out those of no group.
  void sort(std::size_t set, std::size_t boxes, auto label_of) {
    Pair* const labelled = labelled_[set].overwrite(boxes);
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < boxes; ++i) {
      labelled[count] = {label_of(i), i};
      count += labelled[count].a != no_group;
    }
    labelled_[set].set_size(count);
    if (!std::ranges::is_sorted(labelled_[set], {}, &Pair::a)) sorter_.sort(labelled_[set]);
    std::ranges::transform(labelled_[set], members_[set].overwrite(count), &Pair::b);
  }

  /// Calls `visit(subsets)` for each group of the first set, by ascending label, until it returns false.
  template <std::size_t D, class T>
  void for_each(const Search<D, T>& search, auto visit) const {
    std::array<std::size_t, 2> next{};
    for (bool go_on = true; go_on && next[0] < members_[0].size();) {
      const std::uint32_t label = labelled_[0][next[0]].a;
      const Subset first = take(0, label, next[0], search.first.data());
      const Subset second = search.two_sets ? take(1, label, next[1], search.second.data()) : Subset();
      go_on = visit(Subsets{first, second, search.two_sets});
    }
  }

private:
  /// The members with that label, at or after `next`, which moves past them. Later ones' boxes are fetched.
  Subset take(std::size_t set, std::uint32_t label, std::size_t& next, const auto* boxes) const {
    constexpr std::size_t lookahead = 24;  // a few small groups
    const std::span<const Pair> all = labelled_[set];
    while (next < all.size() && all[next].a < label) ++next;
    const std::size_t begin = next;
    while (next < all.size() && all[next].a == label) ++next;
    for (std::size_t i = std::max(next, begin + lookahead); i < std::min(next + lookahead, all.size()); ++i) {
      prefetch(&boxes[all[i].b].min.front());
      prefetch(&boxes[all[i].b].max.back());
    }
    return {members_[set].data() + begin, next - begin};
  }

  std::array<List<Pair>, 2> labelled_;          // of each set: (label, index), in ascending order
  std::array<List<std::uint32_t>, 2> members_;  // the indices alone
  PairSorter sorter_;
};

}  // namespace abut::detail
