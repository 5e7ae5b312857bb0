// --skip-adjacent: most of a mesh's pairs are of faces that meet at a corner.
#pragma once

#include <memory>

#include "cli/search.hpp"
#include "io/dataset.hpp"

namespace abut::cli {

/// Whether two faces have a corner at the same place. Vertex numbers would not do: STL has none, and other
/// formats repeat a vertex along a crease or a seam.
bool share_a_vertex(const io::Dataset& first, const io::Dataset& second, Pair faces);

/// `search` without those pairs. The datasets must have their corners, and outlive the result.
std::unique_ptr<Search> without_adjacent(std::unique_ptr<Search> search, const io::Dataset& first,
                                         const io::Dataset& second);

}  // namespace abut::cli
