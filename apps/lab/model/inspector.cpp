#include "lab/model/inspector.hpp"

#include <algorithm>
#include <utility>

#include <abut/overlaps.hpp>

#include "lab/model/lessons.hpp"
#include "lab/model/regions.hpp"
#include "scenes/random.hpp"

namespace abut::lab {
namespace {

bool overlap(const Shapes& shapes, std::uint32_t a, std::uint32_t b) {
  return std::visit([&](const auto& list) { return abut::overlaps(list[a], list[b]); }, shapes);
}

/// Every pair is a candidate of brute force, so it can be sampled without being listed.
void sample_all_pairs(Frame& frame) {
  const std::size_t count = frame.snapshot->size();
  scenes::Random random(1);
  while (frame.lines_wanted > 0 && frame.lines.size() < most_lines / 2) {
    const auto a = static_cast<std::uint32_t>(random.below(count));
    const auto b = static_cast<std::uint32_t>(random.below(count));
    if (a < b) frame.lines.push_back({a, b});
  }
  if (!frame.hover) return;
  std::vector<std::uint32_t>& others = frame.hover->candidates.emplace();
  for (std::uint32_t other = 0; other < count; ++other)
    if (other != frame.hover->object) others.push_back(other);
}

}  // namespace

Frame Inspector::inspect(const std::shared_ptr<const Snapshot>& snapshot, Settings settings,
                         const Focus& focus, const Cancelled& cancelled) {
  if (snapshot != current_) {
    previous_ = std::exchange(current_, snapshot);
    search_ = nullptr;
  }
  if (!searcher_ || searcher_->settings() != settings) {
    searcher_.emplace(settings);
    last_seconds_ = 0;
    search_ = nullptr;
  }

  Frame frame{.snapshot = snapshot, .settings = settings, .refused = searcher_->refuses(snapshot->size())};
  if (frame.refused) return frame;
  if (!search_) search_ = search(cancelled);
  if (!search_) return frame;
  frame.search = search_;

  if (focus.hovered && *focus.hovered < snapshot->size())
    frame.hover = {*focus.hovered,
                   regions_holding(search_->regions, *snapshot, *focus.hovered, settings.method)};
  if (focus.lines || frame.hover) list_candidates(frame, focus, cancelled);
  if (frame.hover && frame.hover->candidates) {
    for (const std::uint32_t other : *frame.hover->candidates)
      frame.hover->overlaps += overlap(snapshot->shapes, frame.hover->object, other);
  }
  return frame;
}

/// A finder's first search allocates and has no order to repair, and after a frame of drawing a short search
/// mostly waits for the caches. Going over the frame before leaves only the method's own work to be timed.
void Inspector::warm_up(const Cancelled& cancelled) {
  const bool brute_force = searcher_->settings().method == Method::brute_force;
  if (last_seconds_ > 1e-3 || (brute_force && all_pairs(current_->size()) > most_candidates_listed)) return;
  search_frame_before(cancelled);
}

void Inspector::search_frame_before(const Cancelled& cancelled) {
  const Snapshot& before = previous_ && previous_->size() == current_->size() ? *previous_ : *current_;
  searcher_->measure(before.shapes, [&](std::span<const Pair>) { return !cancelled; });
}

std::shared_ptr<const Search> Inspector::search(const Cancelled& cancelled) {
  auto search = std::make_shared<Search>();
  search->overlapping.resize(current_->size());
  warm_up(cancelled);
  const auto measurement = searcher_->measure(current_->shapes, [&](std::span<const Pair> pairs) {
    for (const Pair pair : pairs) {
      search->overlapping[pair.a] = true;
      search->overlapping[pair.b] = true;
      search->overlaps.offer(pair);
    }
    return !cancelled;
  });
  if (!measurement) return nullptr;

  search->measurement = *measurement;
  last_seconds_ = measurement->seconds;
  search->regions = searcher_->regions(current_->shapes);
  const Method method = searcher_->settings().method;
  if (lesson_of(method).structure == Structure::grid) count_loads(search->regions, *current_, method);
  return search;
}

void Inspector::list_candidates(Frame& frame, const Focus& focus, const Cancelled& cancelled) {
  const std::uint64_t tests = search_->measurement.stats.tests;
  if (tests > most_candidates_listed) {
    frame.lines_wanted = focus.lines ? tests : 0;
    if (frame.settings.method == Method::brute_force) sample_all_pairs(frame);
    return;
  }

  // Sweep and prune tests what has changed, so it has to make the same step again.
  if (frame.settings.method == Method::sweep_and_prune) search_frame_before(cancelled);

  std::vector<Point> anchors(current_->size());
  for (std::size_t object = 0; object < anchors.size(); ++object) anchors[object] = current_->anchor(object);
  PairSample lines(most_lines);
  std::vector<std::uint32_t> partners;
  searcher_->candidates(current_->shapes, [&](std::span<const Pair> pairs) {
    for (const Pair pair : pairs) {
      if (focus.lines && meets(spanning(anchors[pair.a], anchors[pair.b]), focus.view)) lines.offer(pair);
      if (pair.a == focus.hovered) partners.push_back(pair.b);
      if (pair.b == focus.hovered) partners.push_back(pair.a);
    }
    return !cancelled;
  });
  frame.lines.assign(lines.kept().begin(), lines.kept().end());
  frame.lines_wanted = lines.offered();
  if (frame.hover) frame.hover->candidates = std::move(partners);
}

}  // namespace abut::lab
