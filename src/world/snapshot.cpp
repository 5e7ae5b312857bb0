#include "world/snapshot.hpp"

#include <algorithm>
#include <cstring>

#include "geometry/pair_tests.hpp"
#include "support/instantiate.hpp"
#include "support/prefetch.hpp"

namespace abut::detail {
namespace {

/// Lists the slots for which `set(slot, shape)` is true.
template <class Shape, class Set>
std::size_t set_each(std::span<const Id> ids, const Shape* shapes, Slot* moved, Set set) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Slot slot = moved[count] = ids[i].index();
    count += set(slot, shapes[i]);
  }
  return count;
}

}  // namespace

template <std::size_t D, class T>
void Snapshot<D, T>::grow(std::size_t capacity) {
  extend(boxes_, capacity + 1, nowhere<D, T>);  // test_pairs reads a little past a box
  extend(shapes_, capacity, nowhere<D, T>);
  extend(kinds_, capacity);
  extend(filters_, capacity);
}

template <std::size_t D, class T>
std::size_t Snapshot<D, T>::set_shapes(std::span<const Id> ids, const Box<D, T>* boxes,
                                       Slot* moved) noexcept {
  if (!boxes_are_shapes())
    return set_each(ids, boxes, moved, [&](Slot slot, const Box<D, T>& box) { return set_shape(slot, box); });
  return set_each(ids, boxes, moved, [own = boxes_.data()](Slot slot, const Box<D, T>& box) {
    const bool differs =
        std::memcmp(&own[slot], &box, sizeof box) != 0;  // NOLINT(*-memory-comparison): -0 may differ
    own[slot] = box;
    return differs;
  });
}

template <std::size_t D, class T>
std::size_t Snapshot<D, T>::set_shapes(std::span<const Id> ids, const Sphere<D, T>* spheres,
                                       Slot* moved) noexcept {
  return set_each(ids, spheres, moved,
                  [&](Slot slot, const Sphere<D, T>& sphere) { return set_shape(slot, sphere); });
}

template <std::size_t D, class T>
bool Snapshot<D, T>::replace_shapes(Slot first, std::span<const Box<D, T>> boxes) noexcept {
  if (!boxes_are_shapes()) return false;
  Box<D, T>* const own = &boxes_[first];
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    prefetch_stream(own + i, 1), prefetch_stream(&boxes[i], 1);
    if (std::memcmp(own + i, &boxes[i], 2 * sizeof(T)) == 0) return false;  // NOLINT(*-memory-comparison)
  }
  std::ranges::copy(boxes, own);
  return true;
}

template <std::size_t D, class T>
void Snapshot<D, T>::copy_shapes(const Snapshot& other, std::span<const Slot> changed, Slot slots) noexcept {
  const auto copy = [&](const auto& from, auto& to) {
    if (changed.size() > slots / 4) {
      std::copy_n(from.data(), slots, to.data());
    } else {
      for (const Slot slot : changed) to[slot] = from[slot];
    }
  };
  copy(other.boxes_, boxes_);
  if (!other.boxes_are_shapes()) copy(other.shapes_, shapes_);
  if (spheres_ + other.spheres_ > 0) copy(other.kinds_, kinds_);
  spheres_ = other.spheres_;
}

template <std::size_t D, class T>
void Snapshot<D, T>::judge(std::span<const Pair> pairs, bool check_filters, std::uint64_t* bits,
                           const Workers& workers) const {
  constexpr std::size_t pairs_per_worker = 65536;
  if (pairs.size() < 2 * pairs_per_worker) return judge_part(pairs, check_filters, bits);
  workers.for_work(pairs.size(), pairs_per_worker)
      .split(words_for(pairs.size()), [&](std::size_t begin, std::size_t end) {
        const std::span<const Pair> up_to_end = pairs.first(std::min(pairs.size(), end * word_bits));
        if (begin < end) judge_part(up_to_end.subspan(begin * word_bits), check_filters, bits + begin);
      });
}

template <std::size_t D, class T>
void Snapshot<D, T>::judge_part(std::span<const Pair> pairs, bool check_filters, std::uint64_t* bits) const {
  test_pairs<D, T>(pairs, boxes_, bits);
  const auto keep_only = [&](auto holds) {
    for_each_bit(
        pairs.size(), [&](std::size_t word) { return bits[word]; },
        [&](std::size_t i) { bits[i / word_bits] ^= std::uint64_t{!holds(pairs[i])} << i % word_bits; });
  };
  if (check_filters && picky_ > 0) keep_only([&](Pair pair) { return filters_agree(pair); });
  if (!meeting_is_enough()) keep_only([&](Pair pair) { return shapes_overlap(pair); });
}

#define ABUT_INSTANTIATE(D, T) template class Snapshot<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
