// Every method's name, and the way to make it.
#include <string_view>

#include <abut/method.hpp>

#include "search/broad_phase.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"

// The table of methods: enumerator, name, and the factory that ABUT_DEFINE_METHOD defines.
#define ABUT_METHODS(ROW)                                       \
  ROW(automatic, "auto", make_automatic)                        \
  ROW(brute_force, "brute-force", make_brute_force)             \
  ROW(spatial_hash, "spatial-hash", make_spatial_hash)          \
  ROW(neighbor_grid, "neighbor-grid", make_neighbor_grid)       \
  ROW(sweep_and_prune, "sweep-and-prune", make_sweep_and_prune) \
  ROW(quadtree, "quadtree", make_quadtree)                      \
  ROW(kd_tree, "kd-tree", make_kd_tree)                         \
  ROW(bvh, "bvh", make_bvh)

namespace abut {

std::string_view name(Method method) noexcept {
#define ABUT_NAME(METHOD, NAME, FACTORY) \
  if (method == Method::METHOD) return NAME;
  ABUT_METHODS(ABUT_NAME)
  return "unknown";
}

namespace detail {

#define ABUT_DECLARE(METHOD, NAME, FACTORY) \
  template <std::size_t D, class T>         \
  BroadPhasePtr<D, T> FACTORY();
ABUT_METHODS(ABUT_DECLARE)  // NOLINT(readability-redundant-declaration): of the two in the header

template <std::size_t D, class T>
BroadPhasePtr<D, T> make_broad_phase(Method method) {
#define ABUT_MAKE(METHOD, NAME, FACTORY) \
  if (method == Method::METHOD) return FACTORY<D, T>();
  ABUT_METHODS(ABUT_MAKE)
  ABUT_ASSERT(false);  // the options were validated
  return nullptr;
}

ABUT_INSTANTIATE_FUNCTION(make_broad_phase);

}  // namespace detail
}  // namespace abut
