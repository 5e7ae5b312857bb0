// What `queries` and `tree` share: questions about a scene, and a race of indexes that must answer them
// alike.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "contestants/index.hpp"
#include "contestants/peer.hpp"
#include "harness/clock.hpp"
#include "harness/race.hpp"
#include "report/table.hpp"
#include "scenes/random.hpp"

namespace abut::bench {

enum class Query { box, ray, any_hit, nearest_1, nearest_8 };

inline const char* name_of(Query kind) {
  constexpr std::array names = {"box", "ray", "any-hit", "nearest-1", "nearest-8"};
  return names[static_cast<std::size_t>(kind)];
}

inline unsigned neighbors_of(Query kind) { return kind == Query::nearest_1 ? 1 : max_neighbors; }

template <std::size_t D>
struct Probe {
  Box<D> box;
  Ray<D> ray;  ///< Its origin serves the nearest-neighbour queries too.
};

/// Near boxes picked at random, so that they land where the scene is. A query box is 4 typical sides wide,
/// and a ray goes up to 20 along each axis.
template <std::size_t D>
std::vector<Probe<D>> make_probes(std::span<const Box<D>> boxes, std::size_t count) {
  const float side = typical_side(boxes);
  scenes::Random random(7);
  std::vector<Probe<D>> probes(count);
  for (auto& [box, ray] : probes) {
    const Box<D>& landmark = boxes[random.below(boxes.size())];
    for (std::size_t d = 0; d < D; ++d) {
      const float at = landmark.min[d] + side * random.between(-4, 4);
      const float end = at + side * random.between(-20, 20);
      box.min[d] = at - 2 * side;
      box.max[d] = at + 2 * side;
      ray.origin[d] = at;
      ray.delta[d] = end - at;
    }
  }
  return probes;
}

template <std::size_t D>
double ask(Index<D>& index, Query kind, const Probe<D>& probe) {
  if (kind == Query::box) return index.query(probe.box);
  if (kind == Query::ray) return index.raycast(probe.ray);
  if (kind == Query::any_hit) return index.raycast_any(probe.ray);
  return index.nearest(probe.ray.origin, neighbors_of(kind));
}

template <std::size_t D>
std::vector<double> ask_all(Index<D>& index, Query kind, const std::vector<Probe<D>>& probes) {
  std::vector<double> answers(probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i) answers[i] = ask(index, kind, probes[i]);
  return answers;
}

/// A "frame" is one query here. It goes round all the probes four times, unless the index is slow.
template <std::size_t D>
Entrant enter_index(Index<D>& index, Query kind, const std::vector<Probe<D>>& probes) {
  const auto run_lap = [&index, kind, &probes, next = std::size_t{0}]() mutable {
    const auto batch = std::span(probes).subspan(next, probes.size() / 10);
    next = (next + batch.size()) % probes.size();
    const auto ask_batch = [&] {
      for (const Probe<D>& probe : batch) ask(index, kind, probe);
    };
    return Lap{batch.size(), seconds_in(Clock::thread, ask_batch)};
  };
  return {.name = "", .run_lap = run_lap, .frames = 4 * probes.size(), .patience = 0.2};
}

inline void require_same(const std::vector<double>& ours, const std::vector<double>& theirs, Query kind,
                         const std::string& whose) {
  for (std::size_t i = 0; i < ours.size(); ++i)
    if (kind == Query::box ? ours[i] != theirs[i] : !same_distance(ours[i], theirs[i]))
      throw std::runtime_error(
          fmt::format("{} gives {} for query {}, but abut gives {}", whose, theirs[i], i, ours[i]));
}

/// The first is abut's. Any other may be null.
template <std::size_t D>
using Indexes = std::vector<std::unique_ptr<Index<D>>>;

/// Nanoseconds a query for each index. The first pass, which checks the answers, is the warm-up.
template <std::size_t D>
std::vector<double> race_kind(const std::string& name, const Indexes<D>& indexes,
                              std::span<const std::string_view> names, Query kind,
                              const std::vector<Probe<D>>& probes) {
  const std::vector<double> expected = ask_all(*indexes[0], kind, probes);
  std::vector<Entrant> entrants;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < indexes.size(); ++i) {
    if (!indexes[i] || std::isnan(ask(*indexes[i], kind, probes[0]))) continue;
    if (i != 0)
      require_same(expected, ask_all(*indexes[i], kind, probes), kind,
                   fmt::format("{}, {}: {}", name, name_of(kind), names[i]));
    entrants.push_back(enter_index(*indexes[i], kind, probes));
    places.push_back(i);
  }

  std::vector<double> nanoseconds(indexes.size(), unmeasured);
  const std::vector<Timing> timings = race(entrants);
  for (std::size_t e = 0; e < timings.size(); ++e) nanoseconds[places[e]] = timings[e].mean() * 1e9;
  return nanoseconds;
}

}  // namespace abut::bench
