#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "lab/model/geometry.hpp"
#include "lab/model/snapshot.hpp"

namespace abut::lab {

/// The most objects that a generated scene grows to.
inline constexpr std::size_t most_objects = 200'000;

/// Objects, and how they move.
class Scene {
public:
  virtual ~Scene() = default;

  [[nodiscard]] virtual std::unique_ptr<Scene> clone() const = 0;
  /// Not yet projected.
  [[nodiscard]] virtual Snapshot snapshot() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual std::size_t capacity() const { return most_objects; }
  [[nodiscard]] virtual bool moves() const { return true; }
  /// Whether `add` and `move` do anything.
  [[nodiscard]] virtual bool editable() const { return true; }
  /// What the user knows an object by.
  [[nodiscard]] virtual std::string name_of(std::size_t object) const { return std::to_string(object); }

  /// Advances a sixtieth of a second, times `speed`, which is a power of two.
  virtual void step(double speed) = 0;
  /// `count` is at most the capacity.
  virtual void resize(std::size_t count) = 0;
  /// Adds an object at the point, or as near as the scene allows. The scene is below its capacity.
  virtual void add(Point at) = 0;
  /// Puts an object's middle at the point, or as near as the scene allows.
  virtual void move(std::size_t object, Point to) = 0;
  virtual void remove(std::size_t object) = 0;
};

std::shared_ptr<const Snapshot> snapshot_of(const Scene& scene, Projection projection);

/// For a scene with no past. Its next frame stands in for the one before, as if it were played backward.
Moment moment_of(const Scene& scene, Projection projection, double speed);

}  // namespace abut::lab
