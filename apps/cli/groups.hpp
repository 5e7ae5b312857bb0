// The labels of --group-by, as numbers for the library.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "io/dataset.hpp"

namespace abut::cli {

/// A number for each shape of each file.
using Labels = std::array<std::vector<std::uint32_t>, 2>;

/// Equal labels get the same number in both files, in the order in which they first appear.
Labels number_labels(const io::TextColumn& first, const io::TextColumn& second);

}  // namespace abut::cli
