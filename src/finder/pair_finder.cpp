#include <abut/pair_finder.hpp>

#include <utility>

#include "finder/finder.hpp"
#include "geometry/validation.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"

namespace abut {

template <std::size_t D, class T>
PairFinder<D, T>::PairFinder(const Options& options) : options_(options) {
  const detail::KeepDenormals keep;
  detail::require_valid(options);
}

template <std::size_t D, class T>
PairFinder<D, T>::PairFinder(PairFinder&& other) noexcept {
  *this = std::move(other);
}

template <std::size_t D, class T>
PairFinder<D, T>& PairFinder<D, T>::operator=(PairFinder&& other) noexcept {
  if (this == &other) return *this;
  detail::Finder<D, T>::disown_if_in_sink(finder_);
  detail::Finder<D, T>::disown_if_in_sink(other.finder_);
  options_ = other.options_;
  finder_ = std::move(other.finder_);
  projected_ = std::move(other.projected_);
  return *this;
}

template <std::size_t D, class T>
PairFinder<D, T>::~PairFinder() {
  detail::Finder<D, T>::disown_if_in_sink(finder_);
}

template <std::size_t D, class T>
Stats PairFinder<D, T>::stats() const {
  return finder_ ? finder_->stats() : Stats{};
}

template <std::size_t D, class T>
std::vector<Cell<D, T>> PairFinder<D, T>::cells() const {
  const detail::KeepDenormals keep;
  return finder_ ? finder_->cells() : std::vector<Cell<D, T>>();
}

template <std::size_t D, class T>
std::span<const Pair> PairFinder<D, T>::find_in(const Sets& sets) {
  const detail::KeepDenormals keep;
  return finder().find(sets);
}

template <std::size_t D, class T>
std::uint64_t PairFinder<D, T>::count_in(const Sets& sets) {
  const detail::KeepDenormals keep;
  return finder().count(sets);
}

template <std::size_t D, class T>
void PairFinder<D, T>::stream_in(const Sets& sets, Sink sink) {
  const detail::KeepDenormals keep;
  finder().stream(sets, [&](auto pairs) { return keep.call_back(sink, pairs); });
}

template <std::size_t D, class T>
void PairFinder<D, T>::candidates_in(const Sets& sets, Sink sink) {
  const detail::KeepDenormals keep;
  finder().candidates(sets, [&](auto pairs) { return keep.call_back(sink, pairs); });
}

template <std::size_t D, class T>
std::span<const Impact<D, T>> PairFinder<D, T>::impacts_in(const Sets& sets, Deltas first, Deltas second) {
  const detail::KeepDenormals keep;
  return finder().find_impacts(sets, first, second);
}

template <std::size_t D, class T>
std::span<const ImagePair<D>> PairFinder<D, T>::periodic_pairs_in(const Sets& sets,
                                                                  const PeriodicCell<D>& cell) {
  const detail::KeepDenormals keep;
  return finder().find_periodic_pairs(sets, cell);
}

template <std::size_t D, class T>
void PairFinder<D, T>::stream_periodic_in(const Sets& sets, const PeriodicCell<D>& cell, ImageSink sink) {
  const detail::KeepDenormals keep;
  finder().stream_periodic_pairs(sets, cell, [&](auto pairs) { return keep.call_back(sink, pairs); });
}

template <std::size_t D, class T>
detail::Finder<D, T>& PairFinder<D, T>::finder() {
  if (!finder_) finder_ = std::make_unique<detail::Finder<D, T>>(options_);
  return *finder_;
}

ABUT_INSTANTIATE_CLASS(PairFinder);

}  // namespace abut
