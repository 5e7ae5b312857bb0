// abut's PairFinder as a contestant.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <abut/pair_finder.hpp>

#include "harness/contestant.hpp"

namespace abut::bench {

template <std::size_t D, class T, class Shape>
class FinderContestant final : public Contestant<Shape> {
public:
  explicit FinderContestant(const Options& options) : finder_(options) {}

  void play(std::span<const Shape> shapes) override { pairs_ = finder_.find(shapes); }
  [[nodiscard]] Answer answer() const override { return Answer::of(pairs_); }

private:
  PairFinder<D, T> finder_;
  std::span<const Pair> pairs_;
};

template <std::size_t D, class T = float, class Shape = Box<D, T>>
std::unique_ptr<Contestant<Shape>> make_finder(const Options& options = {}) {
  return std::make_unique<FinderContestant<D, T, Shape>>(options);
}

}  // namespace abut::bench
