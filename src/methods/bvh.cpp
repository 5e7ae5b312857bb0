// The bounding volume hierarchy: boxes are grouped, not space, sixteen to a node, and one SIMD test covers a
// whole node. The tree is in src/tree. This file keeps it from one search to the next, and only refits its
// bounds for as long as they stay nearly as tight as when it was built.
#include <array>
#include <span>
#include <vector>

#include "methods/parts/batches.hpp"
#include "search/broad_phase.hpp"
#include "tree/fit.hpp"
#include "tree/pair_search.hpp"
#include "tree/wide_tree.hpp"

namespace abut::detail {
namespace {

template <std::size_t D, class T>
class Bvh final : public BroadPhase<D, T> {
public:
  Stats search(const Search<D, T>& search, PairOutput& output) override {
    follow(trees_[0], search.first, search.workers);
    follow(trees_[1], search.second, search.workers);
    const TreeView<D, T> first = trees_[0].view(), second = trees_[search.two_sets ? 1 : 0].view();
    const auto test_leaves = [&](std::size_t begin, std::size_t end, PairOutput& own) {
      return find_tree_pairs(first.leaves.subspan(begin, end - begin), second, !search.two_sets,
                             search.candidates, own);
    };
    return {.tests = batches_.run(search, first.leaves.size(), output, test_leaves)};
  }

  [[nodiscard]] std::vector<Cell<D, T>> cells() const override {
    std::vector<Cell<D, T>> result;
    for (const WideTree<D, T>& tree : trees_) {
      if (tree.size() == 0) continue;
      const TreeView<D, T> view = tree.view();
      // A root with one child has that child's bounds.
      if (view.root->size > 1) result.push_back({node_bounds<D, T>(*view.root), 0});
      add_cells(view, *view.root, view.root->size > 1, result);
    }
    return result;
  }

private:
  /// Beyond this, leaves overlap so much that the extra tests cost more than building the tree again.
  static constexpr double max_looseness = 1.3;

  static void follow(WideTree<D, T>& tree, std::span<const Box<D, T>> boxes, const Workers& workers) {
    if (boxes.empty()) return tree.clear();
    if (boxes.size() != tree.size() || tree.refit({boxes.data()}, workers) > max_looseness)
      tree.build(boxes, workers);
  }

  static void add_cells(const TreeView<D, T>& tree, const Branch<D, T>& branch, int depth,
                        std::vector<Cell<D, T>>& cells) {
    for (std::size_t lane = 0; lane < branch.size; ++lane) {
      cells.push_back({branch.box(lane), depth});
      if (const Link link = branch.link(lane); !link.is_leaf())
        add_cells(tree, tree.branches[link.index()], depth + 1, cells);
    }
  }

  std::array<WideTree<D, T>, 2> trees_;
  Batches batches_;
};

}  // namespace

ABUT_DEFINE_METHOD(make_bvh, Bvh)

}  // namespace abut::detail
