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
  for (std::size_t k = 0; k < D; ++k) {
    if (period.size() == D * D) {
      std::copy_n(&period[k * D], D, cell.vectors[k].begin());
    } else {
      cell.vectors[k][k] = period[period.size() == 1 ? 0 : k];
    }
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

}  // namespace

std::size_t dimensions_of_period(const std::vector<double>& period, const io::Dataset& first) {
  if (period.size() == 1) return first.dimensions();
  return period.size() % 3 == 0 ? 3 : 2;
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
    constexpr std::size_t D = dimensions_in<A>;
    if constexpr (D == dimensions_in<B>) {
      PairFinder<D, double> finder(options);
      const auto find = [&](const std::vector<A>& some, const std::vector<B>& others) {
        return second ? finder.find_periodic_pairs(some, others, cell_of<D>(period))
                      : finder.find_periodic_pairs(some, cell_of<D>(period));
      };
      const auto add = [&](std::uint32_t i, std::uint32_t j, const std::array<std::int32_t, D>& shift) {
        pairs.push_back({i, j, {shift[0], shift[1], D == 3 ? shift.back() : 0}});
      };
      if (labels[0].empty()) {
        for (const ImagePair<D>& pair : find(a, b)) add(pair.a, pair.b, pair.shift);
        return;
      }
      try {
        for (const auto& [rows, other_rows] : rows_by_label(labels))
          for (const ImagePair<D>& pair : find(picked(a, rows), picked(b, other_rows)))
            add(rows[pair.a], (second ? other_rows : rows)[pair.b], pair.shift);
      } catch (const Error& error) {
        if (error.index() != Error::no_index) find(a, b);  // which names the shape by its number in the file
        throw;
      }
      if (options.sorted) std::sort(pairs.begin(), pairs.end());
    }
  };
  try {
    std::visit(search, first.shapes, (second ? *second : first).shapes);
  } catch (const Error& error) {
    throw std::runtime_error(fmt::format("with this --period, {}", error.what()));
  }
  return pairs;
}

}  // namespace abut::cli
