#pragma once

#include <memory>

#include <abut/abut.h>
#include <abut/executor.hpp>
#include <abut/options.hpp>

namespace abut::c_api {

/// Options, with the Executor that they point to. Copies of a world share it.
struct OwnedOptions {
  explicit OwnedOptions(const abut_options* given);

  Options options;
  std::shared_ptr<Executor> executor;
};

/// True for 2 and false for 3; anything else throws.
bool is_2d(int dimensions);

}  // namespace abut::c_api
