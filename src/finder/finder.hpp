#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <abut/detail/shape_span.hpp>
#include <abut/options.hpp>
#include <abut/stats.hpp>

#include "finder/group_search.hpp"
#include "finder/impact_search.hpp"
#include "finder/periodic_search.hpp"
#include "geometry/predicates.hpp"
#include "search/broad_phase.hpp"
#include "search/pair_output.hpp"
#include "search/sort_pairs.hpp"
#include "support/buffer.hpp"
#include "support/thread_pool.hpp"

namespace abut::detail {

/// The work behind PairFinder: all that is done once for every method. Shapes are checked and turned into
/// search boxes, the method finds the boxes that meet, and the exact rule has the last word.
template <std::size_t D, class T>
class Finder {
public:
  using Sets = ShapeSets<D, T>;

  explicit Finder(const Options& options);

  /// To be called before `finder` is destroyed, replaced or moved from. If its sink is running, the search
  /// takes it over and leaves the pointer null. That search throws when the sink returns, and deletes it.
  static void disown_if_in_sink(std::unique_ptr<Finder>& finder) noexcept;

  std::span<const Pair> find(const Sets& sets);
  std::uint64_t count(const Sets& sets);
  void stream(const Sets& sets, PairOutput::Sink sink);
  void candidates(const Sets& sets, PairOutput::Sink sink);
  std::span<const Impact<D, T>> find_impacts(const Sets& sets, std::span<const std::array<T, D>> first_deltas,
                                             std::span<const std::array<T, D>> second_deltas);
  std::span<const ImagePair<D>> find_periodic_pairs(const Sets& sets, const PeriodicCell<D>& cell);
  void stream_periodic_pairs(const Sets& sets, const PeriodicCell<D>& cell, ImageSink<D> sink);

  [[nodiscard]] Stats stats() const { return stats_; }
  [[nodiscard]] std::vector<Cell<D, T>> cells() const;

private:
  void search_exactly(const Sets& sets, PairOutput::Mode mode, PairOutput::Sink sink = {});
  void run_method(const Sets& sets, bool candidates);
  template <class Action>
  auto run_stage(Action action);
  [[nodiscard]] std::size_t refine(const Sets& sets, std::span<Pair> pairs) const;
  template <class Sink, class Pairs>
  bool call_sink(Sink sink, Pairs pairs, std::unique_ptr<Finder>& disowned);
  void require_idle() const;

  Options options_;
  OverlapRule rule_;
  ThreadPool pool_;
  BroadPhasePtr<D, T> method_;
  std::array<Buffer<Box<D, T>>, 2> boxes_;  // for each set whose shapes are not their own search boxes
  PairOutput output_;
  Buffer<Pair> candidates_;  // a batch of them, to count how many overlap
  PairSorter sorter_;
  GroupSearch<D, T> groups_;
  ImpactSearch<D, T> impacts_;
  PeriodicSearch<D, T> periodic_;
  Stats stats_;
  bool method_finished_ = false;
  std::unique_ptr<Finder>* disowned_ =
      nullptr;  // set while a sink runs: a local of the search that called it
};

}  // namespace abut::detail
