// A test program that calls any of these has its operator new replaced by one that counts and can fail.
#pragma once

#include <cstddef>
#include <functional>

namespace abut::testing {

/// How many times `action` allocates.
std::size_t allocations_in(const std::function<void()>& action);

/// The most bytes that `action` holds at once, beyond what was held before it.
std::size_t peak_bytes_in(const std::function<void()>& action);

/// The bytes that the program holds now.
std::size_t live_bytes();

/// Runs `action`, failing its allocation number `nth` (from 0). True if it then threw std::bad_alloc.
bool fails_at_allocation(std::size_t nth, const std::function<void()>& action);

}  // namespace abut::testing
