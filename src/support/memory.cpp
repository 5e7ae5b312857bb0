#include "support/memory.hpp"

#include <hwy/base.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "support/assert.hpp"
#include "support/errors.hpp"

namespace abut::detail {
namespace {

/// Null whenever the caller's code runs. Only functions that are never inlined touch it, since a compiler
/// would keep its address across a call that comes back on another thread.
constinit thread_local Memory* current_memory = nullptr;

/// Items are aligned within their block, since an aligned `new` takes several times as long as a plain one.
constexpr std::size_t block_alignment = alignof(std::max_align_t);

/// It lies just before the items.
struct BlockHeader {
  Memory* memory;
  void* block;
  std::size_t bytes;
};

void* take_block(Allocator* allocator, std::size_t bytes) {
  if (!allocator) return ::operator new(bytes);
  void* const block = allocator->allocate(bytes, block_alignment);
  if (!block) fail_to_allocate();
  return block;
}

void return_block(Allocator* allocator, void* block, std::size_t bytes) noexcept {
  allocator ? allocator->deallocate(block, bytes, block_alignment) : ::operator delete(block);
}

}  // namespace

HWY_NOINLINE Memory* Memory::current() noexcept { return current_memory; }

HWY_NOINLINE Memory* MemoryScope::enter(Memory* memory) noexcept {
  return std::exchange(current_memory, memory);
}

Memory* Memory::open(Allocator* allocator) {
  return new (take_block(allocator, sizeof(Memory))) Memory(allocator);
}

void Memory::release(std::size_t bytes) noexcept {
  if (held_.fetch_sub(bytes, std::memory_order_acq_rel) == bytes)
    return_block(allocator_, this, sizeof *this);
}

void* Memory::allocate(std::size_t count, std::size_t item_size, std::size_t alignment) {
  Memory* const memory = current();
  ABUT_ASSERT(memory);  // or a public call lacks its MemoryScope
  alignment = std::max(alignment, alignof(BlockHeader));
  const std::size_t extra = sizeof(BlockHeader) + alignment - alignof(BlockHeader);
  // With 32-bit addresses the product could wrap around.
  if (count > (std::numeric_limits<std::size_t>::max() - extra) / item_size) fail_to_allocate();
  const std::size_t bytes = count * item_size + extra;

  void* const block = take_block(memory ? memory->allocator_ : nullptr, bytes);
  if (memory) memory->held_.fetch_add(bytes, std::memory_order_relaxed);
  std::byte* items = static_cast<std::byte*>(block) + sizeof(BlockHeader);
  items += (0 - reinterpret_cast<std::uintptr_t>(items)) & (alignment - 1);
  new (items - sizeof(BlockHeader)) BlockHeader{memory, block, bytes};
  return items;
}

void Memory::free(void* items) noexcept {
  if (!items) return;
  const auto [memory, block, bytes] = static_cast<const BlockHeader*>(items)[-1];
  return_block(memory ? memory->allocator_ : nullptr, block, bytes);
  if (memory) memory->release(bytes);
}

}  // namespace abut::detail
