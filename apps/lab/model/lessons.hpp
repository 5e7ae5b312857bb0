// The methods, in the order of the number keys, and what the lab says about each.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

#include <abut/method.hpp>

namespace abut::lab {

enum class Structure { none, grid, intervals, tree, bands };

struct Lesson {
  Method method;
  Structure structure;
  std::string_view title, explanation;
};

inline constexpr std::array<Lesson, all_methods.size()> lessons = {{
    {Method::brute_force, Structure::none, "Brute force",
     "Tests every object against every other: n(n-1)/2 pairs, however far apart they are. Twice the objects "
     "make four times the work."},
    {Method::spatial_hash, Structure::grid, "Spatial hash",
     "Files each object under every grid cell that it covers, and tests only the objects that share a cell. "
     "Empty cells cost nothing."},
    {Method::neighbor_grid, Structure::grid, "Neighbor grid",
     "Files each object under one cell only, and tests it against that cell and those around it. Objects "
     "too large for a cell go to a coarser grid."},
    {Method::sweep_and_prune, Structure::intervals, "Sweep and prune",
     "Keeps the ends of every object's intervals sorted along each axis. A pair can only begin or end when "
     "two ends swap places, so calm scenes are cheap."},
    {Method::quadtree, Structure::tree, "Quadtree",
     "Splits each crowded square into four (a cube into eight), so the cells are small only where the "
     "objects are many. Only nearby objects are tested."},
    {Method::kd_tree, Structure::tree, "k-d tree",
     "Cuts the objects into two halves along one axis, then cuts each half again. The cuts follow the "
     "objects, so the tree stays balanced however they cluster."},
    {Method::bvh, Structure::tree, "BVH",
     "Wraps groups of nearby objects in boxes, and groups of boxes in larger ones. Where two boxes miss each "
     "other, so does everything inside them."},
    {Method::automatic, Structure::bands, "Automatic",
     "The default. Cuts the scene into bands and sweeps along each, many boxes at a time. Up to about 300 "
     "objects it makes no bands: SIMD brute force is faster."},
}};

/// A method's place in `lessons`.
constexpr std::size_t lesson_number(Method method) {
  return static_cast<std::size_t>(std::ranges::find(lessons, method, &Lesson::method) - lessons.begin());
}

constexpr const Lesson& lesson_of(Method method) { return lessons[lesson_number(method)]; }

}  // namespace abut::lab
