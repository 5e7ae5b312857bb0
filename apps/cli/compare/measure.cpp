#include "cli/compare/measure.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace abut::cli {
namespace {

/// Even a quadratic method is done with this many shapes at once.
constexpr std::size_t smallest_sample = 500;

/// The best of a few runs, each from nothing, since a short one is easily disturbed.
Frame search_afresh(const Workload& workload, const Contender& contender, std::size_t sample_size,
                    double seconds_to_spend) {
  constexpr int most_runs = 5;
  Frame best = workload.start(contender, sample_size)();
  double spent = best.seconds;
  for (int run = 1; run < most_runs && spent + best.seconds < seconds_to_spend; ++run) {
    const Frame frame = workload.start(contender, sample_size)();
    spent += frame.seconds;
    if (frame.seconds < best.seconds) best = frame;
  }
  return best;
}

/// How many times the work grows when the shapes double: from 2 if linear to 4 if quadratic.
double growth(const Frame& half, const Frame& whole, const Contender& contender) {
  if (contender.double_loop || contender.is(Method::brute_force)) return 4;
  return half.seconds > 0 ? std::clamp(whole.seconds / half.seconds, 2.0, 4.0) : 2;
}

/// Fills in the forecast, if the samples show that the method is too slow.
bool is_too_slow(const Workload& workload, const Contender& contender, double time_limit,
                 Measurement& result) {
  int doublings = 0;
  while (workload.size >> (doublings + 1) >= smallest_sample) ++doublings;

  Frame previous;
  for (; doublings > 0; --doublings) {
    result.sample_size = workload.size >> doublings;
    const Frame frame = search_afresh(workload, contender, result.sample_size, time_limit / 100);
    result.sample_stats = frame.stats;
    if (frame.seconds * std::pow(4.0, doublings) <= time_limit) return false;

    // A short sample foretells little, and a longer one costs little.
    const double forecast = frame.seconds * std::pow(growth(previous, frame, contender), doublings);
    if (forecast > time_limit && frame.seconds > time_limit / 10) {
      result.forecast = forecast;
      return true;
    }
    previous = frame;
  }
  return false;
}

}  // namespace

Measurement measure(const Workload& workload, const Contender& contender, std::size_t frames,
                    double time_limit) {
  Measurement result{contender};
  if (is_too_slow(workload, contender, time_limit, result)) return result;

  if (workload.moves && frames > 1) {
    const Run run = workload.start(contender, workload.size);
    double spent = 0;
    do {
      spent += result.frames.emplace_back(run()).seconds;
    } while (result.frames.size() < frames && spent + result.frames.back().seconds <= time_limit);
  } else {
    result.frames.push_back(search_afresh(workload, contender, workload.size, time_limit / 10));
  }
  result.sample_stats = result.frames.front().stats;
  result.sample_size = workload.size;
  return result;
}

std::optional<std::string> find_disagreement(std::span<const Measurement> measurements) {
  const Measurement& longest =
      *std::ranges::max_element(measurements, {}, [](const Measurement& m) { return m.frames.size(); });
  for (const Measurement& measurement : measurements)
    for (std::size_t frame = 0; frame < measurement.frames.size(); ++frame) {
      const measuring::Answer &expected = longest.frames[frame].pairs,
                              &found = measurement.frames[frame].pairs;
      if (found != expected)
        return fmt::format(
            "{} and {} found different pairs in frame {} ({} and {} of them); this is a bug in abut",
            longest.contender.name(), measurement.contender.name(), frame + 1, expected.count, found.count);
    }
  return std::nullopt;
}

std::string format_size(double size) {
  return size >= 100 && size < 1e9 ? fmt::format("{:.0f}", size) : fmt::format("{:.3g}", size);
}

std::optional<std::string> cell_size_advice(const Workload& workload, const Measurement& measurement,
                                            double time_limit) {
  const Options& given = measurement.contender.options;
  const bool is_grid =
      measurement.contender.is(Method::spatial_hash) || measurement.contender.is(Method::neighbor_grid);
  if (!is_grid || given.cell_size == 0 || measurement.sample_size < 2) return std::nullopt;

  Options automatic = given;
  automatic.cell_size = 0;
  const Measurement better = measure(workload, {automatic}, 1, time_limit);
  const auto share = [](const Measurement& m) {
    return static_cast<double>(m.sample_stats.tests) / all_pairs(m.sample_size);
  };
  const auto copies = [](const Measurement& m) {
    return static_cast<double>(m.sample_stats.entries) / static_cast<double>(m.sample_size);
  };

  // Where the shapes really do crowd, no size helps, and the given one is not to blame.
  constexpr double many_tests = 0.1, many_copies = 16, much_more = 2, far_more = 20;
  const double used = measurement.sample_stats.cell_size, suggested = better.sample_stats.cell_size;
  std::string fault;
  if (share(measurement) >= many_tests && share(measurement) > much_more * share(better))
    fault = fmt::format("it tests {:.0f}% as many pairs as brute force", 100 * share(measurement));
  else if (share(better) > 0 && share(measurement) > far_more * share(better))
    fault = fmt::format("it tests {:.0f} times as many pairs as with its own choice",
                        share(measurement) / share(better));
  else if (copies(measurement) >= many_copies && copies(measurement) > much_more * copies(better))
    fault = fmt::format("it copies each box into {:.0f} cells on average", copies(measurement));
  else if (used > much_more * given.cell_size && suggested > much_more * given.cell_size)
    fault = fmt::format("each box would cover very many cells, so it used {} instead", format_size(used));
  else
    return std::nullopt;
  return fmt::format("--cell-size {} is too {} for {}: {}. Try --cell-size {}, or leave it out.",
                     given.cell_size, given.cell_size > suggested ? "large" : "small", name(given.method),
                     fault, format_size(suggested));
}

}  // namespace abut::cli
