#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frames/script.hpp"
#include "harness/referee.hpp"

namespace abut::bench {

/// What an engine knows after a frame.
struct Outcome {
  Answer pairs;
  std::vector<double> found;  ///< Each ray's `t` or `missed`, and then each nearest object's distance.
};

/// A broad phase that plays a script. It is made with the script's objects in it, which is not timed.
template <std::size_t D>
class Engine {
public:
  virtual ~Engine() = default;

  /// The part that is timed.
  virtual void play(const Frame<D>& frame) = 0;

  [[nodiscard]] virtual Outcome outcome() const = 0;
};

/// One way to use a library. Each is tried, and the library is credited with its fastest.
template <std::size_t D>
struct EngineSetting {
  std::string name;
  std::function<std::unique_ptr<Engine<D>>(const Script<D>&)> make;
};

template <std::size_t D>
using EngineSettings = std::vector<EngineSetting<D>>;

}  // namespace abut::bench
