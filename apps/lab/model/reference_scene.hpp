#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "lab/model/scene.hpp"
#include "scenes/scenes.hpp"

namespace abut::lab {

/// One of the benchmark's 2D scenes. Its layout depends on its size, so resizing makes it afresh.
class ReferenceScene final : public Scene {
public:
  /// `name` must outlive the scene.
  ReferenceScene(std::string_view name, std::size_t count);

  [[nodiscard]] std::unique_ptr<Scene> clone() const override {
    return std::make_unique<ReferenceScene>(*this);
  }
  [[nodiscard]] Snapshot snapshot() const override;
  [[nodiscard]] std::size_t size() const override { return scene_.bodies.size(); }

  void step(double speed) override;
  void resize(std::size_t count) override;
  void add(Point at) override;
  void move(std::size_t object, Point to) override;
  void remove(std::size_t object) override;

private:
  /// Puts a body at the point, and gives it the run of the whole scene.
  void set_free(scenes::Scene<2>::Body& body, Point at) const;

  std::string_view name_;
  scenes::Scene<2> scene_;
  Rect extent_{};  // of all that the boxes can reach, so that the view holds still
};

}  // namespace abut::lab
