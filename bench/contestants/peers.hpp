// The other libraries, as far as this build found them.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "contestants/index.hpp"
#include "contestants/peer.hpp"
#include "harness/settings.hpp"

namespace abut::bench {

inline constexpr std::array<std::string_view, 5> peer_names = {"CGAL", "Box2D 2.4", "Bullet", "Boost",
                                                               "Embree"};
inline constexpr std::array<std::string_view, 3> index_names = {"Box2D 2.4", "Bullet", "Boost"};

/// CGAL with a cutoff of 100, or null.
template <std::size_t D>
BoxContestant<D> make_yardstick(const Settings& settings);

/// Every way to use every peer.
template <std::size_t D>
PeerSettings<D> peer_settings();

/// Null if that peer is not there. The boxes must outlive the index.
template <std::size_t D>
std::unique_ptr<Index<D>> make_peer_index(std::string_view peer, std::span<const Box<D>> boxes);

}  // namespace abut::bench
