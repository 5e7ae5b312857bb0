#include "lab/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <map>
#include <utility>
#include <vector>

#include <abut/version.h>

#include "columns/columns.hpp"
#include "io/platform.hpp"
#include "lab/model/lab.hpp"

namespace abut::lab {
namespace {

/// One of the flags that settle how a file is read.
template <class Value>
CLI::Option* add_choice(CLI::App& app, const char* name, Value& target,
                        const std::map<std::string, Value>& choices) {
  const auto store = [&target, choices](const std::string& choice) { target = choices.at(choice); };
  return app.add_option_function<std::string>(name, store, "As for `abut pairs`")
      ->check(CLI::IsMember(choices));
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, char** argv, Arguments defaults) {
  std::vector<std::string> scenes, methods, bugs;
  for (const SceneEntry& entry : built_in_scenes()) scenes.push_back(entry.name);
  for (const Lesson& lesson : lessons) methods.emplace_back(lesson.name);

  CLI::App app("Shows broad-phase collision detection at work. The keys are listed in the window.",
               "abut-lab");
  app.set_version_flag("--version", "abut-lab " ABUT_VERSION);

  Arguments arguments = std::move(defaults);
  std::string method, axis = "z";
  CLI::Option* const file =
      app.add_option("FILE", arguments.file, "A file to show: any that `abut pairs` reads");
  app.add_option("--columns", arguments.read_options.columns, "The table's columns, as for `abut pairs`")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(file);
  app.add_option("--id", arguments.read_options.id, "The column or property that names the records")
      ->needs(file);
  io::ReadOptions& reading = arguments.read_options;
  add_choice(app, "--decimal", reading.decimal_mark, {{"point", '.'}, {"comma", ','}})->needs(file);
  add_choice(app, "--quotes", reading.quotes, {{"on", true}, {"off", false}})->needs(file);
  add_choice(app, "--comments", reading.comments, {{"on", true}, {"off", false}})->needs(file);
  add_choice(app, "--summary-rows", reading.skip_summaries, {{"skip", true}, {"keep", false}})->needs(file);
  app.add_option("--encoding", reading.encoding, "As for `abut pairs`")->needs(file);
  app.add_flag("--pad-short-rows", reading.pad_short_rows, "As for `abut pairs`")->needs(file);
  app.add_flag("--flat", reading.flat, "As for `abut pairs`")->needs(file);
  reading.wraps = false;  // the lab draws a flat map
  using enum io::BoxForm;
  add_choice(app, "--bbox", reading.bbox,
             {{"xywh", corner_and_size}, {"xyxy", corners}, {"cxcywh", center_and_size}})
      ->needs(file);
  app.add_option("--unit", reading.unit, "As for `abut pairs`")
      ->check([](const std::string& unit) { return columns::unit_called(unit) ? "" : "is not a unit"; })
      ->needs(file);
  app.add_option("--radius", reading.radius, "As for `abut pairs`")
      ->check(CLI::Range(0.0, 1e150))
      ->needs(file);
  app.add_option("--axis", axis, "The axis to look along at a 3D file (z)")
      ->check(CLI::IsMember({"x", "y", "z"}))
      ->needs(file);
  app.add_option("--scene", arguments.scene, "The scene to open on (balls)")
      ->check(CLI::IsMember(scenes))
      ->excludes(file);
  app.add_option("-n", arguments.count, "The number of objects")
      ->check(CLI::Range(std::size_t{0}, most_objects));
  app.add_option("--method", method, "The method to open on (double-loop; auto for a file)")
      ->check(CLI::IsMember(methods));
  app.add_option("--step", arguments.step, "Step through one search, starting at this step")
      ->check(CLI::Range(std::size_t{0}, most_steps));
  app.add_option("--bug", bugs, "Put a classic bug into the textbook grid")
      ->check(CLI::IsMember({"centre-only", "repeats"}))
      ->allow_extra_args(false);
  app.add_option("--speed", arguments.speed, "How fast things move, rounded to a power of two (1)")
      ->check(CLI::Range(Lab::slowest_speed, Lab::fastest_speed));
  app.add_flag("--constant-density", arguments.constant_density,
               "Let the world grow with the number of balls, bars or crates")
      ->excludes(file);
  app.add_flag("--paused", arguments.paused, "Start paused");
  app.add_option("--size", arguments.size, "The window's size, such as 1024x768")
      ->delimiter('x')
      ->type_name("WxH")
      ->check(CLI::Range(320, 16384));
  app.add_option("--screenshot", arguments.screenshot, "Save a picture once the plots are complete, and exit")
      ->type_name("PNG");

  try {
    const std::vector<std::string> given = io::program_arguments(argc, argv);
    app.parse(std::vector(given.rbegin(), given.rend()));
  } catch (const CLI::CallForHelp&) {
    // As a footer, these would be reflowed by CLI11 2.5 and later.
    std::cout << app.help()
              << "Examples:\n"
                 "  abut-lab\n"
                 "  abut-lab --scene crates --method textbook-grid --step 0\n"
                 "  abut-lab --scene mixed -n 5000 --method quadtree\n"
                 "  abut-lab mesh.obj --axis y\n";
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  arguments.axis = static_cast<Axis>(axis.front() - 'x');
  if (!method.empty()) arguments.method = std::ranges::find(lessons, method, &Lesson::name)->algorithm;
  arguments.bugs = {std::ranges::count(bugs, "centre-only") > 0, std::ranges::count(bugs, "repeats") > 0};
  return arguments;
}

}  // namespace abut::lab
