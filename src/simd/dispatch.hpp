// Run-time dispatch for kernels that are templates on <D, T>, which HWY_EXPORT does not take. Each instance
// gets a name and a table of its own, so the linker can drop those that a program never uses.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>

namespace abut::detail {

/// Calls the one of four functions that is for <D, T>.
template <std::size_t D, class T>
auto for_space(auto... choices) {
  return std::get<(D - 2) + (std::is_same_v<T, float> ? 0 : 2)>(std::tuple(choices...))();
}

}  // namespace abut::detail

/// Goes after the kernel, inside HWY_NAMESPACE.
#define ABUT_NAME_INSTANCES(KERNEL)                \
  constexpr auto& KERNEL##_2f = KERNEL<2, float>;  \
  constexpr auto& KERNEL##_3f = KERNEL<3, float>;  \
  constexpr auto& KERNEL##_2d = KERNEL<2, double>; \
  constexpr auto& KERNEL##_3d = KERNEL<3, double>

/// Goes under HWY_ONCE, as HWY_EXPORT does.
#define ABUT_EXPORT(KERNEL) \
  HWY_EXPORT(KERNEL##_2f);  \
  HWY_EXPORT(KERNEL##_3f);  \
  HWY_EXPORT(KERNEL##_2d);  \
  HWY_EXPORT(KERNEL##_3d)

/// The instance of KERNEL for this machine's best instruction set.
#define ABUT_DISPATCH(KERNEL, D, T)                                                                       \
  for_space<D, T>(                                                                                        \
      [] { return HWY_DYNAMIC_DISPATCH(KERNEL##_2f); }, [] { return HWY_DYNAMIC_DISPATCH(KERNEL##_3f); }, \
      [] { return HWY_DYNAMIC_DISPATCH(KERNEL##_2d); }, [] { return HWY_DYNAMIC_DISPATCH(KERNEL##_3d); })
