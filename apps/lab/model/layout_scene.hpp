#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "lab/model/scene.hpp"

namespace abut::lab {

/// One of the awkward layouts, which stand still. Resizing makes it afresh.
class LayoutScene final : public Scene {
public:
  /// `name` must outlive the scene.
  LayoutScene(std::string_view name, std::size_t count) : name_(name) { resize(count); }

  [[nodiscard]] std::unique_ptr<Scene> clone() const override { return std::make_unique<LayoutScene>(*this); }
  [[nodiscard]] Snapshot snapshot() const override;
  [[nodiscard]] std::size_t size() const override { return boxes_.size(); }
  [[nodiscard]] bool moves() const override { return false; }

  void step(double /*speed*/) override {}
  void resize(std::size_t count) override;
  void add(Point at) override;
  void move(std::size_t object, Point to) override;
  void remove(std::size_t object) override;

private:
  std::string_view name_;
  std::vector<Rect> boxes_;
  Rect extent_{};  // as made, so that the view holds still under a drag
};

}  // namespace abut::lab
