// A k-d tree over the boxes' centres and sizes. In scalar terms:
//
//   cut(run): if it is too long for a leaf:
//               take the key that is spread widest, and part the run at the middle of that spread
//               cut(each part)
//
// The middle of the spread, unlike the median, falls in the gaps between clusters and peels off outliers (see
// Maneewongvatana and Mount, "It's okay to be skinny, if your friends are fat", 1999). Near the leaves the
// cut slides until both parts fill theirs well. Keys are rounded to whole numbers and kept in columns, so
// floats and doubles share the vector code, and every partition is stable, so all instruction sets agree.
#include "tree/kd_order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "support/assert.hpp"

#define HWY_TARGET_INCLUDE "tree/kd_order.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

/// The widest spread of a run is this many steps when its keys are rounded. They are rounded afresh, at the
/// scale of a smaller run, once that spans fewer than the second number.
constexpr std::int32_t key_steps = 1 << 30, min_key_steps = 256;
/// Keys that are closer than a run's spread over this count as equal, in the search for a place to cut it.
constexpr std::int32_t cut_resolution = 4096;
/// Sizes are not worth cutting by if none is over this many times the least on its axis.
constexpr int max_ratio_of_like_sizes = 4;
/// A run of up to this many is cut into a set number of leaves, which one branch can hold.
constexpr std::size_t max_run_for_a_branch = node_width * (node_width - 1);
/// A cut is lopsided if one part has under a quarter of the run. Coordinates that grow exponentially would
/// make every cut so, and the tree a chain. A path may have this many, and one for each so many items.
constexpr std::size_t max_lopsided_cuts = 48, items_per_lopsided_cut = 64;

constexpr std::size_t padded(std::size_t count) { return (count + node_width - 1) / node_width * node_width; }

/// Calls `use(i, keys)` with the keys of a vector of boxes at a time, as `keys_of` gives them. The last
/// vector is filled up with the last box.
template <std::size_t D, class T>
HWY_INLINE void for_each_key_vector(std::span<const Item> items, const Box<D, T>* boxes, auto use) {
  const Tag<T> tag;
  const auto largest = hn::Set(tag, std::numeric_limits<T>::max()), scale = hn::Set(tag, key_scale<T>);
  std::array<Item, hn::MaxLanes(tag)> filled;
  for (std::size_t k = 0, last = (items.size() - 1) / filled.size() * filled.size(); k < filled.size(); ++k)
    filled[k] = items[std::min(last + k, items.size() - 1)];
  for (std::size_t i = 0; i < items.size(); i += filled.size()) {
    const Item* const own = i + filled.size() < items.size() ? &items[i] : filled.data();
    const BoxLanes<D, T> lanes([&](std::size_t k) { return boxes + own[k]; });
    hn::Vec<Tag<T>> keys[2 * D];
    for (std::size_t d = 0; d < D; ++d) {
      const auto low = hn::Mul(hn::Max(lanes.min[d], hn::Neg(largest)), scale);
      const auto high = hn::Mul(hn::Min(lanes.max[d], largest), scale);
      keys[d] = hn::Add(low, high);
      keys[D + d] = hn::Mul(hn::Sub(high, low), hn::Set(tag, size_weight<T>));
    }
    use(i, keys);
  }
}

/// Sets the run's origin and span, and if it has not been settled yet, how many keys matter.
template <std::size_t D, class T>
void measure_keys(KdRun& run, const Item* items, const Box<D, T>* boxes) {
  const Tag<T> tag;
  hn::Vec<Tag<T>> lows[2 * D], highs[2 * D];
  for (std::size_t k = 0; k < 2 * D; ++k) {
    lows[k] = hn::Set(tag, std::numeric_limits<T>::max());
    highs[k] = hn::Neg(lows[k]);
  }
  for_each_key_vector<D, T>({items + run.first, run.count}, boxes,
                            [&](std::size_t, const auto& keys) HWY_ATTR {
                              for (std::size_t k = 0; k < 2 * D; ++k) {
                                lows[k] = hn::Min(lows[k], keys[k]);
                                highs[k] = hn::Max(highs[k], keys[k]);
                              }
                            });
  bool sizes_differ = false;
  run.span = 0;
  for (std::size_t k = 0; k < 2 * D; ++k) {
    const T low = hn::GetLane(hn::MinOfLanes(tag, lows[k])),
            high = hn::GetLane(hn::MaxOfLanes(tag, highs[k]));
    sizes_differ |= k >= D && high > low * max_ratio_of_like_sizes;
    run.origin[k] = low;
    run.span = std::max<double>(run.span, high - low);
  }
  if (run.keys == 0) run.keys = sizes_differ ? 2 * D : D;
}

