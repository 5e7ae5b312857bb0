// The reference cases against the yardstick.
#include <fmt/core.h>

#include "contestants/finder.hpp"
#include "contestants/peers.hpp"
#include "harness/cases.hpp"
#include "harness/player.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
std::vector<Timing> race_case(const Case& c, const Settings& settings, Referee& referee) {
  const auto scene = scenes::make<D>(c.scene, settings.size(c.n));
  const Rules rules{.frames = settings.frames_for(c.n)};
  std::vector<Entrant> entrants = {enter("abut", make_finder<D>(), scene, referee, rules)};
  if (settings.size(c.n) == c.n) referee.require_first_count(c.pairs);
  if (auto yardstick = make_yardstick<D>(settings))
    entrants.push_back(enter("CGAL", std::move(yardstick), scene, referee, rules));
  return race(entrants);
}

}  // namespace

void run_reference_cases(const Settings& settings, Report& report) {
  Table table{
      {"case", "pairs", "abut ms", "yardstick ms", "against yardstick", "peer factor", "estimated lead"}};
  Summary leads;
  for (const Case& c : reference_cases) {
    const std::string name = case_name(c.scene, c.dimension, settings.size(c.n));
    if (!settings.wants_case(name)) continue;
    show_progress(name);
    Referee referee(name);
    const auto timings =
        c.dimension == 2 ? race_case<2>(c, settings, referee) : race_case<3>(c, settings, referee);
    const double yardstick = timings.size() > 1 ? timings[1].mean_ms() : unmeasured;
    const double ratio = yardstick / timings[0].mean_ms();
    table.add({name, Entry::count(referee.first_count()), timings[0].mean_ms(), yardstick,
               Entry::ratio(ratio), Entry::ratio(c.peer_find), Entry::ratio(ratio / c.peer_find)});
    leads.add(name, ratio / c.peer_find);
  }
  report.heading("find", "PairFinder::find on each frame, one thread.");
  report.table("find", table);
  report.at_least("estimated find lead, geometric mean", leads.geometric_mean(), 7);
  report.at_least("estimated find lead, worst (" + leads.lowest().name + ")", leads.lowest().value, 2);
}

}  // namespace abut::bench
