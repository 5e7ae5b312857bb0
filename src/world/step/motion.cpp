// In scalar terms:
//
//   find_speeding: for each slot: if speed_of(before[slot], now[slot]) > limit, output it
//   find_in_slab:  for each slot: if boxes[slot].min[axis] <= high and low <= boxes[slot].max[axis], output
//   it
#include "world/step/motion.hpp"

#include "support/prefetch.hpp"

#define HWY_TARGET_INCLUDE "world/step/motion.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

/// Hardly any object speeds, so a word's boxes are first compared as one run of numbers.
template <std::size_t D, class T>
HWY_INLINE bool any_is_speeding(const Box<D, T>* before, const Box<D, T>* now, T limit) {
  const Tag<T> tag;
  const auto *const from = reinterpret_cast<const T*>(before), *const to = reinterpret_cast<const T*>(now);
  prefetch_stream(before, word_bits);
  prefetch_stream(now, word_bits);
  auto any = hn::FirstN(tag, 0);
  HWY_UNROLL(4)
  for (std::size_t i = 0; i < 2 * D * word_bits; i += hn::MaxLanes(tag)) {
    const auto gone = hn::Abs(hn::Sub(hn::Load(tag, to + i), hn::Load(tag, from + i)));
    any = hn::Or(any, hn::Gt(gone, hn::Set(tag, limit)));
  }
  return !hn::AllFalse(tag, any);
}

template <std::size_t D, class T>
void list_speeding(const SlotSet& slots, const Box<D, T>* before, const Box<D, T>* now, T limit,
                   List<Slot>& found) {
  found.clear();
  slots.for_each_word([&](std::size_t index, std::uint64_t bits) HWY_ATTR {
    if (!any_is_speeding(before + index * word_bits, now + index * word_bits, limit)) return;
    SlotSet::for_each_in_word(index, bits, [&](Slot slot) {
      if (speed_of(before[slot], now[slot]) > limit) found.push_back(slot);
    });
  });
}

template <std::size_t axis, std::size_t D, class T>
void list_along(const SlotSet& slots, const Box<D, T>* boxes, T low, T high, List<Slot>& found) {
  found.clear();
  found.reserve(slots.size() +
                word_bits);  // or a slab that is slightly fuller than any before would allocate
  slots.for_each_word([&](std::size_t index, std::uint64_t bits) HWY_ATTR {
    const Tag<T> tag;
    const Box<D, T>* const run = boxes + index * word_bits;
    prefetch_stream(run, word_bits);
    std::uint64_t inside = 0;
    for (std::size_t first = 0; first < word_bits; first += hn::MaxLanes(tag)) {
      const BoxLanes<D, T> lanes([&](std::size_t i) { return run + first + i; });
      const auto meets =
          hn::And(hn::Le(lanes.min[axis], hn::Set(tag, high)), hn::Ge(lanes.max[axis], hn::Set(tag, low)));
      inside |= std::uint64_t{mask_bits(tag, meets)} << first;
    }
    inside &= bits;

    std::size_t count = found.size();
    auto* const out = reinterpret_cast<std::int32_t*>(found.reserve(count + word_bits));
    for (std::size_t first = 0; first < word_bits; first += int_lanes)
      count += append_chosen(positions(index * word_bits + first),
                             lanes_of_bits(static_cast<std::uint32_t>(inside >> first)), out + count);
    found.set_size(count);
  });
}

template <std::size_t D, class T>
void list_in_slab(const SlotSet& slots, const Box<D, T>* boxes, std::size_t axis, T low, T high,
                  List<Slot>& found) {
  (axis == 0   ? list_along<0, D, T>
   : axis == 1 ? list_along<1, D, T>
               : list_along<D - 1, D, T>)(slots, boxes, low, high, found);
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
void find_speeding(const SlotSet& slots, const Box<D, T>* before, const Box<D, T>* now, T limit,
                   List<Slot>& found) {
  ABUT_DISPATCH(list_speeding, <D, T>)(slots, before, now, limit, found);
}

template <std::size_t D, class T>
void find_in_slab(const SlotSet& slots, const Box<D, T>* boxes, std::size_t axis, T low, T high,
                  List<Slot>& found) {
  ABUT_DISPATCH(list_in_slab, <D, T>)(slots, boxes, axis, low, high, found);
}

ABUT_INSTANTIATE_FUNCTION(find_speeding);
ABUT_INSTANTIATE_FUNCTION(find_in_slab);

}  // namespace abut::detail
#endif
