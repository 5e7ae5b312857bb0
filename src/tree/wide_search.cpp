// The search of a WideTree for pairs. A whole leaf goes down the tree at once, so sixteen boxes share the
// cost of each step.
#include "tree/wide_search.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "simd/dispatch.hpp"
#include "support/instantiate.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tree/wide_search.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace abut::detail::HWY_NAMESPACE {
namespace {

/// One bit for each slot of a node.
using Slots = std::uint32_t;

HWY_INLINE std::size_t lowest(Slots slots) { return static_cast<std::size_t>(std::countr_zero(slots)); }
HWY_INLINE Slots after(std::size_t slot) { return ~Slots{1} << slot; }

/// The occupied slots of `node` whose boxes meet `box`.
template <std::size_t D, class T>
HWY_INLINE Slots slots_meeting(const WideNode<D, T>& node, const Box<D, T>& box) {
  const Tag<T> tag;
  Slots slots = 0;
  for (std::size_t first = 0; first < node.width; first += hn::Lanes(tag)) {
    auto meets = hn::FirstN(tag, node.width);
    for (std::size_t d = 0; d < D; ++d) {
      meets = hn::And(meets, hn::Le(hn::Load(tag, &node.min[d][first]), hn::Set(tag, box.max[d])));
      meets = hn::And(meets, hn::Ge(hn::Load(tag, &node.max[d][first]), hn::Set(tag, box.min[d])));
    }
    slots |= mask_bits(tag, meets) << first;
  }
  return slots & node.occupied;
}

/// Gathers hits as bit masks, and turns a batch of them into pairs in one loop. A loop for each mask would
/// end at a point that the processor cannot predict.
class HitQueue {
public:
  HitQueue(PairOutput& output, bool lower_first) : output_(output), lower_first_(lower_first) {}

  /// Box `a` pairs with `others[s]` for each s in `slots`, which may be none.
  HWY_INLINE void add(std::uint32_t a, const std::uint32_t* others, Slots slots) {
    rows_[size_] = {others, a, slots};
    size_ += slots != 0;
    if (size_ == rows_.size()) flush();
  }

  [[nodiscard]] bool stopped() const { return output_.stopped(); }

  void flush() {
    Pair* const begin = output_.room(size_ * most_slots);
    Pair* end = begin;
    // Each pass takes one hit from every row, and drops the rows that it has emptied.
    for (std::size_t rows = size_, kept = 0; rows > 0; rows = kept) {
      kept = 0;
      for (std::size_t i = 0; i < rows; ++i) {
        Row row = rows_[i];
        *end++ = {row.a, row.others[lowest(row.slots)]};
        row.slots &= row.slots - 1;
        rows_[kept] = row;
        kept += row.slots != 0;
      }
    }
    if (lower_first_)
      for (Pair* pair = begin; pair != end; ++pair)
        *pair = {std::min(pair->a, pair->b), std::max(pair->a, pair->b)};
    output_.commit(static_cast<std::size_t>(end - begin));
    size_ = 0;
  }

private:
  static constexpr std::size_t most_slots = WideNode<2, float>::width;

  struct Row {
    const std::uint32_t* others;
    std::uint32_t a;
    Slots slots;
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
  /// Every later leaf hangs from a later slot of one of this leaf's ancestors.
  void climb(const Node& leaf) {
    for (const Node* node = &leaf; node != &search_.tree.back();) {
      const Node& parent = search_.tree[node->parent];
      descend(leaf, parent, slots_meeting(parent, leaf.bounds) & after(node->slot_in_parent));
      node = &parent;
    }
  }

  /// The recursion is as deep as the tree is high.
  void descend(const Node& leaf, const Node& node, Slots children) {
    if (hits_.stopped()) return;
    for (; children != 0; children &= children - 1) enter(leaf, search_.tree[node.child[lowest(children)]]);
  }

  HWY_INLINE void enter(const Node& leaf, const Node& node) {
    // Asking the leaf's boxes, not only its bounds, keeps a leaf of scattered boxes cheap.
    const Slots ours = slots_meeting(leaf, node.bounds), theirs = slots_meeting(node, leaf.bounds);
    if (ours == 0 || theirs == 0) return;
    if (!node.is_leaf()) return descend(leaf, node, theirs);

    // One box against many costs the same as against one, so the side with fewer takes the turns. Between
    // two trees the sides cannot be exchanged.
    const bool exchange = search_.own_leaves & (hwy::PopCount(theirs) < hwy::PopCount(ours));
    const Node &few = exchange ? node : leaf, &many = exchange ? leaf : node;
    for (Slots rest = exchange ? theirs : ours; rest != 0; rest &= rest - 1)
      test(few, lowest(rest), many, exchange ? ours : theirs);
  }

  HWY_INLINE void test_within(const Node& leaf) {
    for (Slots rest = leaf.occupied; rest != 0;) {
      const std::size_t slot = lowest(rest);
      rest &= rest - 1;
      test(leaf, slot, leaf, rest);
    }
  }

  /// Tests one box of `leaf` against some boxes of `other`.
  HWY_INLINE void test(const Node& leaf, std::size_t slot, const Node& other, Slots slots) {
    tests_ += hwy::PopCount(slots);
    if (!search_.candidates) slots &= slots_meeting(other, leaf.box(slot));
    hits_.add(leaf.child[slot], other.child.data(), slots);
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
