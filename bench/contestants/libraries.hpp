// What each library's own file defines. A file is compiled only if its library is found.
#pragma once

#include <cstddef>

#include "contestants/peer.hpp"

namespace abut::bench {

template <std::size_t D>
BoxContestant<D> make_cgal(std::ptrdiff_t cutoff);

}  // namespace abut::bench
