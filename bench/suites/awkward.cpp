// Layouts that break naive methods, against an easy one.
#include "scenes/awkward.hpp"

#include <deque>

#include "contestants/finder.hpp"
#include "contestants/peers.hpp"
#include "harness/cases.hpp"
#include "harness/player.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
void race_layouts(const Settings& settings, Table& table, Summary& costs) {
  const std::size_t n = settings.size(100'000);
  const Rules rules{.frames = settings.frames_for(n), .warm_up = 2, .patience = 1};
  std::deque<Referee> referees;
  std::vector<Entrant> entrants;
  const auto add = [&](std::string_view layout, const std::vector<Box<D>>& boxes) {
    const std::string name = case_name(layout, D, n);
    show_progress(name);
    Referee& referee = referees.emplace_back(name);
    entrants.push_back(enter("abut", make_finder<D>(), still(boxes), referee, rules));
    if (const auto yardstick = make_yardstick<D>(settings)) {
      yardstick->start(boxes, n);
      yardstick->play(boxes);
      referee.check(0, "CGAL", yardstick->answer());
    }
    entrants.back().name = name;
  };

  for (const std::string_view layout : scenes::awkward_names)
    if (settings.wants_case(case_name(layout, D, n))) add(layout, scenes::make_awkward<D>(layout, n));
  if (entrants.empty()) return;
  add("uniform", scenes::make<D>("uniform", n).boxes);

  const std::vector<Timing> timings = race(entrants);
  const auto nanoseconds_each = [&](std::size_t i) {
    return timings[i].mean() * 1e9 / static_cast<double>(n + referees[i].first_count());
  };
  for (std::size_t i = 0; i < timings.size(); ++i) {
    const double cost = nanoseconds_each(i) / nanoseconds_each(timings.size() - 1);
    table.add({timings[i].name, Entry::count(referees[i].first_count()), Entry::count(timings[i].frames),
               timings[i].mean_ms(), nanoseconds_each(i), Entry::ratio(cost)});
    if (i + 1 == timings.size()) break;
    costs.add(timings[i].name, cost);
  }
}

}  // namespace

void run_awkward(const Settings& settings, Report& report) {
  Table table{{"case", "pairs", "frames", "abut ms", "ns per box + pair", "against uniform"}};
  Summary costs;
  race_layouts<2>(settings, table, costs);
  race_layouts<3>(settings, table, costs);
  if (table.rows.empty()) return;

  report.heading("awkward", "PairFinder::find on layouts that break naive methods, against `uniform`.");
  report.table("awkward", table);
  report.at_most("awkward layouts against uniform, worst (" + costs.highest().name + ")",
                 costs.highest().value, 8);
}

}  // namespace abut::bench
