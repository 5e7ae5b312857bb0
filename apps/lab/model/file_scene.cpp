#include "lab/model/file_scene.hpp"

#include <algorithm>
#include <utility>

namespace abut::lab {

FileScene::FileScene(std::shared_ptr<const io::Dataset> file) : file_(std::move(file)) { resize(capacity()); }

Snapshot FileScene::snapshot() const {
  const auto sample = [&]<class Shape>(const std::vector<Shape>& all) -> Shapes {
    std::vector<Shape> shapes(size());
    std::ranges::transform(shown_, shapes.begin(), [&](std::uint32_t index) { return all[index]; });
    return shapes;
  };
  const Noun round = is_3d(file_->shapes) ? Noun{"sphere", "spheres"} : Noun{"circle", "circles"};
  return {.shapes = std::visit(sample, file_->shapes),
          .noun = is_round(file_->shapes) ? round : Noun{"box", "boxes"}};
}

void FileScene::resize(std::size_t count) {
  const std::uint64_t all = capacity();
  shown_.resize(count);
  for (std::size_t i = 0; i < count; ++i) shown_[i] = static_cast<std::uint32_t>(i * all / count);
}

void FileScene::remove(std::size_t object) {
  shown_.erase(shown_.begin() + static_cast<std::ptrdiff_t>(object));
}

}  // namespace abut::lab
