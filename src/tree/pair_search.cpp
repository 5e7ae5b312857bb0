// A whole leaf goes down the tree at once, so sixteen boxes share the cost of each step. In scalar terms:
//
//   for each leaf, and each other leaf whose bounds meet its own:
//     for each a in the one and b in the other: if meet(a, b), output {a, b}
#include "tree/pair_search.hpp"

#include <array>
#include <cstring>

#include "support/bit_lists.hpp"
#include "tree/fit.hpp"

#define HWY_TARGET_INCLUDE "tree/pair_search.cpp"
#include "simd/kernel.hpp"

#include "search/hit_list-inl.hpp"
#include "tree/walk-inl.hpp"

ABUT_KERNELS_BEGIN

/// Takes hits one at a time, each with a copy of the items that its bits stand for, and has a HitList decode
/// them.
class LeafHits {
public:
  LeafHits(PairOutput& output, Role role) : output_(output), list_(role, others_.data(), {}, output) {}

  /// Box `own` pairs with the children of `leaf` in `lanes`, which may be none.
  template <std::size_t D, class T>
  HWY_INLINE void add(std::uint32_t own, const Node<D, T>& leaf, Lanes lanes) {
    bits_[size_] = static_cast<std::int32_t>(lanes);
    owns_[size_] = static_cast<std::int32_t>(own);
    std::memcpy(&others_[size_ * node_width], leaf.child.data(), sizeof leaf.child);
    size_ += lanes != 0;
    if (size_ == batch) flush();
  }

  [[nodiscard]] bool stopped() const { return output_.stopped(); }

  void flush() {
    for (std::size_t i = 0; i < size_; i += int_lanes)
      list_.add(load(&bits_[i]), load(&owns_[i]), hn::Mul(positions(i), splat(node_width)),
                lanes_below(i, size_));
    list_.write();
    size_ = 0;
  }

private:
  static constexpr std::size_t batch = 128;

  PairOutput& output_;
  std::size_t size_ = 0;
  std::array<std::int32_t, batch> bits_, owns_;
  std::array<std::int32_t, (batch + 2) * node_width> others_;  // with the padding that the list reads
  HitList list_;
};

template <std::size_t D, class T>
class LeafQuery {
public:
  LeafQuery(const TreeView<D, T>& tree, bool own_leaves, bool candidates, PairOutput& output)
      : tree_(tree),
        own_leaves_(own_leaves),
        candidates_(candidates),
        hits_(output, own_leaves ? Role::alone : Role::first_set) {}

  std::uint64_t run(std::span<const Node<D, T>> leaves) {
    for (const Node<D, T>& leaf : leaves) {
      if (hits_.stopped()) break;
      leaf_ = &leaf;
      bounds_ = made_finite(detail::node_bounds(leaf));
      if (own_leaves_) test_within(leaf);
      walk(tree_, *tree_.root, *this);
    }
    hits_.flush();
    return tests_;
  }

  [[nodiscard]] HWY_INLINE InLaneOrder children(const Branch<D, T>& branch) const {
    Lanes lanes = lanes_meeting(branch, bounds_);
    if (own_leaves_) lanes &= ~earlier_leaves(branch);
    return InLaneOrder(hits_.stopped() ? 0 : lanes);
  }

  /// Asking the leaf's boxes, not only its bounds, keeps a leaf of scattered boxes cheap.
  HWY_INLINE bool enters(const Branch<D, T>& branch, std::size_t lane) {
    ours_ = lanes_meeting(*leaf_, made_finite(branch.box(lane)));
    return ours_ != 0;
  }

  HWY_INLINE void test(const Node<D, T>& other) {
    const Lanes theirs = lanes_meeting(other, bounds_);
    // One box against many costs the same as against one, so the side with fewer takes the turns. Between
    // two trees the sides cannot be exchanged.
    const bool exchange = own_leaves_ & (hwy::PopCount(theirs) < hwy::PopCount(ours_));
    const Node<D, T>&few = exchange ? other : *leaf_, &many = exchange ? *leaf_ : other;
    const Lanes among = exchange ? ours_ : theirs;
    for (Lanes rest = exchange ? theirs : ours_; rest != 0; rest &= rest - 1)
      test_box(few, lowest_bit(rest), many, among);
  }

private:
  /// The lanes that link to this query's leaf, or to one that has been the query before it.
  [[nodiscard]] HWY_INLINE Lanes earlier_leaves(const Branch<D, T>& branch) const {
    const Link own = Link::to_leaf(static_cast<std::size_t>(leaf_ - tree_.leaves.data()));
    return lanes_where<std::int32_t>([&](std::size_t first) HWY_ATTR {
      const Ints links = children_of(branch, first);
      return hn::And(hn::TestBit(links, splat(Link::leaf_flag)),
                     hn::Lt(links, splat(static_cast<std::int32_t>((own.bits | Link::heap_flag) + 1))));
    });
  }

  HWY_INLINE void test_within(const Node<D, T>& leaf) {
    for (Lanes rest = lanes_occupied(leaf); rest != 0;) {
      const std::size_t lane = lowest_bit(rest);
      rest &= rest - 1;
      test_box(leaf, lane, leaf, rest);
    }
  }

  /// Tests one box of `leaf` against some boxes of `other`.
  HWY_INLINE void test_box(const Node<D, T>& leaf, std::size_t lane, const Node<D, T>& other, Lanes lanes) {
    tests_ += hwy::PopCount(lanes);
    if (!candidates_) lanes &= lanes_meeting(other, leaf.box(lane));
    hits_.add(leaf.child[lane], other, lanes);
  }

  const TreeView<D, T> tree_;
  const bool own_leaves_, candidates_;
  const Node<D, T>* leaf_ = nullptr;
  Box<D, T> bounds_{};
  Lanes ours_ = 0;  // the leaf's boxes that meet the child being entered
  LeafHits hits_;
  std::uint64_t tests_ = 0;
};

template <std::size_t D, class T>
std::uint64_t find_tree_pairs(std::span<const Node<D, T>> leaves, const TreeView<D, T>& tree, bool own_leaves,
                              bool candidates, PairOutput& output) {
  return LeafQuery<D, T>(tree, own_leaves, candidates, output).run(leaves);
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
std::uint64_t find_tree_pairs(std::span<const Node<D, T>> leaves, const TreeView<D, T>& tree, bool own_leaves,
                              bool candidates, PairOutput& output) {
  if (!tree.root) return 0;
  return ABUT_DISPATCH(find_tree_pairs, <D, T>)(leaves, tree, own_leaves, candidates, output);
}
ABUT_INSTANTIATE_FUNCTION(find_tree_pairs);

}  // namespace abut::detail
#endif
