#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>

#include <abut/periodic.hpp>

#include "table.hpp"

namespace abut::python {

/// `vectors` has a row for each axis, and `periodic_axes` a bit.
template <std::size_t D>
PeriodicCell<D> cell_of(Table& vectors, unsigned periodic_axes) {
  vectors.conform<D, double>();
  if (vectors.size() != D) throw std::invalid_argument("cell must have a vector for each axis");
  PeriodicCell<D> cell{};
  if (periodic_axes == 0) return cell;  // Python has no flags to forget: the user asked for open space
  std::ranges::copy(vectors.vectors<D, double>(), cell.vectors.begin());
  for (std::size_t d = 0; d < D; ++d) cell.periodic[d] = (periodic_axes >> d & 1) != 0;
  return cell;
}

}  // namespace abut::python
