#include "support/allocations.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>

namespace {

constexpr std::size_t never = static_cast<std::size_t>(-1);

std::atomic<std::size_t> allocations = 0, failing_allocation = never, live = 0, peak = 0;

#ifdef _WIN32
void* allocate_block(std::size_t size, std::size_t alignment) { return _aligned_malloc(size, alignment); }
void free_block(void* block) { _aligned_free(block); }
#else
void* allocate_block(std::size_t size, std::size_t alignment) {
  void* block = nullptr;
  return posix_memalign(&block, alignment, size) == 0 ? block : nullptr;
}
void free_block(void* block) { std::free(block); }
#endif

// A block's size is stored in front of it, in a header that keeps the alignment.
std::size_t header_size(std::align_val_t alignment) {
  return std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
}

void* try_allocate(std::size_t size, std::align_val_t alignment = {}) noexcept {
  const std::size_t header = header_size(alignment);
  void* const block = allocations++ == failing_allocation ? nullptr : allocate_block(header + size, header);
  if (block == nullptr) return nullptr;
  std::memcpy(block, &size, sizeof size);
  peak = std::max<std::size_t>(peak, live += size);
  return static_cast<char*>(block) + header;
}

void* allocate(std::size_t size, std::align_val_t alignment = {}) {
  if (void* const memory = try_allocate(size, alignment)) return memory;
  throw std::bad_alloc();
}

void release(void* memory, std::align_val_t alignment = {}) noexcept {
  if (memory == nullptr) return;
  void* const block = static_cast<char*>(memory) - header_size(alignment);
  std::size_t size = 0;
  std::memcpy(&size, block, sizeof size);
  live -= size;
  free_block(block);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the standard library's are reserved
void* operator new(std::size_t size) { return allocate(size); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return try_allocate(size); }
void* operator new(std::size_t size, std::align_val_t alignment) { return allocate(size, alignment); }
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t alignment) noexcept { release(memory, alignment); }
void operator delete(void* memory, std::size_t, std::align_val_t alignment) noexcept {
  release(memory, alignment);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace abut::testing {

std::size_t allocations_in(const std::function<void()>& action) {
  const std::size_t before = allocations;
  action();
  return allocations - before;
}

std::size_t peak_bytes_in(const std::function<void()>& action) {
  const std::size_t before = peak = live.load();
  action();
  return peak - before;
}

std::size_t live_bytes() { return live; }

bool fails_at_allocation(std::size_t nth, const std::function<void()>& action) {
  struct Restore {
    ~Restore() { failing_allocation = never; }
  } const restore;
  failing_allocation = allocations + nth;
  try {
    action();
  } catch (const std::bad_alloc&) {
    return true;
  }
  return false;
}

}  // namespace abut::testing
