#include "lab/model/survey.hpp"

#include <algorithm>
#include <bitset>
#include <memory>
#include <span>
#include <vector>

#include "lab/model/stopwatch.hpp"

namespace abut::lab {
namespace {

using MethodSet = std::bitset<lessons.size()>;

/// One that warms the finder up, then those that count.
constexpr std::size_t frames_timed = 4;
constexpr double slow_search = 0.25, hopeless_search = 3;  // seconds

/// The plots have a point at each of these counts.
std::size_t next_rung(std::size_t count) { return count + std::max<std::size_t>(count / 4, 2); }

/// The best of some consecutive frames, so that a method gains what it can from the frame before. The
/// counts are those of the last.
std::optional<Measurement> measure(Settings settings, std::span<const Shapes> frames,
                                   const Cancelled& cancelled) {
  Searcher searcher(settings);
  if (searcher.refuses(size_of(frames.front()))) return std::nullopt;

  std::optional<Measurement> best;
  for (std::size_t frame = 0; frame < frames_timed && !cancelled; ++frame) {
    const Stopwatch stopwatch;
    const auto in_time = [&](std::span<const Pair>) {
      return !cancelled && stopwatch.seconds() < hopeless_search;
    };
    const std::optional<Measurement> result = searcher.measure(frames[frame % frames.size()], in_time);
    if (!result) break;
    best = {result->stats, frame <= 1 ? result->seconds : std::min(result->seconds, best->seconds)};
    if (frame >= 1 && result->seconds > slow_search) break;
  }
  return best;
}

Comparison compare(Scene& scene, double cell_size, MethodSet skipped, const Cancelled& cancelled) {
  std::vector<Shapes> frames;
  while (frames.size() < (scene.moves() ? frames_timed : 1)) {
    frames.push_back(scene.snapshot().shapes);
    scene.step();
  }
  std::ranges::reverse(frames);  // played backward they end on the frame on show, and so share its counts
  Comparison comparison{scene.size()};
  for (std::size_t i = 0; i < lessons.size(); ++i)
    if (!skipped[i]) comparison.results[i] = measure({lessons[i].method, cell_size}, frames, cancelled);
  return comparison;
}

}  // namespace

void Survey::update(const Scene& scene, double cell_size, std::uint64_t steps) {
  // A long job for a count that the user has left behind would hold up the table.
  if (job_.busy() && job_.seconds() > slow_search &&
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
  if (!count && steps != surveyed_steps_ && job_.seconds() > rest_until_) count = scene.size();
  if (count == scene.size()) surveyed_steps_ = steps;
  if (count) start(scene, *count, cell_size);
}

void Survey::forget() {
  job_.cancel();
  curves_.clear();
}

std::optional<std::size_t> Survey::next_missing(std::size_t count) const {
  if (!curves_.contains(count) || !latest_ || latest_->count != count) return count;
  for (std::size_t rung = 2; rung < count; rung = next_rung(rung))
    if (!curves_.contains(rung)) return rung;
  return std::nullopt;
}

void Survey::start(const Scene& scene, std::size_t count, double cell_size) {
  MethodSet skipped;  // those that were too slow for fewer objects
  for (const auto& [fewer, comparison] : curves_) {
    for (std::size_t i = 0; i < lessons.size() && fewer < count; ++i) skipped[i] = !comparison.results[i];
  }
  job_count_ = count;
  job_is_whole_ = count == scene.size();
  job_.start([copy = scene.clone(), count, cell_size, skipped](const Cancelled& cancelled) {
    if (count != copy->size()) copy->resize(count);
    return compare(*copy, cell_size, skipped, cancelled);
  });
}

}  // namespace abut::lab
