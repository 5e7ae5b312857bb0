// Checks of the library's own invariants. Bad input is never their business: that throws Error in every
// build.
#pragma once

namespace abut::detail {

#ifdef ABUT_ASSERTIONS
inline constexpr bool assertions_are_on = true;
#else
inline constexpr bool assertions_are_on = false;
#endif

/// Names the broken invariant on the standard error stream, and aborts.
[[noreturn]] void assertion_failed(const char* condition, const char* file, int line) noexcept;

}  // namespace abut::detail

/// Checked in every build. It is for `validate` functions, which a release build calls only from tests.
#define ABUT_CHECK(...) \
  ((__VA_ARGS__) ? void() : ::abut::detail::assertion_failed(#__VA_ARGS__, __FILE__, __LINE__))

/// Checked in debug and sanitizer builds. Elsewhere it is compiled, so that it cannot rot, but never run.
#define ABUT_ASSERT(...) (::abut::detail::assertions_are_on ? ABUT_CHECK(__VA_ARGS__) : void())
