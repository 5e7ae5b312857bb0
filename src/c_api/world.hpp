// What is behind a C caller's world, and what its functions share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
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

/// Where a list goes: as much of it as fits, and its whole length. The count is 0 until it is written.
template <class Item>
class Output {
public:
  Output(Item* items, std::size_t capacity, std::size_t* count, std::string_view name)
      : count_(required(count, "count") = 0), items_(required(items, capacity, name)) {}

  void write(const auto& list, auto to_c) const {
    count_ = list.size();
    auto item = list.begin();
    for (Item& out : items_.first(std::min(count_, items_.size()))) {
      out = to_c(*item);
      ++item;
    }
  }

private:
  std::size_t& count_;
  std::span<Item> items_;
};

}  // namespace abut::c_api
