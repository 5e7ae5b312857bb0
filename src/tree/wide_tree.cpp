#include "tree/wide_tree.hpp"

#include "support/instantiate.hpp"
#include "tree/packing.hpp"
#include "tree/wide_search.hpp"

namespace abut::detail {

template <std::size_t D, class T>
void WideTree<D, T>::build(std::span<const Box<D, T>> boxes) {
  clear();
  const std::span<CurveEntry> entries = curve_.entries_for(boxes.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i) entries[i] = {i};
  curve_.sort(entries, boxes.data(), node_width);

  List<Node> nodes = std::move(nodes_);  // so that a failure leaves none
  leaf_count_ = pack_nodes(entries, nodes);
  nodes_ = std::move(nodes);
  refit(boxes);
}

template <std::size_t D, class T>
void WideTree<D, T>::refit(std::span<const Box<D, T>> boxes) noexcept {
  fit_leaves<D, T>({nodes_.data(), leaf_count_}, boxes.data());
  for (std::size_t i = leaf_count_; i < nodes_.size(); ++i) fit_to_children(nodes_[i], nodes_.data());
}

template <std::size_t D, class T>
std::uint64_t WideTree<D, T>::self_pairs(std::span<const Node> part, PairOutput& output,
                                         bool candidates) const {
  return run_wide_search(
      WideSearch<D, T>{.leaves = part, .tree = nodes_, .own_leaves = true, .candidates = candidates}, output);
}

template <std::size_t D, class T>
std::uint64_t WideTree<D, T>::pairs_with(std::span<const Node> part, const WideTree& other,
                                         PairOutput& output, bool candidates) {
  if (other.empty()) return 0;
  return run_wide_search(
      WideSearch<D, T>{.leaves = part, .tree = other.nodes_, .own_leaves = false, .candidates = candidates},
      output);
}

#define ABUT_INSTANTIATE(D, T) template class WideTree<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
