// Turns a C caller's options, job system and periodic cell into those of C++.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include <abut/abut.h>
#include <abut/executor.hpp>
#include <abut/options.hpp>
#include <abut/periodic.hpp>

namespace abut::c_api {

/// All but the job system, which needs an owner.
Options options_from(const abut_options* given);

/// Options, with the Executor that they point to. Copies of a world share it.
struct OwnedOptions {
  explicit OwnedOptions(const abut_options* given);

  Options options;
  std::shared_ptr<Executor> executor;
};

/// True for 2 and false for 3; anything else throws.
bool is_2d(int dimensions);

template <std::size_t D>
PeriodicCell<D> cell_from(const abut_periodic_cell& given) {
  PeriodicCell<D> cell{};
  for (std::size_t k = 0; k < D; ++k) {
    cell.periodic[k] = given.periodic[k];
    std::copy_n(given.vectors[k], D, cell.vectors[k].begin());
  }
  return cell;
}

}  // namespace abut::c_api
