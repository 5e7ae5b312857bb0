// Replaces operator new for the whole program. Outside heap_use_of that adds one load to a plain malloc,
// so the peers that allocate as they go are not slowed.
#include "harness/memory.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>

#ifdef __APPLE__
#include <malloc/malloc.h>
#define malloc_usable_size malloc_size
#else
#include <malloc.h>
#endif

namespace {

std::atomic<bool> counting = false;
std::mutex tally_mutex;
std::ptrdiff_t live = 0, peak = 0;

void tally(void* block, std::ptrdiff_t sign) {
  if (!counting.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock(tally_mutex);
  live += sign * static_cast<std::ptrdiff_t>(malloc_usable_size(block));
  peak = std::max(peak, live);
}

void* acquired(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  tally(block, 1);
  return block;
}

void release(void* block) {
  tally(block, -1);
  std::free(block);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the standard library's are reserved
void* operator new(std::size_t size) { return acquired(std::malloc(std::max<std::size_t>(size, 1))); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  const auto unit = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  return acquired(std::aligned_alloc(unit, (size / unit + 1) * unit));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { release(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace abut::bench {

HeapUse heap_use_of(const std::function<void()>& work) {
  live = peak = 0;
  counting = true;
  work();
  counting = false;
  return {static_cast<std::size_t>(peak), static_cast<std::size_t>(live)};
}

}  // namespace abut::bench
