#include "world/step/around_changes.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "support/instantiate.hpp"
#include "tree/probes.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

/// Sends changed objects down the tree in batches, and lists the pairs that may have changed.
template <std::size_t D, class T>
class ProbeBatch {
public:
  ProbeBatch(const TreeView<D, T>& tree, std::atomic<std::ptrdiff_t>& budget, const Objects<D, T>& objects,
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
    const Box<D, T> from = made_finite(before.boxes[slot]), to = made_finite(now.boxes[slot]);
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
      // The search that follows has the pairs of two changed objects.
      std::array<std::uint8_t, max_probe_hits> is_still;
      for (std::size_t i = 0; i < items.size(); ++i)
        is_still[i] = !objects_.changed.contains(static_cast<Slot>(items[i]));
      std::size_t count = candidates_.size();
      Pair* const out = candidates_.reserve(count + items.size());
      for (std::size_t i = 0; i < items.size(); ++i) {
        const Slot own = slots_[probes[i]], other = static_cast<Slot>(items[i]), lower = std::min(own, other);
        out[count] = {lower, own ^ other ^ lower};  // a `max` too would become a branch
        count += is_still[i];
      }
      candidates_.set_size(count);
    };
    const std::ptrdiff_t allowed = budget_;
    std::ptrdiff_t left = allowed;
    walk_probes<D, T>(tree_, {probes_.data(), count_}, use_filters_, left, propose);
    budget_ -= allowed - left;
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
  std::atomic<std::ptrdiff_t>& budget_;  // shared with the other workers
  const bool use_filters_, meeting_is_enough_;
  std::size_t count_ = 0;
  std::array<Slot, batch> slots_;
  std::array<Probe<D, T>, batch> probes_;
};

}  // namespace

template <std::size_t D, class T>
bool step_around_changes(const StepChoice& choice, const PairSet& pairs, Index<D, T>& index,
                         Workspace<D, T>& workspace) {
  const Objects<D, T>& objects = workspace.objects();
  const std::span<const std::uint64_t> occupied = objects.now.occupied.words();
  if (choice.sweeps_pairs)
    workspace.add_ends_of(workspace.subset({.members = objects.changed, .drop = occupied}), pairs);
  const SlotSet& probing = choice.sweeps_pairs
                               ? workspace.subset({.members = objects.changed, .keep = occupied})
                               : objects.changed;
  if (probing.empty()) return true;

  const std::uint64_t tests_before = workspace.tests;
  const std::ptrdiff_t budget = choice.budget;
  std::atomic<std::ptrdiff_t> budget_left = budget;
  const Workers probers = workspace.workers().for_work(probing.size(), thresholds::probes_per_worker);
  const SlotSet& searched =
      index.for_step(objects, probing, workspace.workers(), [&](const TreeView<D, T>& tree) {
        workspace.collect(probers, [&](Part part, Events& found) -> std::uint64_t {
          const std::size_t first = found.size();
          found.reserve(first + part.of(probing.size()).size() + node_width);
          ProbeBatch<D, T> probes(tree, budget_left, objects, found);
          probing.for_each_word(part, [&](std::size_t word, std::uint64_t bits) {
            SlotSet::for_each_in_word(word, bits, [&](Slot slot) { probes.add(slot); });
          });
          probes.flush();
          if (budget_left < 0) return 0;
          const std::span<Pair> candidates = std::span(found).subspan(first);
          found.set_size(first + workspace.keep_changes(candidates));
          return 2 * candidates.size();
        });
      });
  if (budget_left < 0) {  // how far each worker got is a matter of chance, and is kept out of the figures
    workspace.tests = tests_before + static_cast<std::uint64_t>(budget);
    return false;
  }
  workspace.tests += static_cast<std::uint64_t>(budget - budget_left);
  workspace.search_among(searched);
  return true;
}
ABUT_INSTANTIATE_FUNCTION(step_around_changes);

}  // namespace abut::detail
