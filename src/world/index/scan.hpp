#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include <abut/detail/function_ref.hpp>

#include "tree/packing.hpp"
#include "tree/tree_view.hpp"
#include "world/state/snapshot.hpp"

namespace abut::detail {

/// Stands in for a tree where building one would cost more than it saves. It packs the objects into small
/// trees in order of slot, and calls `walk(tree)` on each until that returns false.
template <std::size_t D, class T>
void scan(const Snapshot<D, T>& moment, std::type_identity_t<FunctionRef<bool(const TreeView<D, T>&)>> walk) {
  std::array<WideNode<D, T>, node_width + 1> nodes;  // the leaves, and then their root
  WideNode<D, T>& root = nodes.back();
  root = {};
  root.height = 1;
  std::iota(root.child.begin(), root.child.end(), 0);

  bool go_on = true;
  const auto flush = [&] {
    fit_leaves<D, T>({nodes.data(), root.size}, moment.boxes.data());
    for (std::size_t lane = 0; lane < root.size; ++lane) root.set_box(lane, nodes[lane].bounds);
    go_on = walk(TreeView<D, T>{nodes.data(), nullptr, node_width});
    root.size = 0;
  };
  moment.occupied.for_each_word([&](std::size_t index, std::uint64_t bits) {
    for (std::size_t first = 0; first < word_bits && go_on; first += node_width) {
      const std::uint64_t lanes = bits >> first & low_bits(node_width);
      if (lanes == 0) continue;
      WideNode<D, T>& leaf = nodes[root.size++];
      const auto first_slot = static_cast<Slot>(index * word_bits + first);
      std::iota(leaf.child.begin(), leaf.child.end(), first_slot);
      leaf.height = 0;
      leaf.size = lanes == low_bits(node_width) ? node_width : 0;
      if (leaf.size == 0)
        for_each_bit(
            lanes, [&](std::size_t lane) { leaf.child[leaf.size++] = first_slot + static_cast<Slot>(lane); });
      if (root.size == node_width) flush();
    }
  });
  if (go_on && root.size > 0) flush();
}

}  // namespace abut::detail
