#include "lab/model/scene.hpp"

#include <utility>

namespace abut::lab {

std::shared_ptr<const Snapshot> snapshot_of(const Scene& scene, Projection projection) {
  Snapshot snapshot = scene.snapshot();
  snapshot.project(projection);
  return std::make_shared<const Snapshot>(std::move(snapshot));
}

Moment moment_of(const Scene& scene, Projection projection, double speed) {
  if (!scene.moves()) return {snapshot_of(scene, projection)};
  const std::unique_ptr<Scene> next = scene.clone();
  next->step(speed);
  return {snapshot_of(scene, projection), snapshot_of(*next, projection)};
}

}  // namespace abut::lab
