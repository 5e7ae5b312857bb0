#pragma once

#include <cstddef>
#include <cstdint>

#include <abut/detail/function_ref.hpp>
#include <abut/options.hpp>

#include "support/thread_pool.hpp"

namespace abut::detail {

/// The threads that a search may use: the caller's Executor, a pool, or the calling thread alone.
class Workers {
public:
  Workers() = default;
  Workers(const Options& options, ThreadPool& pool);

  [[nodiscard]] std::size_t count() const { return count_; }

  /// As many of these workers as `work` keeps busy, where less than `share` is not worth waking one for.
  [[nodiscard]] Workers for_work(std::uint64_t work, std::size_t share) const;

  /// Runs `task(i)` for every i below `tasks`. If some throw, the lowest one's exception is rethrown.
  void run(std::size_t tasks, FunctionRef<void(std::size_t)> task) const;

  /// Cuts [0, items) into one range for each worker, and runs `task(begin, end)` on each.
  void split(std::size_t items, FunctionRef<void(std::size_t, std::size_t)> task) const;

private:
  Executor* executor_ = nullptr;
  ThreadPool* pool_ = nullptr;
  std::size_t count_ = 1;
};

}  // namespace abut::detail
