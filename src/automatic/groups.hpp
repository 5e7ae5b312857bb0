#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "automatic/coarse.hpp"
#include "automatic/region.hpp"
#include "support/sort.hpp"

namespace abut::detail {

/// The axis on which a box covers most steps.
template <std::size_t D, class T>
std::size_t longest_axis(const Box<D, T>& box, const Quantizer<D, T>& quantizer) {
  std::size_t axis = 0;
  T longest = 0;
  for (std::size_t d = 0; d < D; ++d) {
    const T length = (box.max[d] - box.min[d]) * quantizer.scale[d];
    axis += (d - axis) * (length > longest);
    longest = length > longest ? length : longest;
  }
  return axis;
}

/// A set's members, sorted into a few groups.
template <std::size_t D, class T>
class Groups {
public:
  static constexpr std::size_t max_groups = 1 << D;

  Groups() = default;
  /// `group_of` has a number for each member. The groups live in `store`.
  Groups(const Members<D, T>& members, const std::uint8_t* group_of, MemberStore& store)
      : input_(members.input), store_(&store) {
    store.reserve(members.size);
    counting_sort(
        members.size, starts_.data(), max_groups, [&](std::size_t i) { return group_of[i]; },
        [&](std::size_t i, std::size_t place) { store.set(place, members, i); });
  }

  Members<D, T> operator[](std::size_t group) const {
    return store_->members(input_, starts_[group], starts_[group + 1]);
  }

private:
  const Box<D, T>* input_ = nullptr;
  const MemberStore* store_ = nullptr;
  std::array<std::size_t, max_groups + 1> starts_{};
};

}  // namespace abut::detail
