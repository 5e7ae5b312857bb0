#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "lab/model/scene.hpp"
#include "scenes/random.hpp"

namespace abut::lab {

/// What stands in for a spinning bar in the search.
enum class Bound { box, circle };

/// Balls or spinning bars that bounce off four walls and pass through each other. The arena is 800 wide
/// until it is crowded, and then grows with their number: were it to fill up, the overlaps themselves would
/// grow as n squared, and so would the work of every method.
class Arena final : public Scene {
public:
  static Arena of_balls(std::size_t count) { return {Kind::balls, count}; }
  static Arena of_bars(std::size_t count) { return {Kind::bars, count}; }

  void set_bound(Bound bound) { bound_ = bound; }

  [[nodiscard]] std::unique_ptr<Scene> clone() const override { return std::make_unique<Arena>(*this); }
  [[nodiscard]] Snapshot snapshot() const override;
  [[nodiscard]] std::size_t size() const override { return bodies_.size(); }

  void step() override;
  void resize(std::size_t count) override;
  void add(Point at) override;
  void remove(std::size_t object) override;

private:
  enum class Kind { balls, bars };

  struct Body {
    Point centre, velocity;  // velocity and spin are per step
    double radius;           // of a ball, or of the circle that a bar turns in
    double angle, spin;
    std::uint8_t tint;
  };

  Arena(Kind kind, std::size_t count);

  Body random_body();
  /// Where a body's centre may be.
  [[nodiscard]] Rect room_for(const Body& body) const;
  void fit_walls_to(std::size_t count);
  [[nodiscard]] std::vector<Sphere<2, double>> circles() const;
  [[nodiscard]] std::vector<Rect> refitted_boxes() const;

  Kind kind_;
  Bound bound_ = Bound::box;
  double side_ = 800;
  std::vector<Body> bodies_;
  scenes::Random random_{1};
};

}  // namespace abut::lab
