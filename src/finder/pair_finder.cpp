#include <abut/pair_finder.hpp>

#include "finder/finder.hpp"
#include "geometry/validation.hpp"
#include "support/instantiate.hpp"

namespace abut {

template <std::size_t D, class T>
PairFinder<D, T>::PairFinder(const Options& options) : options_(options) {
  detail::require_valid(options);
}

template <std::size_t D, class T>
PairFinder<D, T>::PairFinder(PairFinder&& other) noexcept = default;

template <std::size_t D, class T>
PairFinder<D, T>& PairFinder<D, T>::operator=(PairFinder&& other) noexcept = default;

template <std::size_t D, class T>
PairFinder<D, T>::~PairFinder() = default;

template <std::size_t D, class T>
Stats PairFinder<D, T>::stats() const {
  return finder_ ? finder_->stats() : Stats{};
}

template <std::size_t D, class T>
std::vector<Cell<D, T>> PairFinder<D, T>::cells() const {
  return finder_ ? finder_->cells() : std::vector<Cell<D, T>>();
}

template <std::size_t D, class T>
std::span<const Pair> PairFinder<D, T>::find_in(const Sets& sets) {
  return finder().find(sets);
}

template <std::size_t D, class T>
std::uint64_t PairFinder<D, T>::count_in(const Sets& sets) {
  return finder().count(sets);
}

template <std::size_t D, class T>
void PairFinder<D, T>::stream_in(const Sets& sets, Sink sink) {
  finder().stream(sets, sink);
}

template <std::size_t D, class T>
void PairFinder<D, T>::candidates_in(const Sets& sets, Sink sink) {
  finder().candidates(sets, sink);
}

template <std::size_t D, class T>
detail::Finder<D, T>& PairFinder<D, T>::finder() {
  if (!finder_) finder_ = std::make_unique<detail::Finder<D, T>>(options_);
  return *finder_;
}

#define ABUT_INSTANTIATE(D, T) template class PairFinder<D, T>;
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut
