// Run-time dispatch for kernels that are templates on <D, T>, which HWY_EXPORT does not take: each
// instruction set exports a table of the four instances instead.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace abut::detail {

template <std::size_t D, class T>
inline constexpr std::size_t space_index = (D - 2) + (std::is_same_v<T, float> ? 0 : 2);

}  // namespace abut::detail

/// Goes after the kernel, inside HWY_NAMESPACE. Follow it with `HWY_EXPORT(<kernel>_table)` under HWY_ONCE.
#define ABUT_KERNEL_TABLE(KERNEL)                                                                    \
  auto KERNEL##_table() {                                                                            \
    return std::tuple(&KERNEL<2, float>, &KERNEL<3, float>, &KERNEL<2, double>, &KERNEL<3, double>); \
  }

/// The instance of KERNEL for this machine's best instruction set.
#define ABUT_DISPATCH(KERNEL, D, T) std::get<space_index<D, T>>(HWY_DYNAMIC_DISPATCH(KERNEL##_table)())
