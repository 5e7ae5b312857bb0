#pragma once

#include <hwy/cache_control.h>

#include <cstddef>
#include <cstdint>

namespace abut::detail {

/// For a loop that is about to use `count` items of a long array: fetches those half a page further on.
/// Processors stop following a stream at each page's edge. An address past the array's end does no harm.
template <class T>
HWY_INLINE void prefetch_stream(const T* items, std::size_t count) {
  constexpr std::size_t distance = 2048, line = 64;
  const auto ahead = reinterpret_cast<std::uintptr_t>(items) + distance;
  for (std::size_t offset = 0; offset < count * sizeof(T); offset += line)
    hwy::Prefetch(reinterpret_cast<const char*>(ahead + offset));  // NOLINT(performance-no-int-to-ptr)
}

/// Fetches a cache line that is not needed yet, as far as the second-level cache where the compiler can ask
/// for that.
HWY_INLINE void prefetch_for_later(const void* address) {
#if HWY_COMPILER_GCC || HWY_COMPILER_CLANG
  __builtin_prefetch(address, 0, 2);
#else
  hwy::Prefetch(static_cast<const char*>(address));
#endif
}

}  // namespace abut::detail
