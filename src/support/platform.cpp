// What the library takes for granted. A build that differs would be wrong or slow in silence, so it stops
// here.
#include <bit>
#include <cfloat>
#include <limits>

static_assert(std::endian::native == std::endian::little, "abut needs a little-endian processor");
// GCC says 16 where the processor has half precision too. For float and double that means the same as 0.
static_assert(std::numeric_limits<double>::is_iec559 && (FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 16),
              "abut needs IEEE arithmetic with no extra precision; on 32-bit x86, use -msse2 -mfpmath=sse");

#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(_M_FP_FAST)
#error "abut's own files must be compiled with -fno-fast-math, or /fp:precise"
#endif

#if defined(__wasm__) && !defined(__wasm_simd128__) && !defined(ABUT_NO_WASM_SIMD)
#error "Without -msimd128 abut is many times slower. If that is meant, define ABUT_NO_WASM_SIMD."
#endif
