#include "methods/parts/oversized.hpp"

#include <algorithm>
#include <span>

#include "methods/parts/both_sets.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {

template <std::size_t D, class T>
std::uint64_t OversizedBoxes<D, T>::search(const Search<D, T>& search, PairOutput& output) {
  if (numbers_.empty() || output.stopped()) return 0;
  fill_groups(search);
  const std::size_t last = search.two_sets ? 1 : 0;
  std::uint64_t tests = test(oversized_[0], oversized_[last], search, output);
  tests += test(oversized_[0], others_[last], search, output);
  if (search.two_sets) tests += test(others_[0], oversized_[1], search, output);
  return tests;
}

template <std::size_t D, class T>
void OversizedBoxes<D, T>::fill_groups(const Search<D, T>& search) {
  const std::array groups = {&oversized_[0], &oversized_[1], &others_[0], &others_[1]};
  for (Group* group : groups) {
    group->boxes.clear();
    group->indices.clear();
  }
  const BothSets<D, T> boxes(search);
  auto next = numbers_.begin();
  for (std::uint32_t number = 0; number < boxes.size(); ++number) {
    const bool is_oversized = next != numbers_.end() && *next == number;
    next += is_oversized;
    Group& group = (is_oversized ? oversized_ : others_)[boxes.set_of(number)];
    group.boxes.push_back(boxes[number]);
    group.indices.push_back(boxes.index_of(number));
  }
  ABUT_ASSERT(next == numbers_.end());
  for (Group* group : groups) group->tree.build(group->boxes);
}

template <std::size_t D, class T>
std::uint64_t OversizedBoxes<D, T>::test(const Group& first, const Group& second, const Search<D, T>& search,
                                         PairOutput& output) {
  const auto renumber = [&](std::span<const Pair> pairs) {
    for (const Pair pair : pairs) {
      const std::uint32_t a = first.indices[pair.a], b = second.indices[pair.b];
      output.add(search.two_sets ? Pair{a, b} : Pair{std::min(a, b), std::max(a, b)});
    }
  };
  tree_output_.start_nested(output, renumber);
  const std::uint64_t tests = &first == &second
                                  ? first.tree.self_pairs(tree_output_, search.candidates)
                                  : first.tree.pairs_with(second.tree, tree_output_, search.candidates);
  tree_output_.flush();
  return tests;
}

ABUT_INSTANTIATE_CLASS(OversizedBoxes);

}  // namespace abut::detail
