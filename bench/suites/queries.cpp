// World's box queries, rays and nearest neighbours, against the peers' trees.
#include <fmt/format.h>

#include <cmath>
#include <stdexcept>

#include "contestants/peers.hpp"
#include "contestants/world.hpp"
#include "harness/cases.hpp"
#include "harness/clock.hpp"
#include "harness/race.hpp"
#include "scenes/random.hpp"
#include "scenes/scenes.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

enum class Kind { box, ray, nearest_1, nearest_8 };
constexpr std::array kinds = {Kind::box, Kind::ray, Kind::nearest_1, Kind::nearest_8};
constexpr std::array<const char*, kinds.size()> kind_names = {"box", "ray", "nearest-1", "nearest-8"};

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
double ask(Index<D>& index, Kind kind, const Probe<D>& probe) {
  if (kind == Kind::box) return index.query(probe.box);
  if (kind == Kind::ray) return index.raycast(probe.ray);
  return index.nearest(probe.ray.origin, kind == Kind::nearest_1 ? 1 : 8);
}

template <std::size_t D>
std::vector<double> ask_all(Index<D>& index, Kind kind, const std::vector<Probe<D>>& probes) {
  std::vector<double> answers(probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i) answers[i] = ask(index, kind, probes[i]);
  return answers;
}

/// A "frame" is one query here. It goes round all the probes four times, unless the index is slow.
template <std::size_t D>
Entrant enter_index(Index<D>& index, Kind kind, const std::vector<Probe<D>>& probes) {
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

void require_same(const std::vector<double>& ours, const std::vector<double>& theirs, Kind kind,
                  const std::string& whose) {
  for (std::size_t i = 0; i < ours.size(); ++i)
    if (kind == Kind::box ? ours[i] != theirs[i] : !same_distance(ours[i], theirs[i]))
      throw std::runtime_error(
          fmt::format("{} gives {} for query {}, but World gives {}", whose, theirs[i], i, ours[i]));
}

/// World, and then each of `index_names` or null.
template <std::size_t D>
using Indexes = std::vector<std::unique_ptr<Index<D>>>;

/// Nanoseconds a query for each index. The first pass, which checks the answers, is the warm-up.
template <std::size_t D>
std::vector<double> race_kind(const std::string& name, const Indexes<D>& indexes, Kind kind,
                              const std::vector<Probe<D>>& probes) {
  const std::vector<double> expected = ask_all(*indexes[0], kind, probes);
  std::vector<Entrant> entrants;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < indexes.size(); ++i) {
    if (!indexes[i] || std::isnan(ask(*indexes[i], kind, probes[0]))) continue;
    if (i != 0)
      require_same(expected, ask_all(*indexes[i], kind, probes), kind,
                   fmt::format("{}: {}", name, index_names[i - 1]));
    entrants.push_back(enter_index(*indexes[i], kind, probes));
    places.push_back(i);
  }

  std::vector<double> nanoseconds(indexes.size(), unmeasured);
  const std::vector<Timing> timings = race(entrants);
  for (std::size_t e = 0; e < timings.size(); ++e) nanoseconds[places[e]] = timings[e].mean() * 1e9;
  return nanoseconds;
}

struct QueryResults {
  Table table{{"case", "query", "World"}};
  std::array<Summary, kinds.size()> leads = {}, times = {};

  void add(const std::string& name, std::size_t kind, const std::vector<double>& nanoseconds) {
    double lead = unmeasured;
    for (std::size_t i = 1; i < nanoseconds.size(); ++i)
      lead = std::fmin(lead, nanoseconds[i] / nanoseconds[0]);
    std::vector<Entry> row = {name, kind_names[kind]};
    row.insert(row.end(), nanoseconds.begin(), nanoseconds.end());
    row.push_back(Entry::ratio(lead));
    table.add(row);
    leads[kind].add(name, lead);
    times[kind].add(name, nanoseconds[0]);
  }

  [[nodiscard]] Table summary() const {
    Table brief{{"query", "World ns", "lead over the best", "least lead", "on"}};
    for (std::size_t k = 0; k < kinds.size(); ++k)
      brief.add({kind_names[k], times[k].geometric_mean(), Entry::ratio(leads[k].geometric_mean()),
                 Entry::ratio(leads[k].lowest().value), leads[k].lowest().name});
    return brief;
  }
};

template <std::size_t D>
void race_scene(std::string_view scene, std::size_t n, const Settings& settings, QueryResults& results) {
  const std::string name = case_name(scene, D, n);
  if (!settings.wants_case(name)) return;
  show_progress(name);
  const std::vector<Box<D>> boxes = scenes::make<D>(scene, n).boxes;
  Indexes<D> indexes;
  indexes.push_back(make_world_index<D>(boxes));
  for (const std::string_view peer : index_names)
    indexes.push_back(settings.peers ? make_peer_index<D>(peer, boxes) : nullptr);

  const auto probes = make_probes<D>(boxes, settings.quick ? 200 : 10'000);
  for (std::size_t k = 0; k < kinds.size(); ++k)
    results.add(name, k, race_kind(name + ", " + kind_names[k], indexes, kinds[k], probes));
}

}  // namespace

void run_queries(const Settings& settings, Report& report) {
  QueryResults results;
  results.table.columns.insert(results.table.columns.end(), index_names.begin(), index_names.end());
  results.table.columns.emplace_back("lead over the best");
  race_scene<2>("balls", settings.size(5000), settings, results);
  race_scene<3>("sparse", settings.size(10'000), settings, results);
  for (const std::string_view scene : {"uniform", "mixed", "clusters", "slivers"}) {
    race_scene<2>(scene, settings.size(100'000), settings, results);
    race_scene<3>(scene, settings.size(100'000), settings, results);
  }
  if (results.table.rows.empty()) return;

  report.heading("queries",
                 "Nanoseconds a query, among boxes at rest. Only Boost has a nearest-neighbour query.");
  report.table("queries", results.table);
  report.save("queries-summary", results.summary());
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    const Summary::Figure worst = results.leads[k].lowest();
    report.at_least(fmt::format("{} queries against the best peer, worst ({})", kind_names[k], worst.name),
                    worst.value, 1);
  }
}

}  // namespace abut::bench
