// abut pairs --period
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include <abut/options.hpp>
#include <abut/periodic.hpp>

#include "cli/groups.hpp"
#include "io/dataset.hpp"

namespace abut::cli {

using ImagePairSink = std::function<void(std::span<const ImagePair<3>>)>;

/// Passes on, in batches, the pairs of one file or between two. In 2D the last shift is 0. `period` is one
/// length for all axes, a length for each, or the cell's vectors; 0 leaves an axis open.
void stream_in_period(const io::Dataset& first, const io::Dataset* second, const Labels& labels,
                      const std::vector<double>& period, const Options& options, const ImagePairSink& sink);

/// The nine numbers of the vectors of a cell that is given as a, b, c, alpha, beta and gamma, in degrees. As
/// in crystallography, a lies along x, and b in the plane of x and y. Empty if there is no such cell.
std::vector<double> vectors_of_lengths_and_angles(const std::vector<double>& parameters);

/// The dimensions of the shifts: those that `period` states, or else the file's.
std::size_t dimensions_of_period(const std::vector<double>& period, const io::Dataset& first);

/// The cell that `period` stands for. In 2D the last row and column are 0.
using CellVectors = std::array<io::Point, 3>;
CellVectors vectors_of_period(const std::vector<double>& period, std::size_t dimensions);

}  // namespace abut::cli
