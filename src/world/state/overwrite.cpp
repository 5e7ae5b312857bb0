// In scalar terms:
//
//   for each i: top = max(top, speed_of(own[i], boxes[i])); own[i] = boxes[i]
//
// The boxes are read as one run of numbers.
#include "world/state/overwrite.hpp"

#define HWY_TARGET_INCLUDE "world/state/overwrite.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

template <std::size_t D, class T>
T overwrite(Box<D, T>* own, std::span<const Box<D, T>> boxes) {
  const Tag<T> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  auto* const to = reinterpret_cast<T*>(own);
  const auto* const from = reinterpret_cast<const T*>(boxes.data());
  const std::size_t whole = boxes.size() / lanes * lanes;

  hn::Vec<Tag<T>> tops[2] = {hn::Zero(tag), hn::Zero(tag)};  // two, so that neither waits on itself
  for (std::size_t first = 0; first < 2 * D * whole; first += 2 * lanes) {
    for (std::size_t k = 0; k < 2; ++k) {
      const std::size_t i = first + k * lanes;
      const auto value = hn::LoadU(tag, from + i);
      const auto gone = hn::Abs(hn::Sub(value, hn::LoadU(tag, to + i)));
      tops[k] =
          hn::IfThenElse(hn::Gt(gone, tops[k]), gone, tops[k]);  // instruction sets differ on Max of a NaN
      hn::StoreU(value, tag, to + i);
    }
  }
  T top = hn::GetLane(hn::MaxOfLanes(tag, hn::Max(tops[0], tops[1])));
  for (std::size_t i = whole; i < boxes.size(); ++i) {
    top = std::max(top, speed_of(own[i], boxes[i]));
    own[i] = boxes[i];
  }
  return top;
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

template <std::size_t D, class T>
T overwrite_boxes(Box<D, T>* own, std::span<const Box<D, T>> boxes) {
  return ABUT_DISPATCH(overwrite, <D, T>)(own, boxes);
}

ABUT_INSTANTIATE_FUNCTION(overwrite_boxes);

}  // namespace abut::detail
#endif
