// `impacts`: find_impacts against a find on the boxes around the same paths.
#include <stdexcept>

#include <fmt/format.h>

#include <abut/abut.hpp>

#include "harness/cases.hpp"
#include "scenes/random.hpp"
#include "suites/plain_race.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
Box<D> box_around(const Box<D>& box) {
  return box;
}

template <std::size_t D>
Box<D> box_around(const Sphere<D>& sphere) {
  return bounds(sphere);
}

template <class Shape, std::size_t D>
std::vector<Box<D>> swept_boxes(std::span<const Shape> shapes, std::span<const std::array<float, D>> deltas) {
  std::vector<Box<D>> swept(shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    swept[i] = box_around(shapes[i]);
    for (std::size_t d = 0; d < D; ++d) (deltas[i][d] < 0 ? swept[i].min : swept[i].max)[d] += deltas[i][d];
  }
  return swept;
}

struct ImpactResults {
  Table table{
      {"case", "shapes", "travel", "swept pairs", "impacts", "find ms", "find_impacts ms", "against find"}};
  Summary costs = {};
};

/// `travel` is the most that a shape goes on each axis, in sides of a typical one.
template <std::size_t D>
void race_impacts(const std::string& name, const UniformShapes<D>& scene, double travel, std::size_t frames,
                  ImpactResults& results) {
  scenes::Random random(1);
  std::vector<std::array<float, D>> all_deltas(scene.boxes.size());
  for (auto& delta : all_deltas)
    for (float& x : delta) x = random.between(-travel, travel) * scene.size;
  const std::span<const std::array<float, D>> deltas = all_deltas;
  const std::span<const Box<D>> boxes = scene.boxes;
  const std::span<const Sphere<D>> spheres = scene.spheres;

  PairFinder<D> plain, moving;
  const auto add = [&](const char* shapes, const Search& find, const Search& find_impacts) {
    const auto [bare, full] = race_two(find, find_impacts, frames);
    if (full.found > bare.found) throw std::runtime_error(name + ": more impacts than paths that cross");
    results.table.add({name, shapes, fmt::format("{}", travel), Entry::count(bare.found),
                       Entry::count(full.found), bare.ms, full.ms, Entry::ratio(full.ms / bare.ms)});
    results.costs.add(name + ", " + shapes, full.ms / bare.ms);
  };
  const auto box_paths = swept_boxes(boxes, deltas), sphere_paths = swept_boxes(spheres, deltas);
  add(
      "boxes", [&] { return plain.find(box_paths).size(); },
      [&] { return moving.find_impacts(boxes, deltas).size(); });
  add(
      "spheres", [&] { return plain.find(sphere_paths).size(); },
      [&] { return moving.find_impacts(spheres, deltas).size(); });
  const std::size_t half = boxes.size() / 2;
  add(
      "spheres, boxes",
      [&] {
        return plain.find(std::span(sphere_paths).first(half), std::span(box_paths).subspan(half)).size();
      },
      [&] {
        return moving
            .find_impacts(spheres.first(half), deltas.first(half), boxes.subspan(half), deltas.subspan(half))
            .size();
      });
}

template <std::size_t D>
void race_impacts_in(const Settings& settings, ImpactResults& results) {
  const std::size_t n = settings.size(100'000);
  // Shapes that a narrow phase keeps apart seldom start overlapped; those of `uniform` have four partners.
  for (const bool spaced : {true, false}) {
    const std::string name = case_name(spaced ? "spaced" : "uniform", D, n);
    if (!settings.wants_case(name)) continue;
    show_progress(name + ": impacts");
    race_impacts(name, UniformShapes<D>(n, spaced ? 0.25 : 1), spaced ? 4 : 0.5, settings.frames_for(n),
                 results);
  }
}

}  // namespace

void run_impacts(const Settings& settings, Report& report) {
  ImpactResults results;
  race_impacts_in<2>(settings, results);
  race_impacts_in<3>(settings, results);
  if (results.table.rows.empty()) return;
  report.heading(
      "impacts",
      "find_impacts, against find on boxes around the same paths, which are made beforehand. Travel is "
      "the most that a shape goes on each axis, in its own sides; `spaced` has shapes a quarter the size.");
  report.table("impacts", results.table);
  report.at_most(fmt::format("impacts against find, worst ({})", results.costs.highest().name),
                 results.costs.highest().value, 2);
}

}  // namespace abut::bench
