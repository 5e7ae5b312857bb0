#include "harness/race.hpp"

#include <algorithm>

namespace abut::bench {
namespace {

// Few, because each turn begins with the caches full of another entrant's data.
constexpr std::size_t rounds = 4;
constexpr double hopeless_ratio = 1.25;

/// Runs laps until the entrant has had `share` of its frames or of its patience.
void take_turn(const Entrant& entrant, double share, Timing& timing) {
  while (static_cast<double>(timing.frames) < share * static_cast<double>(entrant.frames)) {
    if (timing.seconds > share * entrant.patience) return;
    const Lap lap = entrant.run_lap();
    timing.frames += lap.frames;
    timing.seconds += lap.seconds;
    timing.slowest = std::max(timing.slowest, lap.seconds / static_cast<double>(lap.frames));
  }
}

bool is_outrun(const std::vector<Entrant>& entrants, const std::vector<Timing>& timings, std::size_t i) {
  if (entrants[i].contest.empty()) return false;
  for (std::size_t rival = 0; rival < entrants.size(); ++rival)
    if (entrants[rival].contest == entrants[i].contest &&
        timings[rival].mean() * hopeless_ratio < timings[i].mean())
      return true;
  return false;
}

}  // namespace

std::vector<Timing> race(const std::vector<Entrant>& entrants) {
  std::vector<Timing> timings;
  timings.reserve(entrants.size());
  for (const Entrant& entrant : entrants) timings.push_back({entrant.name});

  for (std::size_t round = 1; round <= rounds; ++round)
    for (std::size_t i = 0; i < entrants.size(); ++i)
      if (round == 1 || !is_outrun(entrants, timings, i))
        take_turn(entrants[i], static_cast<double>(round) / rounds, timings[i]);
  return timings;
}

}  // namespace abut::bench
