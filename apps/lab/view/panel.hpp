#pragma once

#include "lab/model/lab.hpp"
#include "window/input.hpp"

namespace abut::lab {

/// The figures beside the stage: this frame's counts, the method, and every method side by side.
class Panel {
public:
  void draw(Lab& lab, window::Area area);

private:
  void draw_plots(const Lab& lab);

  bool logarithmic_ = false;
};

}  // namespace abut::lab
