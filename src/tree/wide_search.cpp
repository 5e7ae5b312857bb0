// The search of a WideTree for pairs. A whole leaf goes down the tree at once, so sixteen boxes share the
// cost of each step. In scalar terms:
//
//   for each leaf, and each other leaf whose bounds meet its own:
//     for each a in the one and b in the other: if meet(a, b), output {a, b}
#include "tree/wide_search.hpp"

#include <algorithm>
#include <array>

#include "simd/dispatch.hpp"
#include "support/bit_lists.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/wide_search.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "tree/node_test-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

HWY_INLINE Lanes after(std::size_t lane) { return ~Lanes{1} << lane; }

/// Gathers hits as bit masks, and turns a batch of them into pairs in one loop. A loop for each mask would
/// end at a point that the processor cannot predict.
class HitQueue {
public:
  HitQueue(PairOutput& output, bool lower_first) : output_(output), lower_first_(lower_first) {}

  /// Box `a` pairs with `others[s]` for each s in `lanes`, which may be none.
  HWY_INLINE void add(std::uint32_t a, const std::uint32_t* others, Lanes lanes) {
    rows_[size_] = {others, a, lanes};
    size_ += lanes != 0;
    if (size_ == rows_.size()) flush();
  }

  [[nodiscard]] bool stopped() const { return output_.stopped(); }

  void flush() {
    Pair* const begin = output_.room(size_ * node_width);
    Pair* end = begin;
    // Each pass takes one hit from every row, and drops the rows that it has emptied.
    for (std::size_t rows = size_, kept = 0; rows > 0; rows = kept) {
      kept = 0;
      for (std::size_t i = 0; i < rows; ++i) {
        Row row = rows_[i];
        *end++ = {row.a, row.others[lowest_bit(row.lanes)]};
        row.lanes &= row.lanes - 1;
        rows_[kept] = row;
        kept += row.lanes != 0;
      }
    }
    if (lower_first_)
      for (Pair* pair = begin; pair != end; ++pair)
        *pair = {std::min(pair->a, pair->b), std::max(pair->a, pair->b)};
    output_.commit(static_cast<std::size_t>(end - begin));
    size_ = 0;
  }

private:
  struct Row {
    const std::uint32_t* others;
    std::uint32_t a;
    Lanes lanes;
  };

  PairOutput& output_;
  bool lower_first_;
  std::size_t size_ = 0;
  std::array<Row, 128> rows_;
};

template <std::size_t D, class T>
class Walk {
public:
  using Node = WideNode<D, T>;

  Walk(const WideSearch<D, T>& search, PairOutput& output)
      : search_(search), hits_(output, search.own_leaves) {}

  std::uint64_t run() {
    for (const Node& leaf : search_.leaves) {
      if (hits_.stopped()) break;
      if (search_.own_leaves) {
        test_within(leaf);
        climb(leaf);
      } else {
        enter(leaf, search_.tree.back());
      }
    }
    hits_.flush();
    return tests_;
  }

private:
  /// Every later leaf hangs from a later lane of one of this leaf's ancestors.
  void climb(const Node& leaf) {
    for (const Node* node = &leaf; node != &search_.tree.back();) {
      const Node& parent = search_.tree[node->parent];
      descend(leaf, parent, lanes_meeting(parent, leaf.bounds) & after(node->lane_in_parent));
      node = &parent;
    }
  }

  /// The recursion is as deep as the tree is high.
  void descend(const Node& leaf, const Node& node, Lanes children) {
    if (hits_.stopped()) return;
    for (; children != 0; children &= children - 1)
      enter(leaf, search_.tree[node.child[lowest_bit(children)]]);
  }

  HWY_INLINE void enter(const Node& leaf, const Node& node) {
    // Asking the leaf's boxes, not only its bounds, keeps a leaf of scattered boxes cheap.
    const Lanes ours = lanes_meeting(leaf, node.bounds), theirs = lanes_meeting(node, leaf.bounds);
    if (ours == 0 || theirs == 0) return;
    if (!node.is_leaf()) return descend(leaf, node, theirs);

    // One box against many costs the same as against one, so the side with fewer takes the turns. Between
    // two trees the sides cannot be exchanged.
    const bool exchange = search_.own_leaves & (hwy::PopCount(theirs) < hwy::PopCount(ours));
    const Node &few = exchange ? node : leaf, &many = exchange ? leaf : node;
    for (Lanes rest = exchange ? theirs : ours; rest != 0; rest &= rest - 1)
      test(few, lowest_bit(rest), many, exchange ? ours : theirs);
  }

  HWY_INLINE void test_within(const Node& leaf) {
    for (Lanes rest = leaf.occupied(); rest != 0;) {
      const std::size_t lane = lowest_bit(rest);
      rest &= rest - 1;
      test(leaf, lane, leaf, rest);
    }
  }

  /// Tests one box of `leaf` against some boxes of `other`.
  HWY_INLINE void test(const Node& leaf, std::size_t lane, const Node& other, Lanes lanes) {
    tests_ += hwy::PopCount(lanes);
    if (!search_.candidates) lanes &= lanes_meeting(other, leaf.box(lane));
    hits_.add(leaf.child[lane], other.child.data(), lanes);
  }

  const WideSearch<D, T> search_;
  HitQueue hits_;
  std::uint64_t tests_ = 0;
};

template <std::size_t D, class T>
std::uint64_t walk(const WideSearch<D, T>& search, PairOutput& output) {
  return Walk<D, T>(search, output).run();
}
ABUT_KERNEL_TABLE(walk)

}  // namespace
}  // namespace abut::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace abut::detail {

HWY_EXPORT(walk_table);

template <std::size_t D, class T>
std::uint64_t run_wide_search(const WideSearch<D, T>& search, PairOutput& output) {
  return ABUT_DISPATCH(walk, D, T)(search, output);
}

#define ABUT_INSTANTIATE(D, T) template std::uint64_t run_wide_search(const WideSearch<D, T>&, PairOutput&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)

}  // namespace abut::detail
#endif
