#pragma once

#include "lab/model/camera.hpp"
#include "lab/model/lab.hpp"
#include "window/window.hpp"

namespace abut::lab {

/// The part of the window where the scene plays, with its legend and labels.
class Stage {
public:
  /// The room to leave around the scene.
  static float margin();

  /// `message` joins the notices, unless it is empty.
  void draw(window::Window& window, const Lab& lab, const Camera& camera, const std::string& message);

private:
  window::Mesh scene_, overlay_;
};

}  // namespace abut::lab
