#include "tree/scope.hpp"

#include <numeric>

#include "support/bit_lists.hpp"
#include "support/instantiate.hpp"
#include "tree/fit.hpp"

namespace abut::detail {

template <std::size_t D, class T>
bool scan(std::span<const std::uint64_t> words, const Box<D, T>* boxes,
          FunctionRef<bool(const TreeView<D, T>&)> visit) {
  std::array<Node<D, T>, node_width> leaves;
  Branch<D, T> root;
  for (std::size_t lane = 0; lane < node_width; ++lane) {
    root.child[lane] = Link::to_leaf(lane).bits;
    root.filters[lane] = {~0ULL, ~0ULL};  // which rules nothing out
    root.lowest_items[lane] = 0;
  }
  root.size = 0;

  const auto visit_packed = [&] {
    fit_leaves(root, root.used(), leaves.data(), boxes);
    for (std::size_t lane = root.size; lane < node_width; ++lane) root.set_box(lane, empty_box<D, T>);
    return visit({&root, nullptr, std::span(leaves).first(std::exchange(root.size, 0))});
  };
  for (std::size_t first = 0; first < words.size() * word_bits; first += node_width) {
    const auto lanes = static_cast<Lanes>(words[first / word_bits] >> first % word_bits) & all_lanes;
    if (lanes == 0) continue;
    std::array<Item, node_width>& items = leaves[root.size++].child;
    if (lanes == all_lanes) {
      std::iota(items.begin(), items.end(), static_cast<Item>(first));
    } else {
      items.fill(no_item);
      for_each_bit(lanes,
                   [&, i = 0U](std::size_t lane) mutable { items[i++] = static_cast<Item>(first + lane); });
    }
    if (root.size == node_width && !visit_packed()) return false;
  }
  return root.size == 0 || visit_packed();
}

ABUT_INSTANTIATE_FUNCTION(scan);

}  // namespace abut::detail
