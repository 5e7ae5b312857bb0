// `periodic`: find_periodic_pairs against the open search of the same shapes, and neighbour lists.
#include <cmath>
#include <numbers>
#include <stdexcept>

#include <fmt/format.h>

#include <abut/abut.hpp>

#include "harness/cases.hpp"
#include "suites/plain_race.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
PeriodicCell<D> cube_of(double side) {
  PeriodicCell<D> cell{};
  for (std::size_t k = 0; k < D; ++k) cell.vectors[k][k] = side;
  cell.periodic.fill(true);
  return cell;
}

template <std::size_t D>
void race_periodic(const Settings& settings, Table& table, Summary& costs) {
  const std::size_t n = settings.size(100'000);
  const std::string name = case_name("uniform", D, n);
  if (!settings.wants_case(name)) return;
  show_progress(name + ": periodic");
  const UniformShapes<D> scene(n);
  const PeriodicCell<D> cell = cube_of<D>(scene.side);
  PairFinder<D> plain, wrapping;
  const auto add = [&](const char* kind, const auto& shapes, const auto& as_given) {
    const auto [open, periodic] =
        race_two([&] { return plain.find(shapes).size(); },
                 [&] { return wrapping.find_periodic_pairs(as_given, cell).size(); }, settings.frames_for(n));
    if (periodic.found < open.found) throw std::runtime_error(name + ": fewer pairs than in open space");
    table.add({name, kind, Entry::count(open.found), Entry::count(periodic.found), open.ms, periodic.ms,
               Entry::ratio(periodic.ms / open.ms)});
    return periodic.ms / open.ms;
  };
  costs.add(name + ", boxes", add("boxes", scene.boxes, scene.boxes));
  costs.add(name + ", spheres", add("spheres", scene.spheres, scene.spheres));

  std::vector<Sphere<D>> unwrapped = scene.spheres;
  scenes::Random random(D);
  for (Sphere<D>& sphere : unwrapped)
    for (float& x : sphere.center) x += static_cast<float>(scene.side * static_cast<double>(random.below(5)));
  add("spheres, unwrapped", scene.spheres, unwrapped);
}

void time_neighbors(std::size_t n, const Settings& settings, Table& table) {
  const std::string name = case_name("gas", 3, n);
  if (!settings.wants_case(name)) return;
  show_progress(name + ": neighbours");
  constexpr double neighbors = 50;
  const double side = std::cbrt(static_cast<double>(n)),
               cutoff = std::cbrt(neighbors * 3 / 4 / std::numbers::pi);
  scenes::Random random(n);
  std::vector<std::array<double, 3>> points(n);
  for (auto& point : points)
    for (double& x : point) x = side * random.unit();

  NeighborFinder<3> finder;
  const std::size_t size = finder.search(points, cutoff, {cube_of<3>(side), true});
  std::vector<std::uint32_t> i(size), j(size);
  std::vector<std::array<std::int32_t, 3>> shifts(size);
  std::vector<double> distances(size);
  const std::size_t repeats = 1 + 1000 / n;  // so that the clock's own cost does not show
  const auto list = [&](bool full, const NeighborArrays<3>& arrays) {
    std::size_t found = 0;
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
      found = finder.search(points, cutoff, {cube_of<3>(side), full});
      finder.write(arrays);
    }
    return found;
  };
  const auto [half, full] =
      race_two([&] { return list(false, {i, j}); }, [&] { return list(true, {i, j, shifts, {}, distances}); },
               settings.frames_or(10));
  if (full.found != 2 * half.found) throw std::runtime_error(name + ": the full list is not twice the half");
  const double ns_a_point = 1e6 / static_cast<double>(n * repeats);
  table.add({name, Entry::count(full.found), half.ms * ns_a_point, full.ms * ns_a_point});
}

}  // namespace

void run_periodic(const Settings& settings, Report& report) {
  Table pairs{{"case", "shapes", "open pairs", "periodic pairs", "open ms", "periodic ms", "against open"}};
  Summary costs;
  race_periodic<2>(settings, pairs, costs);
  race_periodic<3>(settings, pairs, costs);
  if (!pairs.rows.empty()) {
    report.heading("periodic: pairs",
                   "find_periodic_pairs, against find on the same shapes in the cell. Unwrapped ones are "
                   "strewn over five cells on each axis, and have no goal.");
    report.table("periodic", pairs);
    report.at_most(fmt::format("periodic against open, worst ({})", costs.highest().name),
                   costs.highest().value, 1.3);
  }

  Table lists{
      {"case", "full entries", "half list of i, j: ns a point", "full list of i, j, S, d: ns a point"}};
  for (const std::size_t n : {8, 4000, 100'000}) time_neighbors(settings.size(n), settings, lists);
  if (lists.rows.empty()) return;
  report.heading(
      "periodic: neighbour lists",
      "Points at random in a periodic cube, with 50 neighbours each, written to arrays that are kept.");
  report.table("neighbor-lists", lists);
}

}  // namespace abut::bench
