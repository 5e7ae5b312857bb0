#pragma once

#include <cstddef>
#include <memory>

namespace abut::detail {

/// The threads of one finder or world. They start when they are first needed, sleep between runs, and end
/// with the pool. One thread may use a pool at a time.
///
/// The caller of `run` takes tasks too, and waits only for those that are under way. So a thread that cannot
/// be started, or that a fork left behind, costs time and nothing else.
class ThreadPool {
public:
  using Task = void (*)(void* context, std::size_t i) noexcept;

  ThreadPool() noexcept;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  /// The cores that the process could use when this was first asked; 1 in a build without threads.
  [[nodiscard]] unsigned cores() noexcept;

  /// Calls `task(context, i)` for every i below `tasks`, on at most `threads` threads, this one included.
  void run(std::size_t threads, std::size_t tasks, Task task, void* context) noexcept;

private:
  class Crew;

  void disown_after_fork() noexcept;

  std::unique_ptr<Crew> crew_;
  unsigned cores_ = 0;
};

}  // namespace abut::detail
