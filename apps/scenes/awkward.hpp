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

/// The same arguments always give the same boxes. Throws std::invalid_argument if there is no such layout.
template <std::size_t D>
std::vector<Box<D>> make_awkward(std::string_view name, std::size_t n);

}  // namespace abut::scenes
