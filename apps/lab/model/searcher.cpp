#include "lab/model/searcher.hpp"

#include <algorithm>

#include "lab/model/stopwatch.hpp"

namespace abut::lab {
namespace {

Options options_for(Settings settings) {
  return {.method = settings.method, .cell_size = settings.cell_size};
}

}  // namespace

auto Searcher::with_finder(auto& finders, const Shapes& shapes, auto visit) {
  return std::visit(
      [&]<template <std::size_t, class> class Shape, std::size_t D>(
          const std::vector<Shape<D, double>>& list) { return visit(std::get<Finder<D>>(finders), list); },
      shapes);
}

Searcher::Searcher(Settings settings)
    : settings_(settings), finders_(Finder<2>(options_for(settings)), Finder<3>(options_for(settings))) {}

bool Searcher::refuses(std::size_t count) const {
  return settings_.method == Method::brute_force && count > brute_force_limit;
}

std::optional<Measurement> Searcher::measure(const Shapes& shapes, const Sink& sink) {
  bool finished = true;
  double in_sink = 0;
  const auto timed_sink = [&](std::span<const Pair> pairs) {
    const Stopwatch stopwatch;
    finished = sink(pairs);
    in_sink += stopwatch.seconds();
    return finished;
  };
  const Measurement measurement = with_finder(finders_, shapes, [&](auto& finder, const auto& list) {
    const Stopwatch stopwatch;
    finder.stream(list, timed_sink);
    const double seconds = stopwatch.seconds();
    return Measurement{finder.stats(), seconds - in_sink};
  });
  return finished ? std::optional(measurement) : std::nullopt;
}

void Searcher::candidates(const Shapes& shapes, const Sink& sink) {
  with_finder(finders_, shapes, [&](auto& finder, const auto& list) { finder.candidates(list, sink); });
}

std::vector<Region> Searcher::regions(const Shapes& shapes) const {
  std::vector<Region> regions;
  with_finder(finders_, shapes, [&](const auto& finder, const auto& /*list*/) {
    for (const auto& cell : finder.cells()) regions.push_back({solid(cell.box), cell.depth});
  });
  std::ranges::stable_sort(regions, {}, &Region::depth);
  return regions;
}

}  // namespace abut::lab
