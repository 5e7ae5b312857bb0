// The one way to declare a vector kernel. Highway compiles a kernel's file once for each instruction set, and
// the best one that the processor has is chosen at run time. Such a file looks like this:
//
//   #include "folder/name.hpp"                      // declares `scale` as an ordinary function
//
//   #define HWY_TARGET_INCLUDE "folder/name.cpp"    // this file, which Highway includes again
//   #include "simd/kernel.hpp"
//
//   ABUT_KERNELS_BEGIN
//   template <std::size_t D, class T>
//   void scale(std::span<Box<D, T>> boxes) { ... }  // with Highway as `hn`, and lanes-inl.hpp
//   ABUT_KERNELS_END
//
//   #if HWY_ONCE
//   namespace abut::detail {
//   template <std::size_t D, class T>
//   void scale(std::span<Box<D, T>> boxes) { ABUT_DISPATCH(scale, <D, T>)(boxes); }
//   ABUT_INSTANTIATE_FUNCTION(scale);
//   }
//   #endif
//
// This header has no include guard, since it must be read again for each instruction set.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/lanes-inl.hpp"
#include "support/instantiate.hpp"

#ifndef ABUT_DISPATCH

// Highway's pragmas come last in each, since GCC 16 drops the rest of a macro after one.
#define ABUT_KERNELS_BEGIN                \
  namespace abut::detail::HWY_NAMESPACE { \
  namespace {                             \
  HWY_BEFORE_NAMESPACE();

#define ABUT_KERNELS_END \
  }                      \
  }                      \
  HWY_AFTER_NAMESPACE();

// ABUT_DISPATCH(kernel) is the kernel's address for this processor. A template is followed by its arguments,
// which must all show in its signature. Each use has a table of its own, laid out as HWY_EXPORT's, so the
// linker can drop the kernels that a program never calls.
#if (HWY_TARGETS & (HWY_TARGETS - 1)) == 0
#define ABUT_DISPATCH(KERNEL, ...) (&HWY_STATIC_DISPATCH(KERNEL) __VA_ARGS__)
#else
#define ABUT_DISPATCH(KERNEL, ...)                                                                   \
  [] {                                                                                               \
    using Kernel = decltype(&HWY_STATIC_DISPATCH(KERNEL) __VA_ARGS__);                               \
    static constexpr Kernel table[] = {HWY_CHOOSE_TARGET_LIST(KERNEL), HWY_CHOOSE_FALLBACK(KERNEL)}; \
    return table[best_instruction_set()];                                                            \
  }()

namespace abut::detail {

/// Its place in Highway's list of targets. The processor is asked the first time.
static inline std::size_t best_instruction_set() {
  hwy::ChosenTarget& chosen = hwy::GetChosenTarget();
  if (HWY_UNLIKELY(!chosen.IsInitialized())) chosen.Update(hwy::SupportedTargets());
  return chosen.GetIndex() - 1;
}

}  // namespace abut::detail
#endif

#endif