/// Writes the run's items in the first column, and their rounded keys in the others.
template <std::size_t D, class T>
void round_keys(const KdRun& run, const Item* items, const Box<D, T>* boxes, std::int32_t* columns,
                std::size_t stride) {
  const Tag<T> tag;
  const hn::Rebind<std::int32_t, Tag<T>> int_tag;
  const auto span = hn::Set(tag, run.span > 0 ? static_cast<T>(run.span) : 1);
  std::copy_n(items + run.first, run.count, columns);
  for_each_key_vector<D, T>(
      {items + run.first, run.count}, boxes, [&](std::size_t i, const auto& keys) HWY_ATTR {
        for (std::size_t k = 0; k < 2 * D; ++k) {
          if (k == run.keys) break;
          const auto share = hn::Div(hn::Sub(keys[k], hn::Set(tag, static_cast<T>(run.origin[k]))), span);
          const auto steps = hn::Mul(share, hn::Set(tag, static_cast<T>(key_steps)));
          if constexpr (sizeof(T) == sizeof(std::int32_t)) {
            hn::StoreU(hn::ConvertTo(int_tag, steps), int_tag, columns + (1 + k) * stride + i);
          } else {
            hn::StoreU(hn::DemoteTo(int_tag, steps), int_tag, columns + (1 + k) * stride + i);
          }
        }
      });
}

/// The least and the greatest value of one key in a run.
struct Spread {
  std::size_t key = 0;
  std::int32_t low = 0, high = 0;
};

template <std::size_t Keys>
HWY_INLINE Spread widest_spread(const std::int32_t* keys, std::size_t stride, std::size_t count) {
  Ints lows[Keys], highs[Keys];
  for (std::size_t k = 0; k < Keys; ++k) lows[k] = highs[k] = load(keys + k * stride + count - int_lanes);
  for (std::size_t i = 0; i + int_lanes < count; i += int_lanes)
    for (std::size_t k = 0; k < Keys; ++k) {
      const Ints values = load(keys + k * stride + i);
      lows[k] = hn::Min(lows[k], values);
      highs[k] = hn::Max(highs[k], values);
    }
  // The key rides in the low bits of its width, so that choosing takes no branch.
  constexpr int key_bits = 3;
  std::array<Spread, Keys> spreads;
  std::uint64_t widest = 0;
  for (std::size_t k = 0; k < Keys; ++k) {
    spreads[k] = {k, hn::GetLane(hn::MinOfLanes(IntTag(), lows[k])),
                  hn::GetLane(hn::MaxOfLanes(IntTag(), highs[k]))};
    widest = std::max(widest, static_cast<std::uint64_t>(spreads[k].high - spreads[k].low) << key_bits | k);
  }
  return spreads[widest % (1U << key_bits)];
}

HWY_INLINE std::size_t count_below(const std::int32_t* keys, std::size_t count, std::int32_t pivot) {
  const auto below = [&](std::size_t i) HWY_ATTR { return hn::Lt(load(keys + i), splat(pivot)); };
  const std::size_t last = (count - 1) / int_lanes * int_lanes;
  std::size_t total = hn::CountTrue(IntTag(), hn::And(below(last), lanes_below(last, count)));
  for (std::size_t i = 0; i < last; i += int_lanes) total += hn::CountTrue(IntTag(), below(i));
  return total;
}

