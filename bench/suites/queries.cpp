// World's box queries, rays and nearest neighbours, against the peers' trees.
#include <fmt/format.h>

#include <cmath>

#include "contestants/peers.hpp"
#include "contestants/world.hpp"
#include "harness/cases.hpp"
#include "scenes/scenes.hpp"
#include "suites/query_race.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

constexpr std::array kinds = {Query::box, Query::ray, Query::nearest_1, Query::nearest_8};

struct QueryResults {
  Table table{{"case", "query", "World"}};
  std::array<Summary, kinds.size()> leads = {}, times = {};

  void add(const std::string& name, std::size_t kind, const std::vector<double>& nanoseconds) {
    double lead = unmeasured;
    for (std::size_t i = 1; i < nanoseconds.size(); ++i)
      lead = std::fmin(lead, nanoseconds[i] / nanoseconds[0]);
    std::vector<Entry> row = {name, name_of(kinds[kind])};
    row.insert(row.end(), nanoseconds.begin(), nanoseconds.end());
    row.push_back(Entry::ratio(lead));
    table.add(row);
    leads[kind].add(name, lead);
    times[kind].add(name, nanoseconds[0]);
  }

  [[nodiscard]] Table summary() const {
    Table brief{{"query", "World ns", "lead over the best", "least lead", "on"}};
    for (std::size_t k = 0; k < kinds.size(); ++k)
      brief.add({name_of(kinds[k]), times[k].geometric_mean(), Entry::ratio(leads[k].geometric_mean()),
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

  std::vector<std::string_view> names{"World"};
  names.insert(names.end(), index_names.begin(), index_names.end());
  const auto probes = make_probes<D>(boxes, settings.quick ? 200 : 10'000);
  for (std::size_t k = 0; k < kinds.size(); ++k)
    results.add(name, k, race_kind(name, indexes, names, kinds[k], probes));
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
    report.at_least(
        fmt::format("{} queries against the best peer, worst ({})", name_of(kinds[k]), worst.name),
        worst.value, 1);
  }
}

}  // namespace abut::bench
