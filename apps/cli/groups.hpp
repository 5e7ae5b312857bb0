// Which records may pair: the labels of --group-by and the images of COCO, as numbers for the library.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cli/commands.hpp"
#include "io/dataset.hpp"

namespace abut::cli {

/// A number for each shape of each file. Both lists are empty if all the shapes are one group.
using Labels = std::array<std::vector<std::uint32_t>, 2>;

/// Records that agree in every label get the same number, counted from 0 over both files. `second` may be
/// null. Throws if two files share no label, or if it is unclear whether two labels are the same.
Labels label_shapes(const PairsCommand& command, const io::Dataset& first, const io::Dataset* second);

}  // namespace abut::cli
