#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <abut/shapes.hpp>

#include "harness/referee.hpp"

namespace abut::bench {

/// A broad phase that is shown a scene frame by frame, and finds each frame's exact pairs.
template <class Shape>
class Contestant {
public:
  using Shapes = std::span<const Shape>;

  virtual ~Contestant() = default;

  /// Not timed. Only the first `moving` shapes will ever change.
  virtual void start(Shapes /*shapes*/, std::size_t /*moving*/) {}

  /// The part that is timed.
  virtual void play(Shapes shapes) = 0;

  /// The pairs of the last frame played.
  [[nodiscard]] virtual Answer answer() const = 0;

  /// Whether earlier frames change its speed, so that it needs the whole warm-up.
  [[nodiscard]] virtual bool remembers() const { return true; }
};

template <std::size_t D>
using BoxContestant = std::unique_ptr<Contestant<Box<D>>>;

}  // namespace abut::bench
