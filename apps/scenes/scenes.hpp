// The reference scenes: the workloads that every speed figure is stated on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <abut/shapes.hpp>

namespace abut::scenes {

struct Description {
  std::string_view name;
  std::size_t only_dimension;  ///< 0 if it exists in 2D and in 3D
  std::string_view summary;
};

inline constexpr std::array<Description, 9> all = {{
    {"game", 2, "32x32 sprites on a 640x360 screen"},
    {"balls", 2, "the boxes around balls of radius 4 to 10, in an 800x800 window"},
    {"uniform", 0, "similar sizes, evenly spread, about 2 pairs a box"},
    {"mixed", 0, "some boxes hundreds of times the rest, a floor and two world-sized triggers"},
    {"clusters", 0, "64 dense swarms of unequal size, far apart"},
    {"pile", 0, "a lattice that overlaps its neighbours and only trembles, on a floor"},
    {"slivers", 0, "one side 10 to 100 times the others: walls, roads, swept bullets"},
    {"level", 0, "like uniform, but only 1 box in 100 moves"},
    {"sparse", 3, "half-extents 0 to 127, about 1.2 pairs a box"},
}};

/// The first `moving` bodies move each frame and bounce inside their own fence; the rest never move.
template <std::size_t D>
struct Scene {
  struct Body {
    std::array<float, D> centre, half, velocity;
    Box<D> fence;
  };
  std::vector<Body> bodies;
  std::vector<Box<D>> boxes;
  std::size_t moving = 0;

  void add(const Body& body);
  void step();
};

/// The same arguments always give the same scene. Throws std::invalid_argument if there is no such scene.
template <std::size_t D>
Scene<D> make(std::string_view name, std::size_t n, std::uint64_t seed = 1);

}  // namespace abut::scenes
