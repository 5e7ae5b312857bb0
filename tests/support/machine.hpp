// Ways to vary what the library runs on.
#pragma once

#include <cstddef>
#include <functional>

#include <abut/executor.hpp>

namespace abut::testing {

#ifdef __EMSCRIPTEN__
inline constexpr bool has_threads = false;
#else
inline constexpr bool has_threads = true;
#endif

/// Runs `test` once for every Highway target that this machine and build have, under a SCOPED_TRACE.
void on_every_simd_target(const std::function<void()>& test);

/// Runs `test` on a thread whose stack has only that many bytes, except on Windows and the web.
void on_small_stack(std::size_t bytes, const std::function<void()>& test);

/// Runs `test` while this thread flushes denormals to zero, both as operands and as results, as games have
/// it: FTZ and DAZ on x86, and FZ on AArch64. On other processors it changes nothing.
void with_flush_to_zero(const std::function<void()>& test);

/// Runs the last task first, and each on a thread of its own if there are threads, however few the cores.
class ThreadExecutor final : public Executor {
public:
  explicit ThreadExecutor(unsigned workers) : workers_(workers) {}

  [[nodiscard]] unsigned workers() const override { return workers_; }
  void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) override;

  [[nodiscard]] std::size_t runs() const { return runs_; }

private:
  unsigned workers_;
  std::size_t runs_ = 0;
};

}  // namespace abut::testing
