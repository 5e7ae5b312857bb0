#include "suites/peer_tables.hpp"

#include <array>
#include <cmath>

#include "contestants/peers.hpp"

namespace abut::bench {
namespace {

/// Each peer's times over abut's, on the cases that were open to every peer, in the order of `peer_names`.
/// Last, those of the fastest in each case.
using Ratios = std::array<Summary, peer_names.size() + 1>;

Timing timing_of(const Standings& standings, std::string_view peer) {
  const auto found = standings.peers.find(peer);
  return found == standings.peers.end() ? Timing() : found->second;
}

/// One table for find or for step, and another that names each peer's winning setting.
Ratios report_measure(const std::string& stem, const std::string& title, Standings Heat::* measure,
                      const std::vector<Heat>& heats, Report& report) {
  Table table{{"case", "pairs", "abut", "abut slowest"}},
      details{{"case", "peer", "setting", "frames", "ms", "against abut"}};
  table.columns.insert(table.columns.end(), peer_names.begin(), peer_names.end());
  table.columns.emplace_back("lead over the best");
  Ratios ratios;
  for (const Heat& heat : heats) {
    const Timing& abut = (heat.*measure).abut;
    table.add({heat.name, Entry::count(heat.first_pairs), abut.mean_ms(), abut.slowest * 1e3});
    double lead = unmeasured;
    for (std::size_t p = 0; p < peer_names.size(); ++p) {
      const Timing peer = timing_of(heat.*measure, peer_names[p]);
      const double ratio = peer.mean() / abut.mean();
      table.rows.back().push_back(Entry::time(peer.mean_ms(), peer.frames, heat.frames));
      if (heat.open_to_all) ratios[p].add(heat.name, ratio);
      lead = std::fmin(lead, ratio);
      if (peer.frames != 0)
        details.add({heat.name, std::string(peer_names[p]), peer.name, Entry::count(peer.frames),
                     peer.mean_ms(), ratio});
    }
    table.rows.back().push_back(Entry::ratio(lead));
    if (heat.open_to_all) ratios.back().add(heat.name, lead);
  }
  if (measure == &Heat::find) table.drop("abut slowest");  // its small frames are timed in batches

  report.heading(title,
                 "Milliseconds a frame on one thread, each peer at its fastest setting. A number in brackets "
                 "is the frames of a peer too slow to be given them all.");
  report.table(stem, table);
  report.save(stem + "-settings", details);
  return ratios;
}

void report_headline(const Ratios& find, const Ratios& step, Report& report) {
  Table table{{"peer", "cases", "find mean", "find least", "step mean", "step least"}};
  for (std::size_t p = 0; p < find.size(); ++p) {
    if (find[p].size() == 0) continue;
    const std::string peer(p < peer_names.size() ? peer_names[p] : "the fastest in each case");
    table.add({peer, Entry::count(find[p].size()), Entry::ratio(find[p].geometric_mean()),
               Entry::ratio(find[p].lowest().value), Entry::ratio(step[p].geometric_mean()),
               Entry::ratio(step[p].lowest().value)});
  }
  if (table.rows.empty()) return;
  report.heading(
      "peers: summary",
      "Each peer's time over abut's on the cases that all ran: the geometric mean, and the least.");
  report.table("headline", table);
}

}  // namespace

void report_peers(const std::vector<Heat>& heats, Report& report) {
  const Ratios find = report_measure("peers-find", "peers: find", &Heat::find, heats, report);
  const Ratios step = report_measure("peers-step", "peers: step", &Heat::step, heats, report);
  report_headline(find, step, report);
}

void report_files(const std::vector<Heat>& heats, Report& report) {
  report_measure("peers-files", "peers: find on real files", &Heat::find, heats, report);
}

}  // namespace abut::bench
