#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "automatic/coarse.hpp"
#include "automatic/region.hpp"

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

/// A set's members, grouped by their longest axis. Rods that run every way defeat any cut, and any tree;
/// but two groups of them are both thin on some axis, and a sweep of that axis parts them.
template <std::size_t D, class T>
class ShapeGroups {
public:
  void fill(const Members<D, T>& members, const Quantizer<D, T>& quantizer) {
    std::uint8_t* const axes = axes_.reserve(members.size());
    store_.reserve(members.size());
    std::array<std::size_t, D> next{};
    for (std::size_t i = 0; i < members.size(); ++i) {
      const std::size_t axis = longest_axis(members.boxes[i], quantizer);
      axes[i] = static_cast<std::uint8_t>(axis);
      for (std::size_t d = 1; d < D; ++d) next[d] += axis < d;
    }
    starts_ = next;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const std::size_t to = next[axes[i]]++;
      store_.boxes[to] = members.boxes[i];
      store_.ids[to] = members.ids ? members.ids[i] : static_cast<std::int32_t>(i);
      store_.earlier[to] = members.ids ? members.earlier[i] : 0;
    }
    ends_ = next;
  }

  [[nodiscard]] Members<D, T> along(std::size_t axis) const {
    return store_.members(starts_[axis], ends_[axis]);
  }

  [[nodiscard]] std::size_t bytes() const { return store_.bytes() + axes_.bytes(); }

private:
  MemberStore<D, T> store_;
  Buffer<std::uint8_t> axes_;
  std::array<std::size_t, D> starts_{}, ends_{};
};

}  // namespace abut::detail
