#include "support/machine.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <pthread.h>

#include <thread>
#include <vector>

namespace abut::testing {

void on_every_simd_target(const std::function<void()>& test) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
}

void on_small_stack(std::size_t bytes, const std::function<void()>& test) {
  pthread_attr_t attributes;
  ASSERT_EQ(pthread_attr_init(&attributes), 0);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, bytes), 0);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  std::function<void()> function = test;
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &function), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

void ThreadExecutor::run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) {
  ++runs_;
  std::vector<std::jthread> threads;
  for (std::size_t i = count; i-- > 0;) threads.emplace_back(task, context, i);
}

}  // namespace abut::testing
