#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include <abut/error.hpp>
#include <abut/options.hpp>
#include <abut/pair_finder.hpp>

#include "chunks.hpp"
#include "records.hpp"
#include "shapes.hpp"
#include "threads.hpp"

namespace abut::python {

/// One search: a set against itself or against a second, which has the same dimensions and dtype.
class Search {
public:
  Search(Shapes first, std::optional<Shapes> second, const Options& options)
      : first_(std::move(first)), second_(std::move(second)), options_(options) {}

  [[nodiscard]] Records<IndexPair> find() const {
    Records<IndexPair> found;
    stream([&](std::span<const Pair> pairs) {
      append(found, pairs);
      return true;
    });
    return found;
  }

  [[nodiscard]] std::uint64_t count() const {
    std::uint64_t found = 0;
    run([&](auto& finder, auto... sets) { found = finder.count(sets...); });
    return found;
  }

  void stream(const Sink& sink) const {
    run([&](auto& finder, auto... sets) { finder.stream(sets..., sink); });
  }

private:
  /// Calls `action(finder, first)` or `action(finder, first, second)`.
  template <class Action>
  void run(Action action) const {
    if (first_.dimensions() == 2)
      return first_.is_double() ? run_in<2, double>(action) : run_in<2, float>(action);
    return first_.is_double() ? run_in<3, double>(action) : run_in<3, float>(action);
  }

  template <std::size_t D, class T, class Action>
  void run_in(Action action) const {
    Threads threads(options_.threads);
    Options options = options_;
    options.executor = &threads;
    PairFinder<D, T> finder(options);
    try {
      first_.visit<D, T>([&](auto first) {
        if (!second_) return action(finder, first);
        second_->visit<D, T>([&](auto second) { action(finder, first, second); });
      });
    } catch (const Error&) {
      first_.require_valid<D, T>();
      if (second_) second_->require_valid<D, T>();
      throw;
    }
  }

  Shapes first_;
  std::optional<Shapes> second_;
  Options options_;
};

}  // namespace abut::python
