#pragma once

#include "lab/model/geometry.hpp"
#include "window/input.hpp"

namespace abut::lab {

using window::Area;
using window::Pixel;

/// Maps the plane to the window. It keeps the whole scene in view until the user pans or zooms.
class Camera {
public:
  /// Called every frame. The scene is fitted into `stage`, less `margin` on each side.
  void frame(const Rect& extent, Area stage, float margin);

  void fit() { following_ = true; }
  void look_at(const Rect& rect);
  void pan(Pixel by);
  /// The point under `about` stays there.
  void zoom(double factor, Pixel about);

  [[nodiscard]] Area stage() const { return stage_; }
  [[nodiscard]] Rect view() const { return spanning(to_point(stage_.min), to_point(stage_.max)); }
  [[nodiscard]] double pixels_per_unit() const { return scale_; }

  [[nodiscard]] Point to_point(Pixel pixel) const;
  /// For a point in or near the view.
  [[nodiscard]] Pixel to_pixel(Point point) const {
    return stage_.centre() + Pixel{static_cast<float>((point[0] - centre_[0]) * scale_),
                                   static_cast<float>((centre_[1] - point[1]) * scale_)};
  }
  /// For any rectangle, even an infinite one: edges that are out of view are brought in to just outside it.
  [[nodiscard]] Area to_area(const Rect& rect) const {
    const Rect part = clamp(rect, surroundings_);
    return {to_pixel({part.min[0], part.max[1]}), to_pixel({part.max[0], part.min[1]})};
  }
  /// Shortens a segment to its part in view. False if it has none.
  [[nodiscard]] bool clip(Point& from, Point& to) const;

private:
  [[nodiscard]] double scale_to_fit(const Rect& rect) const;
  void place(Point centre, double scale);

  Area stage_{{0, 0}, {800, 800}};
  float margin_ = 0;
  bool following_ = true;
  double fitted_scale_ = 1;
  Point centre_{};
  double scale_ = 1;
  Rect surroundings_{};  // the view and a little more
};

}  // namespace abut::lab
