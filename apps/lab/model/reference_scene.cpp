#include "lab/model/reference_scene.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <abut/bounds.hpp>

namespace abut::lab {
namespace {

using Body = scenes::Scene<2>::Body;

Rect reach_of(const scenes::Scene<2>& scene) {
  if (scene.boxes.empty()) return {{0, 0}, {10, 10}};
  Rect reach = widen(scene.boxes.front());
  for (const Box<2>& box : scene.boxes) reach = abut::bounds(reach, widen(box));
  for (std::size_t i = 0; i < scene.moving; ++i) {
    const auto& [centre, half, velocity, fence] = scene.bodies[i];
    reach = abut::bounds(reach, widen({{fence.min[0] - half[0], fence.min[1] - half[1]},
                                       {fence.max[0] + half[0], fence.max[1] + half[1]}}));
  }
  return reach;
}

}  // namespace

ReferenceScene::ReferenceScene(std::string_view name, std::size_t count) : name_(name) { resize(count); }

Snapshot ReferenceScene::snapshot() const {
  std::vector<Rect> boxes(size());
  std::ranges::transform(scene_.boxes, boxes.begin(), widen);
  return {.shapes = std::move(boxes), .noun = {"box", "boxes"}, .walls = extent_};
}

void ReferenceScene::step(double speed) {
  const auto scale_velocities = [this](double factor) {  // exactly, by a power of two
    for (Body& body : scene_.bodies)
      for (float& velocity : body.velocity) velocity *= static_cast<float>(factor);
  };
  scale_velocities(speed);
  scene_.step();
  scale_velocities(1 / speed);
}

void ReferenceScene::resize(std::size_t count) {
  scene_ = scenes::make<2>(name_, count);
  extent_ = reach_of(scene_);
}

/// The newcomer has the size and speed of a box that moves.
void ReferenceScene::add(Point at) {
  Body body{.centre = {}, .half = {0.5F, 0.5F}, .velocity = {0.05F, 0.05F}, .fence = {}};
  if (scene_.moving > 0) body = scene_.bodies[scene_.moving / 2];
  set_free(body, at);
  scene_.add(body);
  std::swap(scene_.bodies.back(), scene_.bodies[scene_.moving]);
  std::swap(scene_.boxes.back(), scene_.boxes[scene_.moving]);
  ++scene_.moving;
}

void ReferenceScene::move(std::size_t object, Point to) {
  Body& body = scene_.bodies[object];
  set_free(body, to);
  const auto [x, y] = body.centre;
  scene_.boxes[object] = {{x - body.half[0], y - body.half[1]}, {x + body.half[0], y + body.half[1]}};
}

void ReferenceScene::set_free(Body& body, Point at) const {
  for (std::size_t d = 0; d < 2; ++d) {
    body.fence.min[d] = static_cast<float>(extent_.min[d]) + body.half[d];
    body.fence.max[d] = std::max(static_cast<float>(extent_.max[d]) - body.half[d], body.fence.min[d]);
    body.centre[d] = static_cast<float>(std::clamp<double>(at[d], body.fence.min[d], body.fence.max[d]));
  }
}

void ReferenceScene::remove(std::size_t object) {
  scene_.bodies.erase(scene_.bodies.begin() + static_cast<std::ptrdiff_t>(object));
  scene_.boxes.erase(scene_.boxes.begin() + static_cast<std::ptrdiff_t>(object));
  if (object < scene_.moving) --scene_.moving;
}

}  // namespace abut::lab
