// The bars above and below the stage. Each wraps to fit its width, and returns its height.
#pragma once

#include "lab/model/controls.hpp"
#include "lab/model/lab.hpp"

namespace abut::lab {

float draw_toolbar(Lab& lab, Controls& controls, float width);

/// `corner` is the bottom right of the list.
float draw_key_list(const Lab& lab, Pixel corner);

}  // namespace abut::lab