/// The keys below `pivot`, of which there are `count`, go to one side.
struct Pivot {
  std::int32_t pivot;
  std::size_t count;
};

/// Slides the pivot by bisection until from `least` to `most` keys are below it. Where equal keys stand in
/// the way, the later of them are raised a little.
HWY_INLINE Pivot slide(Pivot at, const Spread& spread, std::int32_t* keys, std::size_t count,
                       std::size_t least, std::size_t most) {
  const std::int32_t resolution = std::max(1, (spread.high - spread.low) / cut_resolution);
  Pivot low{spread.low, 0}, high{spread.high + 1, count};
  while (at.count < least || at.count > most) {
    (at.count < least ? low : high) = at;
    if (high.pivot - low.pivot <= resolution) {
      for (std::size_t i = 0, below = low.count; i < count; ++i)
        if (keys[i] >= low.pivot && keys[i] < high.pivot && ++below > least) keys[i] = high.pivot;
      return {high.pivot, least};
    }
    at.pivot = low.pivot + (high.pivot - low.pivot) / 2;
    at.count = count_below(keys, count, at.pivot);
  }
  return at;
}

/// Moves the rows whose key is below the pivot, or else the others, from `columns` to `moved`, and closes the
/// gaps.
template <std::size_t Columns>
HWY_INLINE void partition(std::int32_t* columns, std::int32_t* moved, std::size_t stride, std::size_t count,
                          const std::int32_t* keys, std::int32_t pivot, bool move_below) {
  std::int32_t* kept = columns;
  for (std::size_t i = 0; i < count; i += int_lanes) {
    const std::uint32_t below = mask_bits(IntTag(), hn::Lt(load(keys + i), splat(pivot)));
    const std::uint32_t to_move = move_below ? below : ~below;
    const std::uint32_t in_run = (1U << std::min(int_lanes, count - i)) - 1;
    const Choice move(to_move & in_run), keep(~to_move & in_run);
    for (std::size_t c = 0; c < Columns; ++c) {
      const Ints values = load(columns + c * stride + i);
      move.write(values, moved + c * stride);
      keep.write(values, kept + c * stride);
    }
    moved += move.count();
    kept += keep.count();
  }
}

/// Cuts runs whose columns are written. It knows nothing of boxes, so all the spaces share it.
struct Cutter {
  Item* items;
  std::size_t stride;
  List<KdSplit>& splits;
  List<KdRun>* left_to_tasks;  ///< Null, or it gets the runs of up to `task_size` items, uncut.
  std::size_t task_size;
  /// Measures a run's keys afresh, and writes its columns.
  FunctionRef<void(KdRun&, std::int32_t*)> rescale;

  /// The smaller part of each cut moves to `free`, and is finished first. So the columns need twice the
  /// run's length, and the recursion is shallow.
  template <std::size_t Keys>
  void cut(KdRun run, std::int32_t* columns, std::int32_t* free) {
    while (run.count > max_run_for_a_branch) {
      run.lopsided_cuts = std::min(run.lopsided_cuts, run.count / items_per_lopsided_cut);
      // A task rounds the keys again, so it takes over before `slide` could alter any.
      if (left_to_tasks && (run.count <= task_size || run.lopsided_cuts == 0)) return leave(run, columns);
      const Spread spread = spread_of<Keys>(run, columns);
      if (spread.low == spread.high)
        return cut_heap(run.first, run.count, spread.key, run.origin[spread.key]);
      std::int32_t* const keys = columns + (1 + spread.key) * stride;
      Pivot at = middle_of(spread, keys, run.count);
      const std::size_t quarter = run.count / 4;
      if (run.lopsided_cuts == 0) {
        at = slide(at, spread, keys, run.count, quarter, run.count - quarter);
      } else if (std::min(at.count, run.count - at.count) < quarter) {
        --run.lopsided_cuts;
      }
      KdRun smaller = run;
      smaller.count = part<Keys>(run, run.count, spread, at, columns, free).first_count;
      cut<Keys>(smaller, free, free + padded(smaller.count));
      run.first += smaller.count;
      run.count -= smaller.count;
    }
    const std::size_t leaf_size = run.is_final ? final_leaf_size : usual_leaf_size;
    const std::size_t leaves = std::min((run.count + leaf_size - 1) / leaf_size, node_width);
    cut_into<Keys>(leaves, run, run.first, run.count, columns, free);
  }

private:
  /// The same for a short run, of which `scale` says only how its keys were rounded.
  template <std::size_t Keys>
  void cut_into(std::size_t leaves, const KdRun& scale, std::size_t first, std::size_t count,
                std::int32_t* columns, std::int32_t* free) {
    while (count > node_width) {
      const Spread spread = widest_spread<Keys>(columns + stride, stride, count);
      if (spread.high - spread.low < min_key_steps) {
        KdRun rest = scale;
        rest.first = first;
        rest.count = count;
        if (const Spread afresh = spread_of<Keys>(rest, columns); afresh.low == afresh.high)
          return cut_heap(first, count, afresh.key, rest.origin[afresh.key]);
        return cut_into<Keys>(leaves, rest, first, count, columns, free);
      }
      std::int32_t* const keys = columns + (1 + spread.key) * stride;
      Pivot at = middle_of(spread, keys, count);
      const std::size_t below =
          std::clamp<std::size_t>((at.count * leaves + count / 2) / count, 1, leaves - 1);
      const std::size_t room_above = std::min(count - 1, (leaves - below) * node_width);
      at = slide(at, spread, keys, count, count - room_above, std::min(count - 1, below * node_width));

      const bool is_last = std::max(at.count, count - at.count) <= node_width;  // so no key is needed again
      const KdSplit split = is_last ? part<0>(scale, count, spread, at, columns, free)
                                    : part<Keys>(scale, count, spread, at, columns, free);
      const std::size_t first_leaves = split.first_is_below ? below : leaves - below;
      cut_into<Keys>(first_leaves, scale, first, split.first_count, free, free + padded(split.first_count));
      leaves -= first_leaves;
      first += split.first_count;
      count -= split.first_count;
    }
    std::copy_n(columns, count, items + first);
  }

  static HWY_INLINE Pivot middle_of(const Spread& spread, const std::int32_t* keys, std::size_t count) {
    const std::int32_t middle = spread.low + (spread.high - spread.low + 1) / 2;
    return {middle, count_below(keys, count, middle)};
  }

  /// The widest, after rounding the keys afresh if they have grown coarse. It is 0 only for a heap.
  template <std::size_t Keys>
  HWY_NOINLINE Spread spread_of(KdRun& run, std::int32_t* columns) {
    const Spread spread = widest_spread<Keys>(columns + stride, stride, run.count);
    if (spread.high - spread.low >= min_key_steps) return spread;
    std::copy_n(columns, run.count, items + run.first);
    rescale(run, columns);
    const Spread afresh = widest_spread<Keys>(columns + stride, stride, run.count);
    return afresh.high - afresh.low >= min_key_steps ? afresh : Spread{};
  }

  template <std::size_t Keys>
  HWY_INLINE KdSplit part(const KdRun& scale, std::size_t count, const Spread& spread, Pivot at,
                          std::int32_t* columns, std::int32_t* free) {
    ABUT_ASSERT(at.count > 0 && at.count < count);
    const bool below_is_smaller = 2 * at.count <= count;
    partition<1 + Keys>(columns, free, stride, count, columns + (1 + spread.key) * stride, at.pivot,
                        below_is_smaller);
    const KdSplit split{scale.origin[spread.key] + scale.span / key_steps * at.pivot,
                        static_cast<std::uint32_t>(below_is_smaller ? at.count : count - at.count),
                        static_cast<std::uint8_t>(spread.key), below_is_smaller};
    splits.push_back(split);
    return split;
  }

