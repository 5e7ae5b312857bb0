#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "search/broad_phase.hpp"
#include "support/assert.hpp"
#include "tree/wide_tree.hpp"

namespace abut::detail {

/// The boxes that are left out of a grid, because they cover too many cells or lie beyond its last one. They
/// go in a wide tree, so that thousands of them cost no more than they must.
template <std::size_t D, class T>
class OversizedBoxes {
public:
  void clear() { numbers_.clear(); }
  /// Takes a number of BothSets. They must come in ascending order.
  void add(std::uint32_t number) {
    ABUT_ASSERT(numbers_.empty() || numbers_.back() < number);
    numbers_.push_back(number);
  }

  /// Outputs the pairs in which one box or both are oversized, and returns the number of tests.
  std::uint64_t search(const Search<D, T>& search, PairOutput& output);

private:
  /// Some of the boxes of one set.
  struct Group {
    std::vector<Box<D, T>> boxes;
    std::vector<std::uint32_t> indices;
    WideTree<D, T> tree;
  };

  void fill_groups(const Search<D, T>& search);
  std::uint64_t test(const Group& first, const Group& second, const Search<D, T>& search, PairOutput& output);

  std::vector<std::uint32_t> numbers_;
  std::array<Group, 2> oversized_, others_;  // for each set
  PairOutput tree_output_;
};

}  // namespace abut::detail
