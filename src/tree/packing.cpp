// A tree is built from the bottom up: the items are in order along a curve, which is cut into leaves where it
// jumps furthest. The leaves are cut into nodes in the same way, and so on up to the root.
#include "tree/packing.hpp"

#include <algorithm>
#include <cstdint>

#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// Two nodes in a row hold at least this many children. So a lone giant can have a node to itself, and yet
/// each level is about a quarter of the one below, or less.
constexpr std::size_t min_in_two_nodes = 8;

/// How many of `entries` go in the next node: at least `min_size`, and ending at the longest jump.
std::size_t next_cut(std::span<const CurveEntry> entries, std::size_t min_size) {
  if (entries.size() <= node_width) return entries.size();
  std::uint32_t best = ~0U;  // a depth, and below it the lanes left vacant, so that the fullest wins a tie
  for (std::size_t size = min_size; size <= node_width; ++size)
    best = std::min(best, entries[size].depth << 8 | static_cast<std::uint32_t>(node_width - size));
  return node_width - (best & 0xFF);
}

/// Shares `entries` among new nodes, and overwrites them with one entry for each of those nodes.
template <std::size_t D, class T>
std::span<CurveEntry> add_level(std::span<CurveEntry> entries, std::uint32_t height,
                                List<WideNode<D, T>>& nodes) {
  std::size_t made = 0, size = node_width;
  for (std::span<CurveEntry> rest = entries; !rest.empty(); rest = rest.subspan(size)) {
    size = next_cut(rest, size < min_in_two_nodes ? min_in_two_nodes - size : 1);
    const auto index = static_cast<std::uint32_t>(nodes.size());
    WideNode<D, T>& node = nodes.reserve(index + 1)[index];
    nodes.set_size(index + 1);
    if (height > 0) node = {};  // a leaf's lanes are all written when it is fitted
    node.size = static_cast<std::uint32_t>(size);
    node.height = height;
    for (std::size_t lane = 0; lane < node_width; ++lane)
      node.child[lane] = rest[std::min(lane, size - 1)].index;
    for (std::uint32_t lane = 0; lane < size && height > 0; ++lane) {
      nodes[node.child[lane]].parent = index;
      nodes[node.child[lane]].lane_in_parent = lane;
    }
    entries[made++] = {index, rest[0].depth};
  }
  return entries.first(made);
}

}  // namespace

template <std::size_t D, class T>
std::size_t pack_nodes(std::span<CurveEntry> entries, List<WideNode<D, T>>& nodes) {
  nodes.clear();
  if (entries.empty()) return 0;
  nodes.reserve(usual_node_count(entries.size()));
  entries = add_level(entries, 0, nodes);
  const std::size_t leaves = nodes.size();
  for (std::uint32_t height = 1; entries.size() > 1; ++height) entries = add_level(entries, height, nodes);
  return leaves;
}

#define ABUT_INSTANTIATE(D, T) template std::size_t pack_nodes(std::span<CurveEntry>, List<WideNode<D, T>>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
