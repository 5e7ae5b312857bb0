// The rest of `growth`: one scene as float boxes, double boxes and spheres, and on each instruction set.
#include <fmt/format.h>
#include <hwy/targets.h>

#include "contestants/finder.hpp"
#include "harness/cases.hpp"
#include "harness/machine.hpp"
#include "harness/player.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

/// While it lives, Highway dispatches to one instruction set.
struct OnlyTarget {
  explicit OnlyTarget(std::int64_t target) { hwy::SetSupportedTargetsForTest(target); }
  OnlyTarget(const OnlyTarget&) = delete;
  OnlyTarget& operator=(const OnlyTarget&) = delete;
  ~OnlyTarget() { hwy::SetSupportedTargetsForTest(0); }
};

struct VariantResults {
  Table shapes{{"case", "float ms", "double ms", "sphere ms", "sphere pairs", "double against float",
                "spheres against float"}};
  Table targets{{"case", "instruction set", "ms", "against the widest"}};
  Summary doubles = {}, spheres = {}, avx2 = {};
};

template <std::size_t D>
void race_shapes(const std::string& name, const scenes::Scene<D>& scene, const Rules& rules,
                 VariantResults& results) {
  Referee boxes(name), spheres(name + " as spheres");
  // The spheres have no rival in the race, so another method vouches for their first frame.
  enter("bvh", make_finder<D, float, Sphere<D>>({.method = Method::bvh}), scene, spheres, {.warm_up = 0});
  const std::vector<Timing> timings =
      race({enter("float", make_finder<D>(), scene, boxes, rules),
            enter("double", make_finder<D, double>(), scene, boxes, rules),
            enter("auto", make_finder<D, float, Sphere<D>>(), scene, spheres, rules)});
  const double double_cost = timings[1].mean() / timings[0].mean(),
               sphere_cost = timings[2].mean() / timings[0].mean();
  results.shapes.add({name, timings[0].mean_ms(), timings[1].mean_ms(), timings[2].mean_ms(),
                      Entry::count(spheres.first_count()), Entry::ratio(double_cost),
                      Entry::ratio(sphere_cost)});
  results.doubles.add(name, double_cost);
  results.spheres.add(name, sphere_cost);
}

template <std::size_t D>
void race_targets(const std::string& name, const scenes::Scene<D>& scene, const Rules& rules,
                  VariantResults& results) {
  auto targets = hwy::SupportedAndGeneratedTargets();  // the widest first
  std::erase(targets, HWY_SSSE3);                      // the library is not compiled for it
  Referee referee(name);
  std::vector<Entrant> entrants;
  for (const std::int64_t target : targets) {
    const OnlyTarget warming_up(target);
    Entrant& entrant =
        entrants.emplace_back(enter(instruction_set_name(target), make_finder<D>(), scene, referee, rules));
    entrant.run_lap = [target, run_lap = entrant.run_lap] {
      const OnlyTarget racing(target);
      return run_lap();
    };
  }

  const std::vector<Timing> timings = race(entrants);
  for (std::size_t t = 0; t < targets.size(); ++t) {
    const double cost = timings[t].mean() / timings[0].mean();
    results.targets.add({name, timings[t].name, timings[t].mean_ms(), Entry::ratio(cost)});
    if (targets[t] == HWY_AVX2 && t != 0) results.avx2.add(name, cost);
  }
}

template <std::size_t D>
void race_variants(std::size_t full_size, const Settings& settings, VariantResults& results) {
  const std::size_t n = settings.size(full_size);
  const std::string name = case_name("uniform", D, n);
  if (!settings.wants_case(name)) return;
  show_progress(name + ": shapes and instruction sets");
  const auto scene = scenes::make<D>("uniform", n);
  const Rules rules{.frames = settings.frames_for(n), .warm_up = 2};
  race_shapes(name, scene, rules, results);
  if (full_size == 100'000) race_targets(name, scene, rules, results);
}

void report_worst(const char* what, const Summary& costs, double goal, Report& report) {
  report.at_most(fmt::format("{}, worst ({})", what, costs.highest().name), costs.highest().value, goal);
}

}  // namespace

void run_variants(const Settings& settings, Report& report) {
  VariantResults results;
  for (const std::size_t n : {100'000, 1'000'000}) {
    race_variants<2>(n, settings, results);
    race_variants<3>(n, settings, results);
  }

  if (results.shapes.rows.empty()) return;
  report.heading(
      "growth: shapes",
      "The same scene as float boxes, as double boxes, and as float spheres of about the same volume.");
  report.table("growth-shapes", results.shapes);
  report_worst("doubles against float boxes", results.doubles, 1.5, report);
  report_worst("spheres against float boxes", results.spheres, 1.5, report);

  if (results.targets.rows.empty()) return;
  report.heading("growth: instruction sets",
                 "The same program, with Highway held to each set that this machine has.");
  report.table("growth-simd", results.targets);
  report_worst("AVX2 against AVX-512", results.avx2, 1.3, report);
}

}  // namespace abut::bench
