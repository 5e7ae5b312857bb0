// abut pairs --period
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include <abut/options.hpp>
#include <abut/periodic.hpp>

#include "io/dataset.hpp"

namespace abut::cli {

/// The pairs of one file, or between two, within their groups if they have any. In 2D the last shift is 0.
/// `period` is one length for all axes, a length for each, or the cell's vectors; 0 leaves an axis open.
std::vector<ImagePair<3>> find_in_period(const io::Dataset& first, const io::Dataset* second,
                                         const std::vector<double>& period, const Options& options);

/// The dimensions of the shifts: those that `period` states, or else the file's.
std::size_t dimensions_of_period(const std::vector<double>& period, const io::Dataset& first);

/// The cell that `period` stands for. In 2D the last row and column are 0.
using CellVectors = std::array<io::Point, 3>;
CellVectors vectors_of_period(const std::vector<double>& period, std::size_t dimensions);

}  // namespace abut::cli
