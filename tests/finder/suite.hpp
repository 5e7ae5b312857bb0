// What the finder's tests share. A test is typed over dimension and scalar, and loops over `all_methods`, so
// a new method is tested as soon as it is listed there.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <abut/abut.hpp>

#include "support/reference.hpp"

namespace abut::testing {

using Pairs = std::vector<Pair>;

template <std::size_t D, class T>
struct Space {
  static constexpr std::size_t dimensions = D;
  using Scalar = T;
  using Box = abut::Box<D, T>;
  using Boxes = std::vector<Box>;
  using Finder = PairFinder<D, T>;
};

#ifdef ABUT_TEST_TWO_SPACES
using Spaces = ::testing::Types<Space<2, float>, Space<3, double>>;
#else
using Spaces = ::testing::Types<Space<2, float>, Space<3, float>, Space<2, double>, Space<3, double>>;
#endif

struct SpaceNames {
  template <class S>
  static std::string GetName(int /*index*/) {
    return std::to_string(S::dimensions) + (std::is_same_v<typename S::Scalar, float> ? "f" : "d");
  }
};

/// Calls `test` with `options` set to each method in turn, under a SCOPED_TRACE.
void for_each_method(Options options, const std::function<void(Options)>& test);

Pairs copy_of(std::span<const Pair> pairs);
Pairs sorted(std::span<const Pair> pairs);

/// A sink that appends to `pairs`.
std::function<bool(std::span<const Pair>)> append_to(Pairs& pairs);

/// Fails with the first difference, not with a listing of thousands of pairs.
void expect_same_order(std::span<const Pair> found, std::span<const Pair> wanted);

/// `wanted` is in ascending order; `found` may be in any.
void expect_same_pairs(std::span<const Pair> found, std::span<const Pair> wanted);

/// The message of the Error that `action` throws, or nothing.
std::string refusal_of(const std::function<void()>& action);

/// Checks that every method finds `wanted` in one set or between two.
template <class... Sets>
void expect_all_find(const Pairs& wanted, const Options& options, const Sets&... sets) {
  for_each_method(options, [&](Options each) { expect_same_pairs(find_pairs(sets..., each), wanted); });
}

/// Checks every method against the double loop.
template <class... Sets>
void expect_all_exact(const Options& options, const Sets&... sets) {
  expect_all_find(reference::pairs(sets..., options), options, sets...);
}

}  // namespace abut::testing
