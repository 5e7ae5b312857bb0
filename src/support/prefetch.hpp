#pragma once

#include <hwy/cache_control.h>

#include <cstddef>
#include <cstdint>

#include <abut/detail/shape_span.hpp>

namespace abut::detail {

/// Starts fetching the cache line at that address, which need not be valid.
HWY_INLINE void prefetch(const void* address) {
  hwy::Prefetch(static_cast<const char*>(address));
#if HWY_COMPILER_GCC_ACTUAL
  asm volatile("");  // or GCC takes a function that only prefetches to do nothing, and drops the calls to it
#endif
}

/// For a loop that is about to use `count` items of a long array: fetches those half a page further on.
/// Processors stop following a stream at each page's edge. An address past the array's end does no harm.
template <class T>
HWY_INLINE void prefetch_stream(const T* items, std::size_t count) {
  constexpr std::size_t distance = 2048, line = 64;
  const auto ahead = reinterpret_cast<std::uintptr_t>(items) + distance;
  for (std::size_t offset = 0; offset < count * sizeof(T); offset += line)
    prefetch(reinterpret_cast<const char*>(ahead + offset));  // NOLINT(performance-no-int-to-ptr)
}

/// Both ends, since a shape may straddle two cache lines.
template <std::size_t D, class T>
HWY_INLINE void prefetch_shape(const ShapeSpan<D, T>& shapes, std::size_t i) {
  const T* const first = shapes.spheres ? shapes.spheres[i].center.data() : shapes.boxes[i].min.data();
  const T* const last = shapes.spheres ? &shapes.spheres[i].radius : &shapes.boxes[i].max.back();
  prefetch(first);
  prefetch(last);
}

/// Starts fetching all of an object.
template <class Object>
HWY_INLINE void prefetch_object(const Object& object) {
  constexpr std::size_t line = 64;
  const char* const bytes = reinterpret_cast<const char*>(&object);
  for (std::size_t offset = 0; offset < sizeof object; offset += line) prefetch(bytes + offset);
}

}  // namespace abut::detail
