#include "suites/peer_tables.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "contestants/peers.hpp"
#include "report/chart.hpp"

namespace abut::bench {
namespace {

/// Each peer's times over abut's, in the order of `peer_names`.
using Ratios = std::array<Summary, peer_names.size()>;

Timing timing_of(const Standings& standings, std::string_view peer) {
  const auto found = standings.peers.find(peer);
  return found == standings.peers.end() ? Timing() : found->second;
}

Entry time_entry(const Timing& timing, std::size_t full_frames) {
  Entry entry(timing.mean_ms());
  if (timing.frames != 0 && timing.frames < full_frames) entry.shown += fmt::format(" ({})", timing.frames);
  return entry;
}

/// One table and one chart for find or for step, and a CSV that names each peer's winning setting.
Ratios report_measure(const std::string& stem, const std::string& title, Standings Heat::* measure,
                      const std::vector<Heat>& heats, Report& report) {
  Table table{{"case", "pairs", "abut"}},
      details{{"case", "peer", "setting", "frames", "ms", "against abut"}};
  table.columns.insert(table.columns.end(), peer_names.begin(), peer_names.end());
  table.columns.emplace_back("lead over the best");
  RowChart chart{
      .title = title,
      .subtitle = "Each library's time as a multiple of abut's, on one thread; right of 1x, abut is faster",
      .series = {peer_names.begin(), peer_names.end()}};
  Ratios ratios;
  Summary leads;
  for (const Heat& heat : heats) {
    const Timing& abut = (heat.*measure).abut;
    table.add({heat.name, Entry::count(heat.first_pairs), abut.mean_ms()});
    chart.rows.push_back({heat.name, {}});
    double lead = unmeasured;
    for (std::size_t p = 0; p < peer_names.size(); ++p) {
      const Timing peer = timing_of(heat.*measure, peer_names[p]);
      const double ratio = peer.mean() / abut.mean();
      table.rows.back().push_back(time_entry(peer, heat.frames));
      chart.rows.back().values.push_back(ratio);
      ratios[p].add(heat.name, ratio);
      lead = std::fmin(lead, ratio);
      if (peer.frames != 0)
        details.add({heat.name, std::string(peer_names[p]), peer.name, Entry::count(peer.frames),
                     peer.mean_ms(), ratio});
    }
    table.rows.back().push_back(Entry::ratio(lead));
    leads.add(heat.name, lead);
  }

  report.heading(title,
                 "Milliseconds a frame on one thread, each peer at its fastest setting. A number in brackets "
                 "is the frames of a peer too slow to be given them all.");
  report.table(stem, table);
  report.csv(stem + "-settings", details);
  report.chart(stem, dot_chart(chart));
  if (leads.size() != 0)
    report.note(
        fmt::format("measured lead over the best of these in each case: geometric mean {}x, least {}x ({})",
                    rounded(leads.geometric_mean()), rounded(leads.lowest().value), leads.lowest().name));
  return ratios;
}

void report_headline(const Ratios& find, const Ratios& step, std::size_t cases, Report& report) {
  Table table{{"peer", "cases", "find mean", "find least", "step mean", "step least"}};
  RowChart chart{
      .title = "How many times faster abut is",
      .subtitle = fmt::format(
          "Geometric mean over {} cases, on one thread, each library at its fastest setting", cases),
      .series = {"finding all pairs", "stepping a moving world"}};
  for (std::size_t p = 0; p < peer_names.size(); ++p) {
    if (find[p].size() == 0) continue;
    const std::string peer(peer_names[p]);
    table.add({peer, Entry::count(find[p].size()), Entry::ratio(find[p].geometric_mean()),
               Entry::ratio(find[p].lowest().value), Entry::ratio(step[p].geometric_mean()),
               Entry::ratio(step[p].lowest().value)});
    chart.rows.push_back({find[p].size() == cases ? peer : peer + " (2D)",
                          {find[p].geometric_mean(), step[p].geometric_mean()}});
  }
  if (table.rows.empty()) return;
  report.heading("peers: summary",
                 "Each peer's time over abut's: the geometric mean, and the case where it is least.");
  report.table("headline", table);
  report.chart("headline", bar_chart(chart));
}

}  // namespace

void report_peers(const std::vector<Heat>& heats, Report& report) {
  const Ratios find = report_measure("peers-find", "peers: find", &Heat::find, heats, report);
  const Ratios step = report_measure("peers-step", "peers: step", &Heat::step, heats, report);
  report_headline(find, step, heats.size(), report);
}

void report_files(const std::vector<Heat>& heats, Report& report) {
  report_measure("peers-files", "peers: find on real files", &Heat::find, heats, report);
}

}  // namespace abut::bench
