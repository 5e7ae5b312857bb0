#include "support/assert.hpp"

#include <cstdio>
#include <cstdlib>

namespace abut::detail {

void assertion_failed(const char* condition, const char* file, int line) noexcept {
  std::fprintf(stderr, "%s:%d: abut's invariant does not hold: %s\n", file, line, condition);
  std::abort();
}

}  // namespace abut::detail
