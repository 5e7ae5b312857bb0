#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace abut::detail {

template <class Signature>
class FunctionRef;

/// Borrows a function object, so that compiled code can call it without allocating.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
public:
  FunctionRef() = default;

  template <class Function>
    requires(!std::is_same_v<Function, FunctionRef>)
  FunctionRef(const Function& function) noexcept
      : function_(std::addressof(function)), call_([](const void* erased, Arguments... arguments) -> Result {
          return (*static_cast<const Function*>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(function_, std::forward<Arguments>(arguments)...);
  }
  explicit operator bool() const noexcept { return call_ != nullptr; }

private:
  const void* function_ = nullptr;
  Result (*call_)(const void*, Arguments...) = nullptr;
};

/// Wraps a caller's callback, which may return nothing, as one that returns whether to go on.
template <class Callback>
auto until_false(Callback& callback) {
  return [&callback](auto... arguments) -> bool {
    if constexpr (std::is_void_v<decltype(callback(arguments...))>) {
      callback(arguments...);
      return true;
    } else {
      return static_cast<bool>(callback(arguments...));
    }
  };
}

/// Wraps a caller's callback as one that returns a T: the greatest t or distance still of interest.
template <class T, class Callback>
auto returning_limit(Callback& callback) {
  return [&callback](const auto& hit) -> T {
    using Result = decltype(callback(hit));
    static_assert(std::is_convertible_v<Result, T> && !std::is_same_v<Result, bool>,
                  "the callback returns the greatest t or distance still of interest, or -1 to stop");
    return static_cast<T>(callback(hit));
  };
}

}  // namespace abut::detail
