#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <thread>
#include <vector>

#include <abut/executor.hpp>

namespace abut::python {

/// Runs tasks on threads that end with them. OpenMP would be one more library for the wheel to carry, and
/// its pool hangs in a forked child, which is how `multiprocessing` often starts its workers.
/// A run shares nothing with another, so the steps and queries of a world and its copies may use it at once.
class Threads final : public Executor {
public:
  explicit Threads(unsigned count) : count_(count) {}

  [[nodiscard]] unsigned workers() const override { return count_; }

  void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) override {
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t i = next++; i < count; i = next++) task(context, i);
    };
    std::vector<std::thread> helpers;
    try {
      while (helpers.size() + 1 < std::min<std::size_t>(count, count_)) helpers.emplace_back(work);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
    }
    work();
    for (std::thread& helper : helpers) helper.join();
  }

private:
  unsigned count_;
};

}  // namespace abut::python
