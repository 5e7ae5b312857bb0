#include "cli/period.hpp"

#include <algorithm>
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
      const auto found = second ? finder.find_periodic_pairs(a, b, cell_of<D>(period))
                                : finder.find_periodic_pairs(a, cell_of<D>(period));
      for (const ImagePair<D>& pair : found)
        if (labels[0].empty() || labels[0][pair.a] == labels[second != nullptr][pair.b])
          pairs.push_back({pair.a, pair.b, {pair.shift[0], pair.shift[1], D == 3 ? pair.shift.back() : 0}});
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
