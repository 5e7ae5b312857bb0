#include "lab/model/regions.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include <abut/pair_finder.hpp>

namespace abut::lab {
namespace {

/// Whether a method may have filed an object's box under a region. docs/methods.md gives their rules.
bool holds(const Solid& region, const Solid& box, Filing filing, bool is_3d) {
  for (std::size_t d = 0; d < (is_3d ? 3 : 2); ++d) {
    const double low = region.min[d], high = region.max[d], middle = box.min[d] / 2 + box.max[d] / 2;
    bool on_axis = box.min[d] < high && low <= box.max[d];  // it reaches in
    if (filing == Filing::corner)                           // it starts here, and ends by the next cell
      on_axis = low <= box.min[d] && box.min[d] < high && box.max[d] < high + (high - low);
    if (filing == Filing::centre) on_axis = low <= middle && middle <= high;
    if (filing == Filing::whole) on_axis = low <= box.min[d] && box.max[d] <= high;
    if (!on_axis) return false;
  }
  return true;
}

}  // namespace

void sort_outermost_first(std::vector<Region>& regions) {
  std::map<int, std::vector<Region>> levels;
  for (const Region& region : regions) levels[region.depth].push_back(region);
  regions.clear();
  for (const auto& [depth, level] : levels) regions.insert(regions.end(), level.begin(), level.end());
}

void count_loads(std::span<Region> cells, const Snapshot& snapshot, Filing filing) {
  std::vector<Solid> boxes(cells.size()), objects(snapshot.size());
  std::ranges::transform(cells, boxes.begin(), &Region::box);
  for (std::size_t object = 0; object < objects.size(); ++object) objects[object] = snapshot.bounds(object);

  // The neighbor grid files an object on the finest level that holds it, and the finest cells come last.
  std::vector<std::optional<std::uint32_t>> homes(objects.size());
  PairFinder<3, double>().stream(boxes, objects, [&](std::span<const Pair> pairs) {
    for (const auto [cell, object] : pairs) {
      if (!holds(boxes[cell], objects[object], filing, is_3d(snapshot.shapes))) continue;
      if (filing == Filing::corner)
        homes[object] = std::max(homes[object].value_or(0), cell);
      else
        ++cells[cell].load;
    }
  });
  for (const std::optional<std::uint32_t> home : homes)
    if (home) ++cells[*home].load;
}

std::vector<std::uint32_t> regions_holding(std::span<const Region> regions, const Snapshot& snapshot,
                                           std::uint32_t object, Filing filing) {
  const Solid box = snapshot.bounds(object);
  std::vector<std::uint32_t> holders;
  for (std::uint32_t i = 0; i < regions.size(); ++i)
    if (holds(regions[i].box, box, filing, is_3d(snapshot.shapes))) holders.push_back(i);
  if (filing == Filing::corner && !holders.empty()) return {holders.back()};
  return holders;
}

}  // namespace abut::lab
