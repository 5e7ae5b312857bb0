#include "cli/period.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <variant>

#include <fmt/format.h>

#include <abut/error.hpp>
#include <abut/pair_finder.hpp>

#include "cli/groups.hpp"
#include "cli/search.hpp"

namespace abut::cli {
namespace {

template <std::size_t D>
PeriodicCell<D> cell_of(const std::vector<double>& period) {
  PeriodicCell<D> cell{};
  const CellVectors vectors = vectors_of_period(period, D);
  for (std::size_t k = 0; k < D; ++k) {
    std::copy_n(vectors[k].begin(), D, cell.vectors[k].begin());
    cell.periodic[k] = cell.vectors[k] != std::array<double, D>{};
  }
  return cell;
}

using Rows = std::vector<std::uint32_t>;

/// Each group's rows in each file.
std::vector<std::array<Rows, 2>> rows_by_label(const Labels& labels) {
  std::vector<std::array<Rows, 2>> groups;
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::uint32_t row = 0; row < labels[side].size(); ++row) {
      const std::size_t label = labels[side][row];
      if (label >= groups.size()) groups.resize(label + 1);
      groups[label][side].push_back(row);
    }
  }
  return groups;
}

template <class Shape>
std::vector<Shape> picked(const std::vector<Shape>& shapes, const Rows& rows) {
  std::vector<Shape> some(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) some[i] = shapes[rows[i]];
  return some;
}

/// With no labels, all the shapes are one group.
template <class A, class B, std::size_t D>
std::vector<ImagePair<3>> search_groups(const std::vector<A>& first, const std::vector<B>* second,
                                        const Labels& labels, const PeriodicCell<D>& cell,
                                        const Options& options) {
  PairFinder<D, double> finder(options);
  const auto search_all = [&] {
    return second ? finder.find_periodic_pairs(first, *second, cell)
                  : finder.find_periodic_pairs(first, cell);
  };
  std::vector<ImagePair<3>> pairs;
  const auto add = [&](std::uint32_t a, std::uint32_t b, const std::array<std::int32_t, D>& shift) {
    pairs.push_back({a, b, {shift[0], shift[1], D == 3 ? shift.back() : 0}});
  };
  if (labels[0].empty()) {
    for (const ImagePair<D>& pair : search_all()) add(pair.a, pair.b, pair.shift);
    return pairs;
  }
  try {
    for (const std::array<Rows, 2>& rows : rows_by_label(labels)) {
      const std::vector<A> some = picked(first, rows[0]);
      const auto found = second ? finder.find_periodic_pairs(some, picked(*second, rows[1]), cell)
                                : finder.find_periodic_pairs(some, cell);
      for (const ImagePair<D>& pair : found)
        add(rows[0][pair.a], rows[second != nullptr][pair.b], pair.shift);
    }
  } catch (const Error& error) {
    if (error.index() != Error::no_index) search_all();  // which names the shape by its number in the file
    throw;
  }
  if (options.sorted) std::sort(pairs.begin(), pairs.end());
  return pairs;
}

}  // namespace

std::size_t dimensions_of_period(const std::vector<double>& period, const io::Dataset& first) {
  if (period.size() == 1) return first.dimensions();
  return period.size() % 3 == 0 ? 3 : 2;
}

CellVectors vectors_of_period(const std::vector<double>& period, std::size_t dimensions) {
  CellVectors vectors{};
  if (period.size() == dimensions * dimensions)
    for (std::size_t i = 0; i < period.size(); ++i) vectors[i / dimensions][i % dimensions] = period[i];
  else
    for (std::size_t k = 0; k < dimensions; ++k) vectors[k][k] = period[period.size() == 1 ? 0 : k];
  return vectors;
}

std::vector<ImagePair<3>> find_in_period(const io::Dataset& first, const io::Dataset* second,
                                         const std::vector<double>& period, const Options& options) {
  if (first.size() == 0 || (second && second->size() == 0)) return {};
  if (dimensions_of_period(period, first) != first.dimensions())
    throw std::runtime_error(fmt::format("--period is {}D but the shapes are {}D; a 0 leaves an axis open",
                                         dimensions_of_period(period, first), first.dimensions()));

  const Labels labels = number_labels(first.groups, second ? second->groups : io::TextColumn());
  std::vector<ImagePair<3>> pairs;
  const auto search = [&]<class A, class B>(const std::vector<A>& a, const std::vector<B>& b) {
    if constexpr (dimensions_in<A> == dimensions_in<B>)
      pairs = search_groups(a, second ? &b : nullptr, labels, cell_of<dimensions_in<A>>(period), options);
  };
  try {
    std::visit(search, first.shapes, (second ? *second : first).shapes);
  } catch (const Error& error) {
    throw std::runtime_error(fmt::format("with this --period, {}", error.what()));
  }
  return pairs;
}

}  // namespace abut::cli
