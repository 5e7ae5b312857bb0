// abut-lab: see the broad phase work. docs/lab.md is its manual.
#include <algorithm>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <utility>

#include "io/platform.hpp"
#include "io/read.hpp"
#include "lab/app.hpp"
#include "lab/arguments.hpp"
#include "lab/model/catalog.hpp"
#include "lab/view/theme.hpp"

namespace abut::lab {
namespace {

Catalog catalog_for(const Arguments& arguments) {
  Catalog catalog = built_in_scenes();
  if (arguments.file.empty()) return catalog;

  io::Dataset contents = io::read_file(arguments.file, arguments.read_options);
  for (const std::string& note : contents.notes) std::cerr << "abut-lab: " << note << '\n';
  if (contents.size() == 0) throw std::runtime_error(arguments.file + " holds no shapes to show");
  catalog.insert(catalog.begin(),
                 file_entry(io::name_of(io::path_named(arguments.file).filename()), std::move(contents)));
  return catalog;
}

void run(const Arguments& arguments) {
  Lab lab(catalog_for(arguments));
  const auto scene = std::ranges::find(lab.catalog(), arguments.scene, &SceneEntry::name);
  if (scene != lab.catalog().end()) lab.choose_scene(scene - lab.catalog().begin());
  lab.keep_density(arguments.constant_density);
  lab.set_speed(arguments.speed);
  lab.set_bugs(arguments.bugs);
  if (arguments.count) lab.set_count(*arguments.count);
  lab.choose_method(
      arguments.method.value_or(arguments.file.empty() ? Algorithm::double_loop : Algorithm::automatic));
  lab.set_projection({.along = arguments.axis});
  lab.set_paused(arguments.paused);
  lab.set_stepping(arguments.step.has_value());
  lab.playback().seek(arguments.step.value_or(0));
  if (lab.scene().size() <= 1000) lab.settle();  // quick enough to open with the counts in the title

  App app(lab, {static_cast<float>(arguments.size[0]), static_cast<float>(arguments.size[1])});
  if (arguments.screenshot.empty())
    app.run();
  else
    app.run_for_screenshot(arguments.screenshot);
}

}  // namespace
}  // namespace abut::lab

int main(int argc, char** argv) {
  using namespace abut::lab;
  try {
    Arguments defaults;
    defaults.size = {static_cast<unsigned>(design_size.x), static_cast<unsigned>(design_size.y)};
    const auto parsed = parse_arguments(argc, argv, defaults);
    if (const int* const status = std::get_if<int>(&parsed)) return *status;
    run(std::get<Arguments>(parsed));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "abut-lab: " << error.what() << '\n';
    return 1;
  }
}
