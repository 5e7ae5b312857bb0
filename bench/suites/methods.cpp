// Every method against the yardstick.
#include <fmt/format.h>

#include "contestants/finder.hpp"
#include "contestants/peers.hpp"
#include "harness/cases.hpp"
#include "harness/player.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

constexpr std::size_t most_for_brute_force = 20'000;

/// The grids and the trees, which have the goal of beating the yardstick.
bool has_goal(Method method) {
  return method != Method::automatic && method != Method::brute_force && method != Method::sweep_and_prune;
}

struct Results {
  Table table{{"case", "method", "frames", "ms", "yardstick ms", "against yardstick"}};
  Summary ratios = {};
  bool skipped_brute_force = false;
};

template <std::size_t D>
void race_methods(std::string_view scene_name, const Settings& settings, Results& results) {
  const std::size_t n = settings.size(100'000);
  const std::string title = case_name(scene_name, D, n);
  std::vector<Method> methods;
  for (const Method method : all_methods) {
    if (!settings.wants_case(fmt::format("{}/{}", title, name(method)))) continue;
    if (method == Method::brute_force && n > most_for_brute_force)
      results.skipped_brute_force = true;
    else
      methods.push_back(method);
  }
  if (methods.empty()) return;

  show_progress(title);
  const auto scene = scenes::make<D>(scene_name, n);
  Referee referee(title);
  const Rules rules{.frames = settings.frames_for(n), .warm_up = 2, .patience = 1.5};
  std::vector<Entrant> entrants;
  entrants.reserve(methods.size() + 1);
  for (const Method method : methods)
    entrants.push_back(
        enter(std::string(name(method)), make_finder<D>({.method = method}), scene, referee, rules));
  if (auto yardstick = make_yardstick<D>(settings))
    entrants.push_back(enter("the yardstick", std::move(yardstick), scene, referee, rules));

  std::vector<Timing> timings = race(entrants);
  timings.resize(methods.size() + 1);
  const Timing& yardstick = timings.back();
  for (std::size_t m = 0; m < methods.size(); ++m) {
    const double ratio = yardstick.mean() / timings[m].mean();
    results.table.add({title, timings[m].name, Entry::count(timings[m].frames), timings[m].mean_ms(),
                       yardstick.mean_ms(), Entry::ratio(ratio)});
    if (has_goal(methods[m])) results.ratios.add(timings[m].name + " on " + title, ratio);
  }
}

}  // namespace

void run_methods(const Settings& settings, Report& report) {
  Results results;
  for (const std::string_view scene : {"uniform", "mixed"}) {
    race_methods<2>(scene, settings, results);
    race_methods<3>(scene, settings, results);
  }
  if (results.table.rows.empty()) return;

  report.heading("methods",
                 "PairFinder::find with each method, on one thread. A slow method gets fewer frames.");
  report.table("methods", results.table);
  if (results.skipped_brute_force)
    report.note("brute-force was skipped: its n(n-1)/2 tests a frame would take too long");
  const Summary::Figure worst = results.ratios.lowest();
  report.at_least("grids and trees against the yardstick, worst (" + worst.name + ")", worst.value, 1);
}

}  // namespace abut::bench
