#pragma once

#include "lab/model/camera.hpp"
#include "lab/model/lab.hpp"

namespace abut::lab {

float memory_strip_height();

/// Under the stage while stepping: the lists that the method has in memory, and a sentence on the step.
void draw_memory_strip(const Lab& lab, const Camera& camera, Area area);

}  // namespace abut::lab
