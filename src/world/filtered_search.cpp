#include "world/filtered_search.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <ranges>
#include <tuple>
#include <utility>

#include "geometry/filters.hpp"
#include "geometry/predicates.hpp"
#include "support/instantiate.hpp"
#include "world/snapshot.hpp"

namespace abut::detail {
namespace {

/// One more search costs about as much as dropping this many refused pairs for each object in it.
constexpr double refusals_per_search = 4;
/// Splits are near the middle, so this bounds the stack without ever being reached in practice.
constexpr int most_splits = 96;

bool precedes(const Filter& a, const Filter& b) {
  return std::tie(a.category, a.mask, a.group) < std::tie(b.category, b.mask, b.group);
}

Filter summary_of(std::span<const Slot> slots, const Filter* filters) {
  Filter summary = filters[slots[0]];
  for (const Slot slot : slots) summary = either(summary, filters[slot]);
  return summary;
}

/// Moves the slots for which `holds(filter)` to the front, and returns them.
std::span<Slot> those_where(std::span<Slot> slots, const Filter* filters, auto holds) {
  const auto rest = std::ranges::partition(slots, [&](Slot slot) { return holds(filters[slot]); });
  return {slots.begin(), rest.begin()};
}

/// Marks the sampled objects that meet another but may not pair with it. Returns the number of such pairs.
template <class Sample>
std::size_t mark_refusals(std::vector<Sample>& first, std::vector<Sample>& second) {
  std::size_t refusals = 0;
  for (std::size_t i = 0; i < first.size(); ++i)
    for (std::size_t j = &first == &second ? i + 1 : 0; j < second.size(); ++j) {
      if (!meet(first[i].box, second[j].box) || may_pair(first[i].filter, second[j].filter)) continue;
      first[i].refused = second[j].refused = true;
      ++refusals;
    }
  return refusals;
}

/// Leaves the marked objects, in order of filter. Returns the number of different filters among them.
template <class Sample>
std::size_t keep_refused(std::vector<Sample>& sample) {
  std::erase_if(sample, [](const Sample& object) { return !object.refused; });
  std::ranges::sort(sample, precedes, &Sample::filter);
  std::size_t kinds = 0;
  for (std::size_t i = 0; i < sample.size(); ++i) kinds += i == 0 || sample[i].filter != sample[i - 1].filter;
  return kinds;
}

}  // namespace

template <std::size_t D, class T>
void FilteredSearch<D, T>::reserve(std::size_t count) {
  slots_.reserve(count);
  boxes_.reserve(count);
}

template <std::size_t D, class T>
void FilteredSearch<D, T>::among(std::span<const Slot> slots, const Request& request) {
  request_ = &request;
  stopped_ = false;
  search_somewhere(slots);
}

template <std::size_t D, class T>
void FilteredSearch<D, T>::among_all(Slot slots, std::size_t occupied, const Request& request) {
  request_ = &request;
  stopped_ = false;
  if (request.filters || occupied < slots) return search_somewhere(std::views::iota(Slot{0}, slots));
  if (slots < 2) return;
  const Lookup lookup = request.boxes_for_refine ? Lookup(request.boxes_for_refine) : Lookup();
  run({.first = {request.boxes, slots},
       .second = {},
       .workers = request.workers,
       .lookups = {lookup, lookup}},
      request.refine);
}

template <std::size_t D, class T>
void FilteredSearch<D, T>::search_somewhere(const auto& slots) {
  reserve(slots.size());
  std::size_t count = 0;
  for (const Slot slot : slots) {
    slots_[count] = slot;
    count += is_somewhere(request_->boxes[slot]);
  }
  divide({{slots_.data(), count}, {}}, 0);
}

/// `sets.first` may be empty only for a search within one set.
template <std::size_t D, class T>
void FilteredSearch<D, T>::divide(Sets sets, int depth) {
  if (stopped_ || sets.first.size() + sets.second.size() < 2) return;
  if (!request_->filters) return search(sets);
  if (!drop_loners(sets)) return;
  if (sets.first.size() < sets.second.size()) std::swap(sets.first, sets.second);
  if (depth == most_splits || !worth_splitting(sets)) return search(sets);

  std::size_t cut = split(sets.first, samples_[0]);
  if (cut == 0 && !sets.second.empty()) {
    std::swap(sets.first, sets.second);
    cut = split(sets.first, samples_[1]);
  }
  if (cut == 0) return search(sets);

  const std::span<Slot> low = sets.first.first(cut), high = sets.first.subspan(cut);
  divide({low, sets.second}, depth + 1);
  divide({high, sets.second}, depth + 1);
  if (sets.second.empty()) divide({low, high}, depth + 1);
}

/// Leaves out the objects that can pair with nothing they would be searched against. False if that leaves
/// nothing to search.
template <std::size_t D, class T>
bool FilteredSearch<D, T>::drop_loners(Sets& sets) const {
  const auto able_to_pair = [filters = request_->filters](std::span<Slot> slots, std::span<Slot> others) {
    const Filter summary = summary_of(others, filters);
    return those_where(slots, filters, [&](const Filter& filter) { return may_pair(filter, summary); });
  };
  if (sets.second.empty()) {
    sets.first = able_to_pair(sets.first, sets.first);
    return sets.first.size() >= 2;
  }
  sets.first = able_to_pair(sets.first, sets.second);
  if (sets.first.empty()) return false;
  sets.second = able_to_pair(sets.second, sets.first);
  return !sets.second.empty();
}

/// Estimates the refused pairs by testing about as many pairs as there are objects. If they are too many,
/// `samples_` is left with some of the objects to blame.
template <std::size_t D, class T>
bool FilteredSearch<D, T>::worth_splitting(Sets sets) {
  const bool one_set = sets.second.empty();
  const auto first = static_cast<double>(sets.first.size()), second = static_cast<double>(sets.second.size());
  const double objects = first + second, pairs = first * (one_set ? first / 2 : second);
  if (pairs <= 4 * refusals_per_search * objects) return false;

  const double share = std::sqrt(objects / pairs);
  draw_sample(sets.first, share, samples_[0]);
  draw_sample(sets.second, share, samples_[1]);
  const auto refusals = static_cast<double>(mark_refusals(samples_[0], samples_[one_set ? 0 : 1]));
  // Each split halves the filters, so refusals spread over many of them take many searches to avoid.
  const auto kinds = static_cast<double>(keep_refused(samples_[0]) + keep_refused(samples_[1]));
  return refusals / (share * share) > refusals_per_search * objects * std::log2(kinds + 2);
}

/// One object from each of some equal stretches, at a place that no regular layout will share.
template <std::size_t D, class T>
void FilteredSearch<D, T>::draw_sample(std::span<const Slot> slots, double share,
                                       std::vector<Sample>& sample) const {
  const auto count = static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(slots.size())));
  sample.clear();
  for (std::uint64_t i = 0, random = 0; i < count; ++i) {
    random = random * 6364136223846793005ULL + 1442695040888963407ULL;
    const std::uint64_t begin = i * slots.size() / count, end = (i + 1) * slots.size() / count;
    const Slot slot = slots[begin + ((random >> 32) * (end - begin) >> 32)];
    sample.push_back({request_->boxes[slot], request_->filters[slot], false});
  }
}