  /// Items that no key tells apart go in ascending order, which is the order in which they win ties.
  HWY_NOINLINE void cut_heap(std::size_t first, std::size_t count, std::size_t key, double value) {
    if (count <= node_width) return;
    if (!std::is_sorted(items + first, items + first + count))
      std::sort(items + first, items + first + count);
    const std::size_t half = std::max(count / node_width / 2, std::size_t{1}) * node_width;
    splits.push_back({value, static_cast<std::uint32_t>(half), static_cast<std::uint8_t>(key), true});
    cut_heap(first, half, key, value);
    cut_heap(first + half, count - half, key, value);
  }

  void leave(KdRun run, const std::int32_t* columns) {
    std::copy_n(columns, run.count, items + run.first);
    run.splits_before = splits.size();
    left_to_tasks->push_back(run);
  }
};

/// A run with no keys yet is the whole list.
template <std::size_t D, class T>
void cut_run(KdRun run, Item* items, const Box<D, T>* boxes, CutWorkspace& workspace,
             List<KdRun>* left_to_tasks, std::size_t task_size) {
  if (run.keys == 0) {
    measure_keys(run, items, boxes);
    run.lopsided_cuts = max_lopsided_cuts;
  }
  const std::size_t stride = column_stride(run.count);
  if (run.is_final) workspace.columns.reserve_exactly((1 + run.keys) * stride);
  std::int32_t* const columns = workspace.columns.reserve((1 + run.keys) * stride);
  workspace.splits.reserve(run.count / usual_leaf_size + 1);
  round_keys(run, items, boxes, columns, stride);

  const auto rescale = [&](KdRun& part, std::int32_t* at) {
    measure_keys(part, items, boxes);
    round_keys(part, items, boxes, at, stride);
  };
  Cutter cutter{items, stride, workspace.splits, left_to_tasks, task_size, rescale};
  std::int32_t* const free = columns + padded(run.count);
  run.keys == D ? cutter.cut<D>(run, columns, free) : cutter.cut<2 * D>(run, columns, free);
  if (run.is_final) workspace.columns = {};  // so that the nodes can have that memory
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {
namespace {

/// Fewer items are cut before another thread has woken. Each thread gets a few tasks, to even them out.
constexpr std::size_t items_per_cutter = 8192, tasks_per_cutter = 3;

}  // namespace

template <std::size_t D, class T>
std::span<const KdSplit> KdOrder<D, T>::sort(std::span<Item> items, const Box<D, T>* boxes, bool is_final,
                                             const Workers& workers) {
  own_.splits.clear();
  runs_.clear();
  if (items.size() <= node_width) return {};
  const Workers cutters = workers.for_work(items.size(), items_per_cutter);
  ABUT_DISPATCH(cut_run, <D, T>)
  (KdRun{0, items.size(), is_final}, items.data(), boxes, own_, cutters.count() > 1 ? &runs_ : nullptr,
   items.size() / cutters.count() / tasks_per_cutter);
  return runs_.empty() ? own_.splits : finish_in_tasks(items, boxes, cutters);
}

template <std::size_t D, class T>
std::span<const KdSplit> KdOrder<D, T>::finish_in_tasks(std::span<Item> items, const Box<D, T>* boxes,
                                                        const Workers& workers) {
  tasks_.resize(std::max(tasks_.size(), runs_.size()));
  workers.run(runs_.size(), [&](std::size_t i) {
    tasks_[i].splits.clear();
    ABUT_DISPATCH(cut_run, <D, T>)(runs_[i], items.data(), boxes, tasks_[i], nullptr, 0);
  });

  const std::span<const KdSplit> upper = own_.splits;
  joined_.clear();
  std::size_t taken = 0;
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    joined_.append(upper.subspan(taken, runs_[i].splits_before - taken));
    joined_.append(tasks_[i].splits);
    taken = runs_[i].splits_before;
  }
  joined_.append(upper.subspan(taken));
  return joined_;
}

template <std::size_t D, class T>
void KdOrder<D, T>::reserve(std::size_t count) {
  own_.columns.reserve((1 + 2 * D) * column_stride(count));
  own_.splits.reserve(count / usual_leaf_size + 1);
}

ABUT_INSTANTIATE_CLASS(KdOrder);

}  // namespace abut::detail
#endif
