// What every C function does at the border: check pointers, and turn exceptions into statuses.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <abut/abut.h>
#include <abut/detail/function_ref.hpp>

namespace abut::c_api {

/// Runs `action`, and reports whatever it throws.
abut_status guarded(abut_error* error, detail::FunctionRef<void()> action) noexcept;

[[noreturn]] void reject_argument(const std::string& message);
[[noreturn]] void reject_null(std::string_view name);
/// For a member that is 0 in a struct that is not `complete`, where 0 is not the default. `type` is the
/// struct's name without "abut_".
[[noreturn]] void reject_unset(std::string_view type, std::string_view member, std::string_view meaning);

/// What `pointer` points to. `name` is the parameter's, for the message if it is null.
template <class T>
T& required(T* pointer, std::string_view name) {
  if (!pointer) reject_null(name);
  return *pointer;
}

/// The caller's array, which may be null if it is empty.
template <class T>
std::span<T> required(T* data, std::size_t count, std::string_view name) {
  if (!data && count != 0) reject_null(name);
  return {data, count};
}

}  // namespace abut::c_api
