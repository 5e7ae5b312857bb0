// Decides which boxes share a leaf, and which leaves a branch, by cutting them in two again and again.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <abut/shapes.hpp>

#include "support/list.hpp"
#include "support/workers.hpp"
#include "tree/node.hpp"

namespace abut::detail {

/// A leaf is built with about this many items. The room to spare lets a cut fall in a gap, and a new item in.
inline constexpr std::size_t usual_leaf_size = 14;
/// A tree that will never change needs less room.
inline constexpr std::size_t final_leaf_size = 15;

/// Keys are scaled down by this, and infinities made finite, so that no difference of two overflows.
template <class T>
inline constexpr T key_scale = T{1} / 32;
/// How much a size counts against a centre.
template <class T>
inline constexpr T size_weight = 4;

/// A box as a point that can be cut: its centre on each axis, and then half its size on each. Cutting by size
/// keeps giants from the small, and rods from those that lie across them.
template <std::size_t D, class T>
std::array<T, 2 * D> keys_of(const Box<D, T>& box) {
  std::array<T, 2 * D> keys;
  for (std::size_t d = 0; d < D; ++d) {
    const T low = std::max(box.min[d], std::numeric_limits<T>::lowest()) * key_scale<T>;
    const T high = std::min(box.max[d], std::numeric_limits<T>::max()) * key_scale<T>;
    keys[d] = low + high;
    keys[D + d] = (high - low) * size_weight<T>;
  }
  return keys;
}

/// One cut of a run of items that is too long for a leaf.
struct KdSplit {
  double value;
  std::uint32_t
      first_count;  ///< The items of the part that comes first, which is the smaller unless it is a leaf.
  std::uint8_t key;
  bool first_is_below;
};

/// A run of items that is still to be cut.
struct KdRun {
  std::size_t first, count;  ///< Its place in the list of items.
  bool is_final = false;     ///< It is cut once, for a tree that will never change.
  /// While a run is cut, its keys are whole numbers: `(key - origin) / span`, times a constant.
  std::array<double, 6> origin{};
  double span = 0;
  std::size_t keys = 0;           ///< How many keys matter: the centres alone, or the sizes too.
  std::size_t lopsided_cuts = 0;  ///< How many more may fall on the way down to a leaf.
  std::size_t splits_before = 0;  ///< For a run that is left to a task: where its splits belong.
};

/// The memory of one thread that is cutting.
struct CutWorkspace {
  List<std::int32_t> columns;
  List<KdSplit> splits;
};

/// The length of each column, for a run of that many. It is twice the run, and each halving pads its part. An
/// odd number of cache lines keeps the columns from competing for the cache.
inline std::size_t column_stride(std::size_t count) {
  const auto halvings = static_cast<std::size_t>(std::bit_width(count));
  return ((2 * count / node_width + halvings + 3) | 1) * node_width;
}

/// It keeps its memory from one call to the next. A call that `is_final` is the only one, for a tree that
/// will never change: it fills the leaves more, takes no spare memory, and gives back what it took.
template <std::size_t D, class T>
class KdOrder {
public:
  /// Reorders `items`, which index `boxes`, so that the two parts of every cut lie side by side. Returns the
  /// cuts in preorder, valid until the next call. The result is the same for any workers.
  std::span<const KdSplit> sort(std::span<Item> items, const Box<D, T>* boxes, bool is_final,
                                const Workers& workers);

  /// Makes room to sort that many on one thread.
  void reserve(std::size_t count);

private:
  std::span<const KdSplit> finish_in_tasks(std::span<Item> items, const Box<D, T>* boxes,
                                           const Workers& workers);

  CutWorkspace own_;
  List<KdRun> runs_;                  // those left to tasks
  ScopedVector<CutWorkspace> tasks_;  // one for each of them
  List<KdSplit> joined_;
};

}  // namespace abut::detail
