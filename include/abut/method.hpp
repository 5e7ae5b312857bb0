#pragma once

#include <array>
#include <string_view>

#include <abut/detail/export.h>

namespace abut {

/// How pairs are searched for. Every method finds the same pairs; `automatic` is the tuned one.
enum class Method {
  automatic,
  brute_force,
  spatial_hash,
  neighbor_grid,
  sweep_and_prune,
  quadtree,  ///< an octree in 3D
  kd_tree,
  bvh,
};

inline constexpr std::array all_methods = {
    Method::automatic,       Method::brute_force, Method::spatial_hash, Method::neighbor_grid,
    Method::sweep_and_prune, Method::quadtree,    Method::kd_tree,      Method::bvh};

/// The name that the command line takes: "auto", "brute-force", "kd-tree"... It ends in a null character.
[[nodiscard]] ABUT_API std::string_view name(Method method) noexcept;

}  // namespace abut
