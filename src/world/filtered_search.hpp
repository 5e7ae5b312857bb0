#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include <abut/filter.hpp>
#include <abut/shapes.hpp>

#include "search/broad_phase.hpp"
#include "search/pair_output.hpp"
#include "support/list.hpp"
#include "world/slot_set.hpp"

namespace abut::detail {

/// Finds the pairs of slots whose boxes meet and whose filters agree, with the finder's broad phase.
///
/// Usually that is one search, and the few pairs that the filters refuse are dropped. Where a sample shows
/// that they would be many, the objects are first split by filter, again and again, until the parts that
/// lie on each other but cannot pair need not be searched at all.
template <std::size_t D, class T>
class FilteredSearch {
public:
  struct Request {
    const Box<D, T>* boxes;  ///< By slot. Slots that are `nowhere` are left out.
    const Filter* filters;   ///< By slot; null if none is picky.
    Workers workers;
    PairOutput::Refine refine;                    ///< Optional. It is given pairs of slots, with `a < b`.
    PairOutput::Sink sink;                        ///< If it returns false, the search ends.
    const Box<D, T>* boxes_for_refine = nullptr;  ///< By slot: what `refine` will read, to be fetched early.
  };

  /// Makes room for searches of that many slots.
  void reserve(std::size_t count);

  void among(std::span<const Slot> slots, const Request& request);
  /// Among the slots below `slots`, of which `occupied` are somewhere.
  void among_all(Slot slots, std::size_t occupied, const Request& request);

private:
  /// The objects of one search: one set against itself if `second` is empty.
  struct Sets {
    std::span<Slot> first, second;
  };
  struct Sample {
    Box<D, T> box;
    Filter filter;
    bool refused;  ///< It meets another of the sample, but may not pair with it.
  };

  void search_somewhere(const auto& slots);
  void divide(Sets sets, int depth);
  [[nodiscard]] bool drop_loners(Sets& sets) const;
  bool worth_splitting(Sets sets);
  void draw_sample(std::span<const Slot> slots, double share, std::vector<Sample>& sample) const;
  std::size_t split(std::span<Slot> slots, std::vector<Sample>& refused) const;
  void search(Sets sets);
  void run(const Search<D, T>& search, PairOutput::Refine refine);

  const Request* request_ = nullptr;
  bool stopped_ = false;
  BroadPhasePtr<D, T> method_ = make_broad_phase<D, T>(Method::automatic);
  PairOutput output_;
  List<Slot> slots_;
  List<Box<D, T>> boxes_;
  std::array<std::vector<Sample>, 2> samples_;
};

}  // namespace abut::detail
