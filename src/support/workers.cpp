#include "support/workers.hpp"

#include <algorithm>
#include <exception>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "support/assert.hpp"
#include "support/flush_mode.hpp"

namespace abut::detail {
namespace {

// Every worker has scratch memory of its own, so an executor's claim is not taken at any size.
constexpr unsigned max_workers = 256;

/// The default Executor. Without OpenMP it has one worker, the calling thread.
class OpenMpExecutor final : public Executor {
public:
  explicit OpenMpExecutor(unsigned threads) : threads_(threads) {}

  [[nodiscard]] unsigned workers() const override {
#ifdef _OPENMP
    if (threads_ == 1) return 1;  // before any call into OpenMP, which would start its runtime
    const int cores = omp_get_num_procs();
    if (threads_ == 0) return static_cast<unsigned>(std::min(cores, omp_get_max_threads()));
    return std::min(threads_, static_cast<unsigned>(cores));
#else
    return std::min(threads_, 1U);
#endif
  }

  void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) override {
    const auto tasks = static_cast<std::ptrdiff_t>(count);
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(threads_)
#endif
    for (std::ptrdiff_t i = 0; i < tasks; ++i) task(context, static_cast<std::size_t>(i));
  }

private:
  unsigned threads_;
};

/// Carries exceptions back across an Executor, whose tasks may not throw. It also carries the caller's flush
/// mode there: threads that differed in it would disagree on which shapes overlap.
struct Batch {
  FunctionRef<void(std::size_t)> task;
  FlushMode callers_mode = flush_mode();
  std::mutex mutex{};
  std::exception_ptr failure{};
  std::size_t failed_task = 0;

  static void run(void* context, std::size_t i) noexcept {
    Batch& batch = *static_cast<Batch*>(context);
    const FlushMode own_mode = flush_mode();
    set_flush_mode(batch.callers_mode);
    try {
      batch.task(i);
    } catch (...) {
      const std::scoped_lock lock(batch.mutex);
      if (!batch.failure || i < batch.failed_task) {
        batch.failure = std::current_exception();
        batch.failed_task = i;
      }
    }
    set_flush_mode(own_mode);
  }
};

}  // namespace

Workers::Workers(const Options& options) : executor_(options.executor) {
  const unsigned offered = executor_ ? executor_->workers() : OpenMpExecutor(options.threads).workers();
  count_ = std::clamp(offered, 1U, max_workers);
}

Workers Workers::for_work(std::size_t work, std::size_t share) const {
  ABUT_ASSERT(share > 0);
  Workers fewer = *this;
  fewer.count_ = std::clamp<std::size_t>(work / share, 1, count_);
  return fewer;
}

void Workers::run(std::size_t tasks, FunctionRef<void(std::size_t)> task) const {
  if (count_ == 1 || tasks <= 1) {
    for (std::size_t i = 0; i < tasks; ++i) task(i);
    return;
  }
  Batch batch{task};
  OpenMpExecutor open_mp(static_cast<unsigned>(count_));
  (executor_ ? *executor_ : open_mp).run(tasks, &Batch::run, &batch);
  if (batch.failure) std::rethrow_exception(batch.failure);
}

void Workers::split(std::size_t items, FunctionRef<void(std::size_t, std::size_t)> task) const {
  const std::size_t share = (items + count_ - 1) / count_;
  run(count_, [&](std::size_t i) { task(std::min(items, i * share), std::min(items, (i + 1) * share)); });
}

}  // namespace abut::detail
