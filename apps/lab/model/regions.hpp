// Which objects lie in which cells. The library reports only where the cells are.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lab/model/searcher.hpp"
#include "lab/model/snapshot.hpp"

namespace abut::lab {

/// Those of one depth keep their order.
void sort_outermost_first(std::vector<Region>& regions);

/// Sets the load of each of a grid's cells.
void count_loads(std::span<Region> cells, const Snapshot& snapshot, Filing filing);

/// The indices of the cells, nodes or bands that hold an object. `regions` come outermost first.
std::vector<std::uint32_t> regions_holding(std::span<const Region> regions, const Snapshot& snapshot,
                                           std::uint32_t object, Filing filing);

}  // namespace abut::lab
