#pragma once

#include <cstdint>
#include <span>

namespace abut {

/// A shape with this label pairs with nothing. It is not checked either, so it may hold NaNs.
inline constexpr std::uint32_t no_group = ~std::uint32_t{0};

/// A label for each shape, such as the number of the image that it is in. Only shapes with equal labels
/// pair. Labels are any numbers, in any order; unless `sorted` is set, pairs come by ascending label.
struct Groups {
  std::span<const std::uint32_t> first;
  std::span<const std::uint32_t> second{};  ///< For the second set, if there is one.
};

}  // namespace abut
