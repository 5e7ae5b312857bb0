#include "lab/model/survey.hpp"

#include <algorithm>
#include <bitset>
#include <memory>
#include <span>
#include <utility>

#include "measuring/clocks.hpp"

namespace abut::lab {
namespace {

using MethodSet = std::bitset<lessons.size()>;

/// The first search also allocates, and fills the caches.
constexpr int searches_timed = 4;
/// In seconds. A search this long is not repeated.
constexpr double slow_search = 0.05;
/// In seconds. A job this old is dropped once the user has moved on.
constexpr double long_job = 0.25;

/// The plots have a point at each of these counts.
std::size_t next_rung(std::size_t count) { return count + std::max<std::size_t>(count / 4, 2); }

std::optional<Measurement> best_of_several(Settings settings, const Moment& moment,
                                           const Cancelled& cancelled) {
  const std::unique_ptr<Searcher> searcher = make_searcher(settings);
  std::optional<Measurement> best;
  for (int search = 0; search < searches_timed && !cancelled; ++search) {
    const measuring::Stopwatch stopwatch;
    const auto in_time = [&](std::span<const Pair>) {
      return !cancelled && stopwatch.seconds() < hopeless_search;
    };
    std::optional<Measurement> result = searcher->measure(moment, in_time);
    if (!result) break;
    result->faults.examples = {};  // the table only needs their number
    if (!best || result->seconds < best->seconds) best = std::move(result);
    if (best->seconds > slow_search) break;
  }
  return best;
}

Comparison compare(const Moment& moment, Settings settings, MethodSet skipped, const Cancelled& cancelled) {
  Comparison comparison{moment.now->size()};
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    settings.method = lessons[i].algorithm;
    if (!skipped[i]) comparison.results[i] = best_of_several(settings, moment, cancelled);
  }
  return comparison;
}

}  // namespace

void Survey::update(const Scene& scene, const Moment& moment, Settings settings, double speed) {
  // A long job for a count that the user has left behind would hold up the table.
  if (job_.busy() && job_.seconds() > long_job &&
      (job_is_whole_ ? job_count_ != scene.size() : job_count_ > scene.size()))
    job_.cancel();

  if (const std::optional<Comparison> comparison = job_.take()) {
    curves_[comparison->count] = *comparison;
    if (job_is_whole_) latest_ = comparison;
    // Keeping the table live takes at most a fifth of a core.
    rest_until_ = std::max(5 * job_.seconds(), 0.5);
  }
  if (job_.busy()) return;

  std::optional<std::size_t> count = next_missing(scene.size());
  if (!count && moment != surveyed_ && job_.seconds() > rest_until_) count = scene.size();
  if (count == scene.size()) surveyed_ = moment;
  if (count) start(scene, *count, settings, speed);
}

void Survey::forget() {
  job_.cancel();
  curves_.clear();
}

std::optional<std::size_t> Survey::next_missing(std::size_t count) const {
  if (!is_current(count)) return count;
  for (std::size_t rung = 2; rung < count; rung = next_rung(rung))
    if (!curves_.contains(rung)) return rung;
  return std::nullopt;
}

void Survey::start(const Scene& scene, std::size_t count, Settings settings, double speed) {
  MethodSet skipped;  // those that were too slow for fewer objects
  for (const auto& [fewer, comparison] : curves_) {
    for (std::size_t i = 0; i < lessons.size() && fewer < count; ++i) skipped[i] = !comparison.results[i];
  }
  job_count_ = count;
  job_is_whole_ = count == scene.size();
  job_.start([copy = job_is_whole_ ? nullptr : scene.clone(), whole = surveyed_, count, settings, speed,
              skipped](const Cancelled& cancelled) {
    if (!copy) return compare(whole, settings, skipped, cancelled);
    copy->resize(count);
    return compare(moment_of(*copy, whole.now->projection, speed), settings, skipped, cancelled);
  });
}

}  // namespace abut::lab
