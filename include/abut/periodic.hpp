// Space that wraps around.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace abut {

/// The cell that repeats. Shapes may lie in it or far outside. `{}` is open; vectors without flags throw.
template <std::size_t D>
struct PeriodicCell {
  std::array<std::array<double, D>, D> vectors;  ///< A row for each lattice vector, at any skew.
  std::array<bool, D> periodic;                  ///< An open axis's vector is not used, and may be zero.
};

/// Says that `b`, moved by the sum of `shift[k] * vectors[k]`, overlaps `a`. Every image counts, so two
/// shapes may pair with several shifts, and a shape may meet itself. Within one set `a < b`, or `a == b` and
/// the first entry of `shift` that is not 0 is positive.
template <std::size_t D>
struct ImagePair {
  std::uint32_t a, b;
  std::array<std::int32_t, D> shift;

  friend auto operator<=>(const ImagePair&, const ImagePair&) = default;
};

/// A search copies the shapes that reach across the cell's faces. It refuses to make more copies than this.
inline constexpr std::size_t max_images = std::size_t{1} << 24;

}  // namespace abut
