#include "cli/period.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <stdexcept>
#include <variant>

#include <fmt/format.h>

#include <abut/error.hpp>
#include <abut/pair_finder.hpp>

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
void search_groups(const std::vector<A>& first, const std::vector<B>* second, const Labels& labels,
                   const PeriodicCell<D>& cell, const Options& options, const ImagePairSink& sink) {
  PairFinder<D, double> finder(options);
  const auto search = [&](const std::vector<A>& a, const std::vector<B>* b, auto on_pairs) {
    b ? finder.stream_periodic_pairs(a, *b, cell, on_pairs) : finder.stream_periodic_pairs(a, cell, on_pairs);
  };
  const bool sorts_groups_together = options.sorted && !labels[0].empty();
  std::vector<ImagePair<3>> batch;
  const auto pass_on = [&](std::span<const ImagePair<D>> pairs, const std::array<Rows, 2>* rows) {
    for (const auto& [a, b, shift] : pairs)
      batch.push_back({rows ? (*rows)[0][a] : a,
                       rows ? (*rows)[second != nullptr][b] : b,
                       {shift[0], shift[1], D == 3 ? shift.back() : 0}});
    if (sorts_groups_together) return;
    sink(batch);
    batch.clear();
  };
  if (labels[0].empty())
    return search(first, second, [&](std::span<const ImagePair<D>> pairs) { pass_on(pairs, nullptr); });
  try {
    for (const std::array<Rows, 2>& rows : rows_by_label(labels)) {
      const std::vector<B> others = second ? picked(*second, rows[1]) : std::vector<B>();
      search(picked(first, rows[0]), second ? &others : nullptr,
             [&](std::span<const ImagePair<D>> pairs) { pass_on(pairs, &rows); });
    }
  } catch (const Error& error) {
    // The search of all the shapes fails too, and names the shape by its number in the file.
    if (error.index() != Error::no_index)
      search(first, second, [](std::span<const ImagePair<D>>) { return false; });
    throw;
  }
  std::sort(batch.begin(), batch.end());
  sink(batch);
}

/// Exact where it can be, so that the usual cells have no rounding that would part shapes that touch.
double cosine_of_degrees(double angle) {
  if (angle == 60 || angle == 90 || angle == 120) return (90 - angle) / 60;
  return std::cos(angle * std::numbers::pi / 180);
}

}  // namespace

std::vector<double> vectors_of_lengths_and_angles(const std::vector<double>& parameters) {
  const double a = parameters[0], b = parameters[1], c = parameters[2];
  const auto [least_angle, greatest_angle] = std::ranges::minmax(std::span(parameters).last(3));
  if (std::min({a, b, c}) < 0 || least_angle <= 0 || greatest_angle >= 180) return {};
  const double cos_alpha = cosine_of_degrees(parameters[3]), cos_beta = cosine_of_degrees(parameters[4]),
               cos_gamma = cosine_of_degrees(parameters[5]), sin_gamma = std::sqrt(1 - cos_gamma * cos_gamma);
  const double along_y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma;
  const double along_z_squared = 1 - cos_beta * cos_beta - along_y * along_y;
  constexpr double rounding = 1e-14;
  if (!(along_z_squared > rounding)) return {};
  return {
      a, 0, 0, b * cos_gamma, b * sin_gamma, 0, c * cos_beta, c * along_y, c * std::sqrt(along_z_squared)};
}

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

void stream_in_period(const io::Dataset& first, const io::Dataset* second, const Labels& labels,
                      const std::vector<double>& period, const Options& options, const ImagePairSink& sink) {
  if (first.size() == 0 || (second && second->size() == 0)) return;
  if (dimensions_of_period(period, first) != first.dimensions())
    throw std::runtime_error(fmt::format("--period is {}D but the shapes are {}D; a 0 leaves an axis open",
                                         dimensions_of_period(period, first), first.dimensions()));

  const auto search = [&]<class A, class B>(const std::vector<A>& a, const std::vector<B>& b) {
    if constexpr (dimensions_in<A> == dimensions_in<B>)
      search_groups(a, second ? &b : nullptr, labels, cell_of<dimensions_in<A>>(period), options, sink);
  };
  try {
    std::visit(search, first.shapes, (second ? *second : first).shapes);
  } catch (const Error& error) {
    throw std::runtime_error(fmt::format("with this --period, {}", error.what()));
  }
}

}  // namespace abut::cli
