#include "cli/scene_choice.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "io/text.hpp"
#include "scenes/awkward.hpp"

namespace abut::cli {
namespace {

bool is_awkward(std::string_view name) {
  return std::ranges::find(scenes::awkward_names, name) != scenes::awkward_names.end();
}

}  // namespace

std::size_t dimensions_of(const SceneChoice& choice) {
  const auto scene = std::ranges::find(scenes::all, choice.name, &scenes::Description::name);
  if (scene == scenes::all.end() && !is_awkward(choice.name)) {
    const std::string fault =
        choice.name.empty() ? "--scene NAME is needed" : "there is no scene " + io::in_quotes(choice.name);
    throw UsageError(fault + "\n\n" + describe_scenes());
  }
  if (is_awkward(choice.name) && choice.seed != 1)
    throw UsageError(fmt::format("the layout {} is fixed, and takes no --seed", choice.name));

  const std::size_t only = scene == scenes::all.end() ? 0 : scene->only_dimension;
  if (only != 0 && choice.dimensions != 0 && choice.dimensions != only)
    throw UsageError(fmt::format("the scene {} exists only with --dim {}", choice.name, only));
  return std::max({only, choice.dimensions, std::size_t{2}});
}

template <std::size_t D>
scenes::Scene<D> make_scene(const SceneChoice& choice) {
  if (is_awkward(choice.name))
    return {.bodies = {}, .boxes = scenes::make_awkward<D>(choice.name, choice.size)};
  return scenes::make<D>(choice.name, choice.size, choice.seed);
}

template scenes::Scene<2> make_scene(const SceneChoice&);
template scenes::Scene<3> make_scene(const SceneChoice&);

std::string describe_scenes() {
  std::string text = "Scenes:\n";
  for (const scenes::Description& scene : scenes::all)
    text += fmt::format("  {:10}{}{}\n", scene.name, scene.summary,
                        scene.only_dimension == 0 ? "" : fmt::format(" ({}D only)", scene.only_dimension));

  text += "\nLayouts that stand still, and are hard on simple methods:";
  constexpr std::size_t per_line = 8;
  for (std::size_t i = 0; i < scenes::awkward_names.size(); ++i)
    text.append(i % per_line == 0 ? "\n  " : " ").append(scenes::awkward_names[i]);
  return text + '\n';
}

}  // namespace abut::cli
