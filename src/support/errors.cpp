#include "support/errors.hpp"

#include <cstdio>
#include <cstdlib>

namespace abut {

Error::Error(Cause cause, std::size_t index, const std::string& message)
    : std::invalid_argument(message), cause_(cause), index_(index) {}

void detail::fail([[maybe_unused]] Error::Cause cause, [[maybe_unused]] std::size_t index,
                  const std::string& message) {
  // By default Emscripten compiles `throw` but no `catch`, and an exception reaches the page as a bare
  // number.
#if !defined(__cpp_exceptions) || (defined(__EMSCRIPTEN__) && !defined(__WASM_EXCEPTIONS__))
  std::fprintf(stderr, "abut: %s\n", message.c_str());
#endif
#ifdef __cpp_exceptions
  throw Error(cause, index, message);
#else
  std::abort();
#endif
}

}  // namespace abut
