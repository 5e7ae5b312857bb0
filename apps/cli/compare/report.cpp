#include "cli/compare/report.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <fmt/format.h>

#include "cli/progress.hpp"

namespace abut::cli {
namespace {

using Cells = std::vector<std::string>;

/// A method's figures for one steady frame.
struct Summary {
  std::uint64_t tests, swaps, entries;
  double share, milliseconds;
};

Summary summarize(const Measurement& measurement, std::size_t shapes) {
  const auto mean = [frames = measurement.steady_frames()](auto figure) {
    double sum = 0;
    for (const Frame& frame : frames) sum += static_cast<double>(figure(frame));
    return sum / static_cast<double>(frames.size());
  };
  const auto mean_count = [&](std::uint64_t Stats::* count) {
    return static_cast<std::uint64_t>(
        std::round(mean([&](const Frame& frame) { return frame.stats.*count; })));
  };
  const std::uint64_t tests = mean_count(&Stats::tests);
  return {tests, mean_count(&Stats::swaps), mean_count(&Stats::entries),
          shapes < 2 ? 0 : static_cast<double>(tests) / all_pairs(shapes),
          1000 * mean([](const Frame& frame) { return frame.seconds; })};
}

bool is_double_loop(const Measurement& measurement) { return measurement.contender.double_loop; }

/// What speed-ups are measured against: the double loop's time, or the forecast of it.
struct Baseline {
  double milliseconds;
  bool is_forecast;

  Baseline(std::span<const Measurement> measurements, std::size_t shapes) {
    const Measurement& base = *std::ranges::find_if(measurements, is_double_loop);
    is_forecast = base.skipped();
    milliseconds = is_forecast ? 1000 * base.forecast : summarize(base, shapes).milliseconds;
  }

  [[nodiscard]] double speed_up(const Summary& summary) const {
    return summary.milliseconds > 0 ? milliseconds / summary.milliseconds : 1;
  }
};

/// Three significant digits, and never an exponent.
std::string rounded(double value) {
  if (value >= 100 || value <= 0)
    return with_commas(static_cast<std::uint64_t>(std::round(std::max(value, 0.0))));
  return fmt::format("{:.{}f}", value, 2 - static_cast<int>(std::floor(std::log10(value))));
}

std::string remark(const Measurement& measurement, const Summary& summary, std::size_t shapes) {
  if (measurement.contender.uses_simd()) return "SIMD";
  if (measurement.contender.is(Method::sweep_and_prune)) {
    // It keeps nothing between frames where the pairs are very many. Then it has as many tests, but no swaps.
    constexpr std::uint64_t pairs_kept_per_shape = 32;
    const bool kept_nothing = summary.swaps == 0 && summary.tests > pairs_kept_per_shape * shapes;
    if (measurement.frames.size() == 1 || kept_nothing) return "sorted from scratch";
    return with_commas(summary.swaps) + " swaps";
  }
  const double cell_size = measurement.frames.back().stats.cell_size;
  if (cell_size == 0) return "";
  const double copies = static_cast<double>(summary.entries) / static_cast<double>(shapes);
  return fmt::format("cell size {}{}", format_size(cell_size),
                     copies > 1 ? fmt::format(", {:.1f} cells a box", copies) : "");
}

/// Text is on the left in the first and last columns, and numbers on the right in the others.
std::string align(const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());

  std::string text;
  for (const Cells& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i)
      if (!row[i].empty()) text += fmt::format("  {:>{}}", row[i], i + 1 == widths.size() ? 1 : widths[i]);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string format_table(const Workload& workload, std::span<const Measurement> measurements) {
  const Baseline baseline(measurements, workload.size);
  std::vector<Cells> rows = {{"method", "candidates", "share", "pairs", "time (ms)", "speed-up", ""}};
  std::size_t frames = 0;
  for (const Measurement& measurement : measurements) {
    const std::string method(measurement.contender.name());
    frames = std::max(frames, measurement.frames.size());
    if (measurement.skipped()) {
      rows.push_back(
          {method, "-", "-", "-", fmt::format("~{}", rounded(1000 * measurement.forecast)), "-", "skipped"});
      continue;
    }
    const Summary summary = summarize(measurement, workload.size);
    rows.push_back(
        {method, with_commas(summary.tests), rounded(100 * summary.share) + '%',
         with_commas(measurement.frames.front().pairs.count), rounded(summary.milliseconds),
         fmt::format("{}{}x", baseline.is_forecast ? "~" : "", rounded(baseline.speed_up(summary))),
         remark(measurement, summary, workload.size)});
  }

  std::string text = workload.description + (frames > 1 ? fmt::format(", moving for {} frames", frames) : "");
  text += "\n\n" + align(rows) + '\n';
  text += fmt::format("Candidates are the pairs that a method tests; the share is of all {} pairs.\n",
                      with_commas(workload.size * (workload.size - 1) / 2));
  text += "The speed-up is over double-loop, which tests one pair at a time. SIMD tests many at once.\n";
  text += measurements.front().contender.is_timed_by_processor()
              ? "Time leaves out any wait for the processor.\n"
              : "Time is by the wall clock, and double-loop has one thread.\n";
  if (frames > 1)
    text += "Pairs are those of the first frame; candidates and time are means over the later ones.\n";
  return text;
}

std::string format_csv(const Workload& workload, std::span<const Measurement> measurements) {
  const Baseline baseline(measurements, workload.size);
  std::string text =
      "method,status,frames,tests,share,pairs,time_ms,first_time_ms,speedup,swaps,entries,cell_size,simd\n";
  for (const Measurement& measurement : measurements) {
    if (measurement.skipped()) {
      text += fmt::format("{},skipped,0,,,,,,,,,,{:d}\n", measurement.contender.name(),
                          measurement.contender.uses_simd());
      continue;
    }
    const Summary summary = summarize(measurement, workload.size);
    const Frame& first = measurement.frames.front();
    text += fmt::format("{},ok,{},{},{:.6g},{},{:.6g},{:.6g},{:.6g},{},{},{:.6g},{:d}\n",
                        measurement.contender.name(), measurement.frames.size(), summary.tests, summary.share,
                        first.pairs.count, summary.milliseconds, 1000 * first.seconds,
                        baseline.speed_up(summary), summary.swaps, summary.entries,
                        measurement.frames.back().stats.cell_size, measurement.contender.uses_simd());
  }
  return text;
}

std::vector<std::string> explain_gaps(std::span<const Measurement> measurements, std::size_t frames,
                                      double time_limit) {
  std::vector<std::string> sentences;
  for (const Measurement& measurement : measurements) {
    if (measurement.skipped())
      sentences.push_back(fmt::format(
          "{} was skipped: a sample shows that it would take about {} s, and --time-limit is {}.{}",
          measurement.contender.name(), rounded(measurement.forecast), time_limit,
          is_double_loop(measurement) ? " Speed-ups rest on that estimate." : ""));
    else if (measurement.frames.size() < frames)
      sentences.push_back(fmt::format("{} ran {} of the {} frames, to keep within --time-limit {}.",
                                      measurement.contender.name(), measurement.frames.size(), frames,
                                      time_limit));
  }
  return sentences;
}

}  // namespace abut::cli
