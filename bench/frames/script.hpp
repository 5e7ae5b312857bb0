// What a program asks of its broad phase, frame by frame, as data that any engine can play.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include <abut/filter.hpp>
#include <abut/shapes.hpp>

#include "contestants/index.hpp"

namespace abut::bench {

template <std::size_t D>
using AnyShape = std::variant<Box<D>, Sphere<D>>;

template <std::size_t D>
struct Object {
  std::uint32_t index;  ///< What every engine calls it. One that has left may be used again.
  AnyShape<D> shape;
  Filter filter = {};
};

inline constexpr std::size_t saved_states = 4;

/// One frame's calls, in the order in which they are made.
template <std::size_t D>
struct Frame {
  std::optional<std::size_t> restore;  ///< Goes back to this saved state.
  bool clear = false;
  std::vector<std::uint32_t> removed;
  std::vector<Object<D>> added;
  std::vector<Object<D>> moved;    ///< One call each. They keep their filters.
  std::vector<Box<D>> boxes;       ///< One call that moves the first objects,
  std::vector<Sphere<D>> spheres;  ///< or this one.

  // The step comes here, and its events are read.

  bool reads_all_pairs = false;
  std::uint64_t query_mask = ~0ULL;
  std::vector<Ray<D>> rays;                   ///< Only among boxes, which is all that FirstHit tests.
  std::vector<std::array<float, D>> nearest;  ///< Points that ask for their one nearest object.
  std::optional<std::size_t> save;
};

/// A copy of a script that has not been played gives the same frames.
template <std::size_t D>
struct Script {
  std::vector<Object<D>> objects;  ///< Those at the start, in order of index.
  /// The first so many move in every frame, and nothing else changes. If 0, any object may change.
  std::size_t moving = 0;
  /// Turns the last frame into the next. The first call gets an empty one.
  std::function<void(Frame<D>&)> advance;
};

}  // namespace abut::bench
