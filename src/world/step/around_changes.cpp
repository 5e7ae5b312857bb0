#include "world/step/around_changes.hpp"

#include <algorithm>
#include <array>

#include "support/instantiate.hpp"
#include "tree/probes.hpp"

namespace abut::detail {
namespace {

/// Sends changed objects down the tree in batches, and lists the pairs that may have changed.
template <std::size_t D, class T>
class ProbeBatch {
public:
  ProbeBatch(const TreeView<D, T>& tree, std::ptrdiff_t& budget, const Objects<D, T>& objects,
             List<Pair>& candidates)
      : tree_(tree),
        objects_(objects),
        candidates_(candidates),
        budget_(budget),
        use_filters_(objects.now.selective_filters() || objects.before.selective_filters()),
        meeting_is_enough_(objects.rule.touching &&
                           objects.now.counts.spheres + objects.before.counts.spheres == 0) {}

  void add(Slot slot) {
    const Snapshot<D, T>&before = objects_.before, &now = objects_.now;
    const Box<D, T>&from = before.boxes[slot], &to = now.boxes[slot];
    if (meet(from, to)) {
      // If only its box changed, what it met at both moments has neither begun nor ended.
      Probe<D, T>& probe = next_probe(slot, from, from, to, before);
      enclose(probe.reach, to);
      probe.skip_if_both = meeting_is_enough_ && !objects_.refiltered.contains(slot);
      if (use_filters_) probe.filter = either(probe.filter, now.filter(slot));
      return;
    }
    // The box around both ends of a jump could take in the whole world.
    if (before.occupied.contains(slot)) next_probe(slot, from, from, no_box<D, T>, before);
    if (now.occupied.contains(slot)) next_probe(slot, to, no_box<D, T>, to, now);
  }

  /// Sends the probes that are waiting.
  void flush() {
    const auto propose = [&](std::span<const std::int32_t> probes, std::span<const std::int32_t> items) {
      std::size_t count = candidates_.size();
      Pair* const out = candidates_.reserve(count + items.size());
      for (std::size_t i = 0; i < items.size(); ++i) {
        const Slot own = slots_[probes[i]], other = static_cast<Slot>(items[i]);
        out[count] = {std::min(own, other), std::max(own, other)};
        count += !objects_.changed.contains(other);  // the search that follows has those
      }
      candidates_.set_size(count);
    };
    walk_probes<D, T>(tree_, {probes_.data(), count_}, use_filters_, budget_, propose);
    count_ = 0;
  }

private:
  static constexpr std::size_t batch = max_probes / 2;

  Probe<D, T>& next_probe(Slot slot, const Box<D, T>& reach, const Box<D, T>& before, const Box<D, T>& now,
                          const Snapshot<D, T>& with_filter) {
    if (count_ == batch) flush();
    slots_[count_] = slot;
    Probe<D, T>& probe = probes_[count_++];
    probe.reach = reach;
    probe.before = before;
    probe.now = now;
    if (use_filters_) probe.filter = with_filter.filter(slot);
    probe.skip_if_both = false;
    return probe;
  }

  const TreeView<D, T>& tree_;
  const Objects<D, T>& objects_;
  List<Pair>& candidates_;
  std::ptrdiff_t& budget_;
  const bool use_filters_, meeting_is_enough_;
  std::size_t count_ = 0;
  std::array<Slot, batch> slots_;
  std::array<Probe<D, T>, batch> probes_;
};

}  // namespace

template <std::size_t D, class T>
bool step_around_changes(Index<D, T>& index, std::ptrdiff_t budget, Workspace<D, T>& workspace,
                         List<Pair>& candidates) {
  const Objects<D, T>& objects = workspace.objects();
  candidates.clear();
  candidates.reserve(objects.changed.size() + node_width);
  std::ptrdiff_t budget_left = budget;
  const SlotSet& searched = index.for_step(objects, workspace.workers(), [&](const TreeView<D, T>& tree) {
    ProbeBatch<D, T> probes(tree, budget_left, objects, candidates);
    objects.changed.for_each([&](Slot slot) { probes.add(slot); });
    probes.flush();
  });
  workspace.tests += static_cast<std::uint64_t>(budget - budget_left);
  if (budget_left < 0) return false;
  workspace.add_changes(candidates);
  workspace.search_among(searched);
  return true;
}
ABUT_INSTANTIATE_FUNCTION(step_around_changes);

}  // namespace abut::detail
