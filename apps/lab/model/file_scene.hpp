#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/dataset.hpp"
#include "lab/model/scene.hpp"

namespace abut::lab {

/// A file's shapes, or an evenly spaced sample of them. They stand still.
class FileScene final : public Scene {
public:
  explicit FileScene(std::shared_ptr<const io::Dataset> file);

  [[nodiscard]] std::unique_ptr<Scene> clone() const override { return std::make_unique<FileScene>(*this); }
  [[nodiscard]] Snapshot snapshot() const override;
  [[nodiscard]] std::size_t size() const override { return shown_.size(); }
  [[nodiscard]] std::size_t capacity() const override { return file_->size(); }
  [[nodiscard]] bool moves() const override { return false; }
  /// The file says where its shapes are.
  [[nodiscard]] bool editable() const override { return false; }
  [[nodiscard]] std::string name_of(std::size_t object) const override { return file_->name(shown_[object]); }

  void step(double /*speed*/) override {}
  void resize(std::size_t count) override;
  void add(Point /*at*/) override {}
  void move(std::size_t /*object*/, Point /*to*/) override {}
  void remove(std::size_t object) override;

private:
  std::shared_ptr<const io::Dataset> file_;
  std::vector<std::uint32_t> shown_;  // indices into the file's shapes
};

}  // namespace abut::lab
