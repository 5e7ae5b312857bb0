// The other libraries, as far as this build found them.
#pragma once

#include <cstddef>

#include "contestants/peer.hpp"
#include "harness/settings.hpp"

namespace abut::bench {

/// CGAL at one fixed setting. Null if CGAL was not found, or if the settings leave it out.
template <std::size_t D>
BoxContestant<D> make_yardstick(const Settings& settings);

}  // namespace abut::bench
