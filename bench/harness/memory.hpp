#pragma once

#include <cstddef>
#include <functional>

namespace abut::bench {

struct HeapUse {
  std::size_t peak;  ///< The most bytes held at once.
  std::size_t kept;  ///< Those still held at the end.
};

/// What `work` took through operator new, on any thread. It must free nothing that it did not take.
HeapUse heap_use_of(const std::function<void()>& work);

}  // namespace abut::bench
