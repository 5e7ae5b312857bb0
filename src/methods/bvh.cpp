// The bounding volume hierarchy: boxes are grouped, not space, sixteen to a node, and one SIMD test covers a
// whole node. The tree is in src/tree. This file keeps it from one search to the next, and only refits its
// bounds for as long as the boxes stay near where they were when it was built.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "methods/parts/batches.hpp"
#include "search/broad_phase.hpp"
#include "support/assert.hpp"
#include "support/errors.hpp"
#include "tree/wide_tree.hpp"

namespace abut::detail {
namespace {

/// A tree that follows one set of boxes from frame to frame.
template <std::size_t D, class T>
class RefittedTree {
public:
  void update(std::span<const Box<D, T>> boxes) {
    if (boxes.size() == built_.size() && drift(boxes) <= max_drift * static_cast<double>(boxes.size())) {
      tree_.refit(boxes);
    } else {
      rebuild(boxes);
    }
  }

  [[nodiscard]] const WideTree<D, T>& tree() const { return tree_; }

private:
  /// How far the average bound may move, as a share of its leaf's width. Beyond it, leaves overlap enough
  /// that the extra tests cost more than a rebuild.
  static constexpr double max_drift = 0.06;

  /// A box as it was when the tree was built.
  struct BuiltBox {
    Box<D, T> box;
    T per_leaf_width;
  };

  /// Measured before the search, so that a frame in which everything jumps never meets a ruined tree.
  [[nodiscard]] double drift(std::span<const Box<D, T>> boxes) const {
    ABUT_ASSERT(boxes.size() == built_.size());
    const auto distance = [](T now, T then) { return now == then ? 0 : std::abs(now - then); };  // inf - inf
    double total = 0;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      const BuiltBox& built = built_[i];
      T moved = 0;
      for (std::size_t d = 0; d < D; ++d)
        moved += distance(boxes[i].min[d], built.box.min[d]) + distance(boxes[i].max[d], built.box.max[d]);
      total += moved * built.per_leaf_width;
    }
    return total / (2 * D);
  }

  /// The shortest side that is not flat, kept to where its inverse is neither zero nor infinite.
  static T width_of(const Box<D, T>& bounds) {
    constexpr T min_width = std::numeric_limits<T>::min();
    T width = 0;
    for (std::size_t d = 0; d < D; ++d) {
      const T side = bounds.max[d] - bounds.min[d];
      if (width == 0 || (side > 0 && side < width)) width = side;
    }
    return std::clamp(width, min_width, 1 / min_width);
  }

  void rebuild(std::span<const Box<D, T>> boxes) {
    const std::exception_ptr failure = failure_of([&] {
      built_.resize(boxes.size());
      tree_.build(boxes);
    });
    if (failure) {
      built_.clear();
      tree_.clear();
      std::rethrow_exception(failure);
    }
    for (const auto& leaf : tree_.leaves()) {
      const T per_width = 1 / width_of(leaf.bounds);
      for (std::size_t lane = 0; lane < leaf.size; ++lane)
        built_[leaf.child[lane]] = {leaf.box(lane), per_width};
    }
  }

  WideTree<D, T> tree_;
  std::vector<BuiltBox> built_;
};

template <std::size_t D, class T>
class Bvh final : public BroadPhase<D, T> {
public:
  Stats search(const Search<D, T>& search, PairOutput& output) override {
    sets_[0].update(search.first);
    sets_[1].update(search.second);
    const WideTree<D, T>&first = sets_[0].tree(), &second = sets_[1].tree();
    const auto test_leaves = [&](std::size_t begin, std::size_t end, PairOutput& own) {
      const auto part = first.leaves().subspan(begin, end - begin);
      return search.two_sets ? WideTree<D, T>::pairs_with(part, second, own, search.candidates)
                             : first.self_pairs(part, own, search.candidates);
    };
    return {.tests = batches_.run(search, first.leaves().size(), output, test_leaves)};
  }

  [[nodiscard]] std::vector<Cell<D, T>> cells() const override {
    std::vector<Cell<D, T>> result;
    for (const RefittedTree<D, T>& set : sets_)
      for (const auto& node : set.tree().nodes())
        result.push_back({node.bounds, static_cast<int>(set.tree().root().height - node.height)});
    return result;
  }

private:
  std::array<RefittedTree<D, T>, 2> sets_;
  Batches batches_;
};

}  // namespace

ABUT_DEFINE_METHOD(make_bvh, Bvh)

}  // namespace abut::detail
