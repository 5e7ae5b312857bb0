add_library(abut)
add_library(abut::abut ALIAS abut)

target_sources(abut PRIVATE
  support/assert.cpp
  support/bit_lists.cpp
  support/flush_mode.cpp
  support/workers.cpp

  geometry/bounds.cpp
  geometry/cast_pair.cpp
  geometry/casts.cpp
  geometry/exact_test.cpp
  geometry/impacts.cpp
  geometry/lattice.cpp
  geometry/overlaps.cpp
  geometry/search_boxes.cpp
  geometry/validation.cpp

  search/all_pairs.cpp
  search/brute_force.cpp
  search/images.cpp
  search/ordered_jobs.cpp
  search/pair_output.cpp
  search/sort_pairs.cpp

  tree/curve_order.cpp
  tree/dynamic_tree.cpp
  tree/fit_leaves.cpp
  tree/morton.cpp
  tree/packing.cpp
  tree/placement.cpp
  tree/probes.cpp
  tree/walks.cpp
  tree/wide_search.cpp
  tree/wide_tree.cpp

  automatic/automatic.cpp
  automatic/cell_index.cpp
  automatic/coarse.cpp
  automatic/plan.cpp
  automatic/prober.cpp
  automatic/sample.cpp
  automatic/searcher.cpp
  automatic/sweep.cpp
  automatic/sweep_list.cpp
  automatic/tile_bins.cpp
  automatic/tile_sweeper.cpp
  automatic/tiling.cpp

  methods/bvh.cpp
  methods/kd_tree.cpp
  methods/neighbor_grid.cpp
  methods/parts/grid.cpp
  methods/parts/loose_tree.cpp
  methods/parts/oversized.cpp
  methods/quadtree.cpp
  methods/registry.cpp
  methods/spatial_hash.cpp
  methods/sweep_and_prune.cpp

  finder/check_shapes.cpp
  finder/finder.cpp
  finder/group_search.cpp
  finder/impact_search.cpp
  finder/neighbors/neighbor_finder.cpp
  finder/neighbors/point_grid.cpp
  finder/neighbors/scan.cpp
  finder/pair_finder.cpp
  finder/periodic_search.cpp

  world/index/contact_index.cpp
  world/index/index.cpp
  world/index/queries.cpp
  world/index/slot_batch.cpp
  world/saving/checksum.cpp
  world/saving/load.cpp
  world/saving/reader.cpp
  world/saving/save.cpp
  world/state/contact_store.cpp
  world/state/objects.cpp
  world/state/overwrite.cpp
  world/state/pair_merge.cpp
  world/state/pair_set.cpp
  world/state/state.cpp
  world/step/around_changes.cpp
  world/step/choose.cpp
  world/step/filtered_search.cpp
  world/step/motion.cpp
  world/step/near_pairs.cpp
  world/step/stepper.cpp
  world/step/workspace.cpp
  world/world.cpp

  c_api/boundary.cpp
  c_api/finder.cpp
  c_api/neighbors.cpp
  c_api/options.cpp
  c_api/world.cpp
  c_api/world_queries.cpp
)

# Highway includes a kernel's file again for each instruction set, so it cannot share a unit with others.
get_target_property(sources abut SOURCES)
foreach(source IN LISTS sources)
  file(STRINGS ${source} is_kernel REGEX "hwy/foreach_target.h" LIMIT_COUNT 1)
  if(is_kernel)
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endforeach()

target_compile_features(abut PUBLIC cxx_std_20)
target_include_directories(abut
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(abut PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
abut_set_warnings(abut)
abut_exact_arithmetic(abut)

if(ABUT_ASSERTIONS)
  target_compile_definitions(abut PRIVATE ABUT_ASSERTIONS)
else()
  target_compile_definitions(abut PRIVATE $<$<CONFIG:Debug,Sanitize>:ABUT_ASSERTIONS>)
endif()

if(BUILD_SHARED_LIBS)
  target_compile_definitions(abut PUBLIC ABUT_SHARED PRIVATE ABUT_BUILDING)
endif()

find_package(hwy 1.0 CONFIG REQUIRED)
target_link_libraries(abut PRIVATE hwy::hwy)
# The kernels keep vectors in arrays, which the scalable instruction sets forbid. SSSE3 only costs build time.
target_compile_definitions(abut PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

if(ABUT_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    # One file uses OpenMP. The others compile the same without it, so such builds share a compiler cache.
    set_source_files_properties(support/workers.cpp PROPERTIES
      COMPILE_FLAGS "${OpenMP_CXX_FLAGS}" INCLUDE_DIRECTORIES "${OpenMP_CXX_INCLUDE_DIRS}")
    target_link_libraries(abut PRIVATE $<LINK_ONLY:OpenMP::OpenMP_CXX>)
  endif()
endif()
