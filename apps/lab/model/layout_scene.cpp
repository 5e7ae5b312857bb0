#include "lab/model/layout_scene.hpp"

#include <cmath>

#include "scenes/awkward.hpp"

namespace abut::lab {

Snapshot LayoutScene::snapshot() const {
  return {.shapes = boxes_, .noun = {"box", "boxes"}, .walls = extent_};
}

void LayoutScene::resize(std::size_t count) {
  boxes_.clear();
  for (const Box<2>& box : scenes::make_awkward<2>(name_, count)) boxes_.push_back(widen(box));
  // Only `outlier` and `world_box` reach so far, and with those boxes in view nothing else could be seen.
  constexpr double out_of_sight = 5e6;
  extent_ = finite_extent(boxes_, out_of_sight);
}

void LayoutScene::add(Point at) { boxes_.push_back(square_around(clamp(at, extent_), 0.5)); }

void LayoutScene::move(std::size_t object, Point to) {
  Rect& box = boxes_[object];
  const Point from = centre(clamp(box, extent_));
  to = clamp(to, extent_);
  for (std::size_t d = 0; d < 2; ++d) {
    box.min[d] += to[d] - from[d];
    box.max[d] += to[d] - from[d];
  }
}

void LayoutScene::remove(std::size_t object) {
  boxes_.erase(boxes_.begin() + static_cast<std::ptrdiff_t>(object));
}

}  // namespace abut::lab
