#pragma once

#include <cstddef>
#include <vector>

#include <abut/world.hpp>

#include "scenes/scenes.hpp"
#include "world/helpers.hpp"

namespace abut::testing {

/// A reference scene and a world that follows it.
struct Game {
  Game(const char* name, std::size_t size, const Options& options = {})
      : scene(scenes::make<2>(name, size)), world(options), ids(add_all(world, scene.boxes)) {}

  void move() {
    scene.step();
    world.move(ids, scene.boxes);
  }
  void play(int frames) {
    for (int i = 0; i < frames; ++i) {
      move();
      world.step();
    }
  }

  scenes::Scene<2> scene;
  World<2> world;
  std::vector<Id> ids;
};

}  // namespace abut::testing
