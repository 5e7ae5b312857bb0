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

  void step() override { scene_.step(); }
  void resize(std::size_t count) override;
  void add(Point at) override;
  void remove(std::size_t object) override;

private:
  std::string_view name_;
  scenes::Scene<2> scene_;
  Rect extent_{};  // of all that the boxes can reach, so that the view holds still
};

}  // namespace abut::lab
