#include "lab/model/camera.hpp"

#include <algorithm>
#include <cmath>

namespace abut::lab {
namespace {

// How far the user may zoom, against the whole scene.
constexpr double farthest = 0.1, closest = 1e9;

}  // namespace

void Camera::frame(const Rect& extent, Area stage, float margin) {
  stage_ = stage;
  margin_ = margin;
  fitted_scale_ = scale_to_fit(extent);
  place(following_ ? centre(extent) : centre_, following_ ? fitted_scale_ : scale_);
}

void Camera::look_at(const Rect& rect) {
  following_ = false;
  place(centre(rect), scale_to_fit(rect));
}

void Camera::pan(Pixel by) {
  following_ = false;
  place(to_point(stage_.centre() - by), scale_);
}

void Camera::zoom(double factor, Pixel about) {
  following_ = false;
  const Point fixed = to_point(about);
  place(centre_, scale_ * factor);
  const Point drifted = to_point(about);
  place({centre_[0] + (fixed[0] - drifted[0]), centre_[1] + (fixed[1] - drifted[1])}, scale_);
}

Point Camera::to_point(Pixel pixel) const {
  const Pixel offset = pixel - stage_.centre();
  return {centre_[0] + offset.x / scale_, centre_[1] - offset.y / scale_};
}

bool Camera::clip(Point& from, Point& to) const {
  if (!meets(spanning(from, to), surroundings_)) return false;
  double enter = 0, leave = 1;
  for (std::size_t d = 0; d < 2; ++d) {
    if (from[d] == to[d]) continue;
    const double low = (surroundings_.min[d] - from[d]) / (to[d] - from[d]);
    const double high = (surroundings_.max[d] - from[d]) / (to[d] - from[d]);
    enter = std::max(enter, std::min(low, high));
    leave = std::min(leave, std::max(low, high));
  }
  const auto along = [from, to](double t) -> Point {
    return {std::lerp(from[0], to[0], t), std::lerp(from[1], to[1], t)};
  };
  from = along(enter);
  to = along(leave);
  return enter <= leave;
}

double Camera::scale_to_fit(const Rect& rect) const {
  const double across = std::max(stage_.width() - 2 * margin_, 1.0F);
  const double up = std::max(stage_.height() - 2 * margin_, 1.0F);
  return 1 / std::max({width(rect) / across, height(rect) / up, 1e-200});
}

void Camera::place(Point centre, double scale) {
  centre_ = centre;
  scale_ = std::clamp(scale, fitted_scale_ * farthest, fitted_scale_ * closest);
  const Area around = stage_.grown(8);
  surroundings_ = spanning(to_point(around.min), to_point(around.max));
}

}  // namespace abut::lab
