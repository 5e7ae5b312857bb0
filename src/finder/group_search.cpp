#include "finder/group_search.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

#include "support/instantiate.hpp"
#include "support/prefetch.hpp"

namespace abut::detail {
namespace {

using MemberSpan = std::span<const Pair>;

MemberSpan list_members(std::span<const std::uint32_t> labels, List<Pair>& list, PairSorter& sorter) {
  Pair* const members = list.overwrite(labels.size());
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < labels.size(); ++i) {
    members[count] = {labels[i], i};
    count += labels[i] != no_group;
  }
  const std::span<Pair> listed(members, count);
  if (!std::ranges::is_sorted(listed, {}, &Pair::a)) sorter.sort(listed);
  return listed;
}

/// Takes the members with that label off the front of `rest`, and drops any before them.
MemberSpan take_group(MemberSpan& rest, std::uint32_t label) {
  const auto begin = std::ranges::find_if(rest, [=](Pair member) { return member.a >= label; });
  const auto end = std::find_if(begin, rest.end(), [=](Pair member) { return member.a != label; });
  rest = {end, rest.end()};
  return {begin, end};
}

/// `members` are the first of `listed`, whose later items are fetched meanwhile.
template <class Item>
std::span<const Item> side_by_side(std::span<const Item> all, MemberSpan members, MemberSpan listed,
                                   Buffer<Item>& scratch) {
  constexpr std::size_t items_ahead = 24;  // a few small groups
  if (members.empty()) return {};
  if (members.back().b - members.front().b + 1 == members.size())
    return all.subspan(members.front().b, members.size());
  Item* const items = scratch.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Item& later = all[listed[std::min(i + items_ahead, listed.size() - 1)].b];
    hwy::Prefetch(&later.min.front());
    hwy::Prefetch(&later.max.back());
    items[i] = all[members[i].b];
  }
  return {items, members.size()};
}

}  // namespace

template <std::size_t D, class T>
Stats GroupSearch<D, T>::search(const Search<D, T>& whole, const Groups& groups, BroadPhase<D, T>& method,
                                PairOutput& output) {
  std::array<MemberSpan, 2> rest{list_members(groups.first, members_[0], sorter_),
                                 list_members(groups.second, members_[1], sorter_)};
  std::array<MemberSpan, 2> group;  // for each side of a Pair
  const auto renumber = [&](std::span<const Pair> pairs) {
    Pair* const renumbered = output.room(pairs.size());
    for (std::size_t i = 0; i < pairs.size(); ++i)
      renumbered[i] = {group[0][pairs[i].a].b, group[1][pairs[i].b].b};
    output.commit(pairs.size());
  };
  const auto flat_axes = [&](std::size_t side, std::size_t i) {
    return whole.flat_axes(side, group[side][i].b);
  };
  const auto boxes_of = [&](std::size_t side, std::span<const Box<D, T>> all) {
    const MemberSpan onward(group[side].data(), group[side].size() + rest[side].size());
    return side_by_side(all, group[side], onward, gathered_[side]);
  };
  within_group_.start_nested(output, renumber);

  Search<D, T> part = whole;
  part.lookups = {};
  if (whole.flat_axes) part.flat_axes = flat_axes;
  Stats total;
  while (!rest[0].empty() && !output.stopped()) {
    const std::uint32_t label = rest[0].front().a;
    group[0] = take_group(rest[0], label);
    group[1] = whole.two_sets ? take_group(rest[1], label) : group[0];
    part.first = boxes_of(0, whole.first);
    if (whole.two_sets) part.second = boxes_of(1, whole.second);
    if (!could_pair(part)) continue;
    add_work(total, method.search(part, within_group_));
    within_group_.flush();
  }
  return total;
}

ABUT_INSTANTIATE_CLASS(GroupSearch);

}  // namespace abut::detail