/// Parts the slots by filter, beside the median of `refused`. Returns where, or 0 if all are alike.
template <std::size_t D, class T>
std::size_t FilteredSearch<D, T>::split(std::span<Slot> slots, std::vector<Sample>& refused) const {
  const Filter pivot = refused[refused.size() / 2].filter;
  const std::size_t below = those_where(slots, request_->filters, [&](const Filter& filter) {
                              return precedes(filter, pivot);
                            }).size();
  const std::size_t equal = those_where(slots.subspan(below), request_->filters, [&](const Filter& filter) {
                              return filter == pivot;
                            }).size();
  const std::size_t above = slots.size() - below - equal;
  return below >= above ? below : below + equal;
}

template <std::size_t D, class T>
void FilteredSearch<D, T>::search(Sets sets) {
  const auto box_of = [boxes = request_->boxes](Slot slot) { return boxes[slot]; };
  Box<D, T>* const middle = std::ranges::transform(sets.first, boxes_.data(), box_of).out;
  Box<D, T>* const end = std::ranges::transform(sets.second, middle, box_of).out;

  const Slot* const second = (sets.second.empty() ? sets.first : sets.second).data();
  const auto to_slots = [&](std::span<Pair> pairs) {
    const Filter* const filters = request_->filters;
    std::size_t kept = 0;
    for (const Pair pair : pairs) {
      const Slot a = sets.first[pair.a], b = second[pair.b];
      pairs[kept] = {std::min(a, b), std::max(a, b)};
      kept += !filters || may_pair(filters[a], filters[b]);
    }
    return request_->refine ? request_->refine(pairs.first(kept)) : kept;
  };
  run({.first = {boxes_.data(), middle},
       .second = {middle, end},
       .two_sets = !sets.second.empty(),
       .workers = request_->workers},
      to_slots);
}

template <std::size_t D, class T>
void FilteredSearch<D, T>::run(const Search<D, T>& search, PairOutput::Refine refine) {
  output_.start(PairOutput::Mode::stream, refine, request_->sink);
  method_->search(search, output_);
  output_.flush();
  stopped_ = output_.stopped();
}

#define ABUT_INSTANTIATE(D, T) template class FilteredSearch<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail
