#include "tree/placement.hpp"

#include <numeric>

#include "geometry/predicates.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {
namespace {

/// A leaf's own girth counts for this share of its enlargement. Without it, the leaf of a giant would take
/// everything, since nothing enlarges it.
constexpr double girth_weight = 0.125;
/// The search for a leaf settles for the best so far after this many nodes: in a heap, all are as good.
constexpr int max_nodes_searched = 12;
/// Each side of a split gets at least this many, so that it is well above the size at which a leaf dissolves.
constexpr std::size_t min_split_size = 6;

/// Branch and bound: a box enlarges a node at least as much as it does the node's parent.
template <std::size_t D, class T>
class LeafSearch {
public:
  LeafSearch(const WideNode<D, T>* nodes, const Box<D, T>& box) : nodes_(nodes), box_(box) {}

  [[nodiscard]] std::uint32_t best() const { return best_; }

  void search(const WideNode<D, T>& node) {
    ++nodes_searched_;
    Costs enlargements{}, costs{};
    measure(node, enlargements, costs);
    if (node.height == 1) {
      const std::size_t lane = cheapest(costs, node.size);
      if (costs[lane] >= best_cost_) return;
      best_cost_ = costs[lane];
      best_ = node.child[lane];
      return;
    }
    for (std::size_t tried = 0; tried < node.size; ++tried) {
      const std::size_t lane = cheapest(costs, node.size);
      if (tried > 0 && (enlargements[lane] >= best_cost_ / 2 || nodes_searched_ >= max_nodes_searched))
        return;
      costs[lane] = infinity;
      search(nodes_[node.child[lane]]);
    }
  }

private:
  using Costs = std::array<T, node_width>;
  static constexpr T infinity = std::numeric_limits<T>::infinity();

  /// Written so that it is vectorised, and so that infinity less itself counts as 0.
  void measure(const WideNode<D, T>& node, Costs& enlargements, Costs& costs) const {
    const auto length = [](T x) {
      const T positive = x > 0 ? x : 0;
      return positive < max_length<T>() ? positive : max_length<T>();
    };
    // Higher up, a node's girth says little about its leaves, and only breaks ties.
    const auto weight = static_cast<T>(node.height == 1 ? girth_weight : girth_weight / 64);
    for (std::size_t d = 0; d < D; ++d) {
      for (std::size_t lane = 0; lane < node_width; ++lane) {
        const T low = node.min[d][lane], high = node.max[d][lane];
        const T beyond = length(low - box_.min[d]) + length(box_.max[d] - high);
        enlargements[lane] += beyond;
        costs[lane] += beyond + weight * length(high - low);
      }
    }
  }

  static std::size_t cheapest(const Costs& costs, std::size_t count) {
    std::size_t best = 0;
    T best_cost = costs[0];
    for (std::size_t lane = 1; lane < count; ++lane) {  // no branch, which would be a coin toss
      best += (lane - best) * (costs[lane] < best_cost);
      best_cost = std::min(best_cost, costs[lane]);
    }
    return best;
  }

  const WideNode<D, T>* nodes_;
  Box<D, T> box_;
  std::uint32_t best_ = 0;
  T best_cost_ = infinity;
  int nodes_searched_ = 0;
};

/// The boxes in order of their centres on an axis or, for axis D, of their girths.
template <std::size_t D, class T>
auto order_along(const std::array<Box<D, T>, node_width + 1>& boxes, std::size_t axis) {
  const auto finite = [](T x) { return std::clamp(x, -max_length<T>(), max_length<T>()); };
  std::array<T, node_width + 1> keys;
  for (std::size_t i = 0; i < keys.size(); ++i)
    keys[i] = axis == D ? girth(boxes[i]) : finite(boxes[i].min[axis]) + finite(boxes[i].max[axis]);

  decltype(NodeSplit::order) order{};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::size_t rank = 0;
    for (std::size_t j = 0; j < i; ++j) rank += keys[j] <= keys[i];
    for (std::size_t j = i + 1; j < keys.size(); ++j) rank += keys[j] < keys[i];
    order[rank] = static_cast<std::uint8_t>(i);
  }
  return order;
}

}  // namespace

template <std::size_t D, class T>
std::uint32_t choose_leaf(const WideNode<D, T>* nodes, std::uint32_t root, const Box<D, T>& box) {
  if (nodes[root].is_leaf()) return root;
  LeafSearch<D, T> search(nodes, box);
  search.search(nodes[root]);
  return search.best();
}

/// The surface area heuristic, with girth for area.
template <std::size_t D, class T>
NodeSplit choose_split(const std::array<Box<D, T>, node_width + 1>& boxes) {
  constexpr std::size_t total = node_width + 1;
  NodeSplit best{};
  T best_cost = std::numeric_limits<T>::infinity();
  for (std::size_t axis = 0; axis <= D; ++axis) {
    const auto order = order_along(boxes, axis);
    std::array<T, total> costs{};  // of cutting before each position
    Box<D, T> front = boxes[order.front()], back = boxes[order.back()];
    for (std::size_t count = 1; count < total; ++count) {
      costs[count] += girth(front) * static_cast<T>(count);
      costs[total - count] += girth(back) * static_cast<T>(count);
      front = merged(front, boxes[order[count]]);
      back = merged(back, boxes[order[total - 1 - count]]);
    }
    for (std::size_t count = min_split_size; count <= total - min_split_size; ++count) {
      if (costs[count] >= best_cost) continue;
      best_cost = costs[count];
      best = {order, count};
    }
  }
  return best;
}

#define ABUT_INSTANTIATE(D, T)                                                                \
  template std::uint32_t choose_leaf(const WideNode<D, T>*, std::uint32_t, const Box<D, T>&); \
  template NodeSplit choose_split(const std::array<Box<D, T>, node_width + 1>&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
