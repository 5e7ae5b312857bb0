// What is behind a C caller's world, and what its functions share.
#pragma once

#include <variant>

#include <abut/abut.h>
#include <abut/world.hpp>

#include "c_api/boundary.hpp"
#include "c_api/options.hpp"
#include "c_api/shapes.hpp"

struct abut_world {
  using AnyWorld = std::variant<abut::World<2>, abut::World<3>>;

  abut_world(int dimensions, const abut_options* options)
      : owned(options),
        world(abut::c_api::is_2d(dimensions) ? AnyWorld(abut::World<2>(owned.options))
                                             : AnyWorld(abut::World<3>(owned.options))) {}

  abut::c_api::OwnedOptions owned;
  AnyWorld world;
  abut::c_api::ShapeReader reader;
};

namespace abut::c_api {

/// Runs `action` on the World<2> or World<3> behind the handle, and reports whatever it throws.
template <class Handle, class Action>
abut_status with_world(Handle* handle, abut_error* error, Action action) {
  return guarded(error, [&] { std::visit(action, required(handle, "world").world); });
}

}  // namespace abut::c_api
