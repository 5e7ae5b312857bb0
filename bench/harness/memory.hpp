#pragma once

#include <cstddef>
#include <functional>

namespace abut::bench {

/// The most bytes that `work` held at once through operator new, on any thread.
std::size_t peak_bytes_in(const std::function<void()>& work);

}  // namespace abut::bench
