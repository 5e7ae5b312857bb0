#pragma once

#include <cstdint>

#include <abut/pair.hpp>

#include "support/list.hpp"

namespace abut::detail {

/// The pairs of slots that a step has found to begin or to end, in any order and perhaps more than once. Each
/// is a Pair with which of the two it did below its `b`, so that one sort serves both kinds.
using Events = List<Pair>;

inline Pair event_of(Pair pair, bool began) { return {pair.a, pair.b << 1 | std::uint32_t{began}}; }
inline Pair pair_of(Pair event) { return {event.a, event.b >> 1}; }
inline bool is_beginning(Pair event) { return (event.b & 1) != 0; }

}  // namespace abut::detail
