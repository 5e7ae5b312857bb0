// Tells the address sanitizer about memory that is allocated but must not be touched. Without it, does
// nothing.
#pragma once

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define ABUT_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ABUT_ADDRESS_SANITIZER
#endif
#endif

#ifdef ABUT_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif

namespace abut::detail {

#ifdef ABUT_ADDRESS_SANITIZER
inline constexpr bool address_sanitizer_is_on = true;
inline void poison(const void* from, std::size_t bytes) { __asan_poison_memory_region(from, bytes); }
inline void unpoison(const void* from, std::size_t bytes) { __asan_unpoison_memory_region(from, bytes); }
#else
inline constexpr bool address_sanitizer_is_on = false;
inline void poison(const void* /*from*/, std::size_t /*bytes*/) {}
inline void unpoison(const void* /*from*/, std::size_t /*bytes*/) {}
#endif

}  // namespace abut::detail
