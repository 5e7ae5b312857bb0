// Whole frames, as games and simulations run them. All start from the `uniform` scene.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "frames/script.hpp"

namespace abut::bench {

template <std::size_t D>
struct Scenario {
  std::string_view name, description;
  std::size_t objects;
  std::size_t frames;  ///< Enough for its rare slow frames to come round.
  Script<D> (*write)(std::size_t objects);
  bool for_trees = true;  ///< False if it saves the state or asks for neighbours, which the peers cannot.
};

/// The same list in 2D and 3D.
template <std::size_t D>
std::span<const Scenario<D>> scenarios();

/// One of the reference scenes in motion, with some rays in each frame so that the index is in use too.
template <std::size_t D>
Script<D> scene_with_rays(std::string_view scene, std::size_t objects);

}  // namespace abut::bench
