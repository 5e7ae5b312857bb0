// The search of a WideTree for pairs. A whole leaf goes down the tree at once, so sixteen boxes share the
// cost of each step. In scalar terms:
//
//   for each leaf, and each other leaf whose bounds meet its own:
//     for each a in the one and b in the other: if meet(a, b), output {a, b}
#include "tree/wide_search.hpp"

#include <array>
#include <cstring>

#include "support/bit_lists.hpp"

#define HWY_TARGET_INCLUDE "tree/wide_search.cpp"
#include "simd/kernel.hpp"
// foreach_target.h must come first.

#include "search/hit_list-inl.hpp"
#include "tree/node_test-inl.hpp"

ABUT_KERNELS_BEGIN

HWY_INLINE Lanes after(std::size_t lane) { return ~Lanes{1} << lane; }

/// Takes hits one at a time, each with a copy of the items that its bits stand for, and has a HitList decode
/// them.
class LeafHits {
public:
  LeafHits(PairOutput& output, Role role) : output_(output), list_(role, others_.data(), {}, output) {}

  /// Box `own` pairs with the children of `leaf` in `lanes`, which may be none.
  template <std::size_t D, class T>
  HWY_INLINE void add(std::uint32_t own, const WideNode<D, T>& leaf, Lanes lanes) {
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
class Walk {
public:
  using Node = WideNode<D, T>;

  Walk(const WideSearch<D, T>& search, PairOutput& output)
      : search_(search), hits_(output, search.own_leaves ? Role::alone : Role::first_set) {}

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
    hits_.add(leaf.child[lane], other, lanes);
  }

  const WideSearch<D, T> search_;
  LeafHits hits_;
  std::uint64_t tests_ = 0;
};

template <std::size_t D, class T>
std::uint64_t walk(const WideSearch<D, T>& search, PairOutput& output) {
  return Walk<D, T>(search, output).run();
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
std::uint64_t run_wide_search(const WideSearch<D, T>& search, PairOutput& output) {
  return ABUT_DISPATCH(walk, <D, T>)(search, output);
}

#define ABUT_INSTANTIATE(D, T) template std::uint64_t run_wide_search(const WideSearch<D, T>&, PairOutput&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
#endif
