// One scene, raced at once by abut and either the peers or the yardstick.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "harness/race.hpp"
#include "harness/settings.hpp"
#include "scenes/scenes.hpp"

namespace abut::bench {

struct Heat;

/// Who takes part.
struct Lineup {
  bool find = false, step = false, churn = false, peers = false;
  /// A smaller heat of the same scene. If there is one, only the peers that came near the fastest there race,
  /// each at its best setting.
  const Heat* qualifier = nullptr;
};

/// The times for find, or for step. Whoever did not take part has no frames, and NaN for a mean.
struct Standings {
  Timing abut;
  std::map<std::string, Timing, std::less<>>
      peers;  ///< Each one's fastest setting, under the setting's name.
};

struct Heat {
  std::string name;
  std::size_t frames = 0;
  std::uint64_t first_pairs = 0;
  bool open_to_all = true;  ///< No peer was left out for being slow.
  Timing yardstick, churn;
  Standings find, step;
};

/// Throws std::runtime_error if two contestants find different pairs.
template <std::size_t D>
Heat run_heat(const std::string& name, const scenes::Scene<D>& scene, Lineup lineup,
              const Settings& settings);

}  // namespace abut::bench
