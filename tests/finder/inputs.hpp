// Seeded shapes for the finder's tests.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <abut/shapes.hpp>

#include "scenes/random.hpp"

namespace abut::testing {

enum class Kind {
  scattered,  ///< of similar sizes around the origin, with a few pairs each
  lattice,    ///< on whole numbers: many touch, many are flat, some are identical
  scales,     ///< sizes and distances over 60 octaves
  far_away,   ///< so far from the origin that a box is a few units in the last place wide
  extremes,   ///< scattered, but with some bounds infinite, the largest value, denormal or -0
  tiny,       ///< scattered, and scaled down until the smallest values are denormal
};

inline constexpr std::array all_kinds = {Kind::scattered, Kind::lattice,  Kind::scales,
                                         Kind::far_away,  Kind::extremes, Kind::tiny};

template <class Space>
class Inputs {
  static constexpr std::size_t D = Space::dimensions;
  using T = typename Space::Scalar;

public:
  using Boxes = std::vector<Box<D, T>>;

  explicit Inputs(std::uint64_t seed) : random_(seed) {}

  Boxes boxes(std::size_t count, Kind kind = Kind::scattered);
  /// They lie where boxes of that kind would.
  std::vector<Sphere<D, T>> spheres(std::size_t count, Kind kind = Kind::scattered);

  /// Shifts every box by up to `distance` on each axis, and changes its size a little.
  void move(Boxes& boxes, double distance);

  /// Makes the next frame of a scene in which boxes rest, move, jump, appear and vanish.
  void advance(Boxes& boxes, Kind kind);

  /// `count` copies of the cube from `low` to `high`.
  static Boxes cubes(std::size_t count, double low, double high);
  static Boxes converted(const std::vector<Box<D>>& boxes);

private:
  Box<D, T> box(Kind kind, std::size_t among);

  scenes::Random random_;
};

}  // namespace abut::testing
