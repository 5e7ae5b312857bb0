#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <abut/error.hpp>
#include <abut/world.hpp>

#include "world/model.hpp"

namespace abut::testing {

using reference::listed;

inline constexpr float inf = std::numeric_limits<float>::infinity();
inline constexpr float nan = std::numeric_limits<float>::quiet_NaN();

inline Box<2> square(float low, float high) { return {{low, low}, {high, high}}; }

template <std::size_t D>
std::vector<Id> add_all(World<D>& world, const std::vector<Box<D>>& boxes) {
  std::vector<Id> ids(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i) ids[i] = world.add(boxes[i], {}, i);
  return ids;
}

inline std::vector<Id> found_in(const World<2>& world, const auto& shape, const QueryFilter& filter = {}) {
  std::vector<Id> ids;
  world.query(shape, [&](Id id, std::uint64_t) { ids.push_back(id); }, filter);
  return ids;
}

inline std::array<std::vector<Contact>, 3> all_lists(const World<2>& world) {
  return {listed(world.pairs()), listed(world.began()), listed(world.ended())};
}

/// Returns the error's index.
inline std::size_t expect_error(Error::Cause cause, const std::string& text,
                                const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.cause(), cause);
    EXPECT_EQ(error.what(), text);
    return error.index();
  }
  ADD_FAILURE() << "no error: " << text;
  return Error::no_index;
}

}  // namespace abut::testing
