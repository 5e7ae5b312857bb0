// The reference scenes and the awkward layouts, under the one flag --scene.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "scenes/scenes.hpp"

namespace abut::cli {

struct SceneChoice {
  std::string name;
  std::size_t size = 10000;
  std::size_t dimensions = 0;  ///< 0 is 2, unless the scene exists only in 3D
  std::uint64_t seed = 1;
};

/// 2 or 3. Throws UsageError if there is no such scene.
std::size_t dimensions_of(const SceneChoice& choice);

/// An awkward layout is a scene in which nothing moves.
template <std::size_t D>
scenes::Scene<D> make_scene(const SceneChoice& choice);

/// The lists of names, for --help.
std::string describe_scenes();

}  // namespace abut::cli
