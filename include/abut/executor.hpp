#pragma once

#include <cstddef>

namespace abut {

/// The caller's job system, for programs that want the library to start no threads of its own.
struct Executor {
  virtual ~Executor() = default;

  /// How many tasks can usefully run at once.
  [[nodiscard]] virtual unsigned workers() const = 0;

  /// Calls `task(context, i)` for every i below `count`, and returns when all have finished.
  /// Tasks may run in any order and on any thread; they never wait on each other.
  virtual void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) = 0;
};

}  // namespace abut
