// Awkward but legitimate layouts, each with O(n) overlapping pairs. They break naive methods.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include <abut/shapes.hpp>

namespace abut::scenes {

inline constexpr std::array<std::string_view, 15> awkward_names = {
    "row_x",   "cross",  "outlier",  "ground", "world_box", "planks", "tiles", "points",
    "fractal", "frames", "diagonal", "shell",  "two_sizes", "sheets", "rods"};

/// In the order of `awkward_names`.
inline constexpr std::array<std::string_view, awkward_names.size()> awkward_summaries = {
    "one long row, as in a side-scroller",
    "rows that cross, like traffic on two roads",
    "an even crowd, and two boxes enormously far away",
    "an even crowd on an infinite floor",
    "eight distant towns, and one box over them all",
    "stacks of long thin boxes, one for each direction",
    "a tile map, whose edges touch exactly",
    "boxes of no size, several to a spot",
    "ever smaller boxes toward the middle",
    "walls within walls",
    "a staircase, which looks evenly filled along each axis",
    "a hollow ring",
    "a cloud of tiny boxes among ones 1,000 times as wide",
    "floors as wide as the world, with things on them",
    "long rods that pass between each other"};

/// The same arguments always give the same boxes. Throws std::invalid_argument if there is no such layout.
template <std::size_t D>
std::vector<Box<D>> make_awkward(std::string_view name, std::size_t n);

}  // namespace abut::scenes
