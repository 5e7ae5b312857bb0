#include "support/machine.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <thread>
#include <vector>

#ifndef _WIN32
#include <pthread.h>
#endif
#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace abut::testing {
namespace {

#if defined(__x86_64__) || defined(_M_X64)
constexpr std::uint64_t flush_to_zero = 0x8040;
std::uint64_t float_control() { return _mm_getcsr(); }
void set_float_control(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
constexpr std::uint64_t flush_to_zero = 1U << 24;
std::uint64_t float_control() {
  std::uint64_t bits = 0;
  asm volatile("mrs %0, fpcr" : "=r"(bits));
  return bits;
}
void set_float_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
constexpr std::uint64_t flush_to_zero = 0;
std::uint64_t float_control() { return 0; }
void set_float_control(std::uint64_t /*bits*/) {}
#endif

}  // namespace

void on_every_simd_target(const std::function<void()>& test) {
#ifdef __EMSCRIPTEN__  // a module has one, and links nothing of Highway
  test();
#else
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    test();
  }
#endif
}

void on_small_stack([[maybe_unused]] std::size_t bytes, const std::function<void()>& test) {
  // On Windows, GoogleTest tidies up after a thread some time later, and allocates while another test counts.
#if defined(__EMSCRIPTEN__) || defined(_WIN32)
  test();
#else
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
#endif
}

void with_flush_to_zero(const std::function<void()>& test) {
  SCOPED_TRACE("denormals flushed to zero");
  struct Restore {
    std::uint64_t bits = float_control();
    ~Restore() { set_float_control(bits); }
  } const restore;
  set_float_control(restore.bits | flush_to_zero);
  test();
}

void ThreadExecutor::run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) {
  ++runs_;
  std::vector<std::thread> threads;
  for (std::size_t i = count; i-- > 0;) {
    if (has_threads) {
      threads.emplace_back(task, context, i);
    } else {
      task(context, i);
    }
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace abut::testing
