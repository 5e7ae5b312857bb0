#include "lab/model/catalog.hpp"

#include <string_view>
#include <utility>

#include "lab/model/arena.hpp"
#include "lab/model/file_scene.hpp"
#include "lab/model/reference_scene.hpp"
#include "scenes/scenes.hpp"

namespace abut::lab {
namespace {

/// Enough boxes to show a scene's character, and few enough to tell apart.
std::size_t opening_count(std::string_view scene) {
  if (scene == "game") return 40;
  return scene == "clusters" ? 2000 : 400;
}

}  // namespace

Catalog built_in_scenes() {
  Catalog catalog;
  catalog.push_back(
      {"balls", "radius 4 to 10, bouncing off the walls", [] { return Arena::of_balls(30).clone(); }});
  catalog.push_back(
      {"bars", "spinning, each in a box or a circle", [] { return Arena::of_bars(50).clone(); }});
  for (const scenes::Description& scene : scenes::all) {
    if (scene.only_dimension == 3 || scene.name == "balls") continue;
    catalog.push_back({std::string(scene.name), std::string(scene.summary), [name = scene.name] {
                         return std::make_unique<ReferenceScene>(name, opening_count(name));
                       }});
  }
  return catalog;
}

SceneEntry file_entry(std::string name, io::Dataset contents) {
  auto shared = std::make_shared<const io::Dataset>(std::move(contents));
  return {std::move(name), "your file", [shared] { return std::make_unique<FileScene>(shared); }};
}

}  // namespace abut::lab
