#pragma once

#include "lab/model/camera.hpp"
#include "lab/model/lab.hpp"
#include "window/mesh.hpp"

namespace abut::lab {

/// Draws the scene as a search has left it at the present step. The lab must have a trace.
void draw_step(window::Mesh& mesh, const Lab& lab, const Camera& camera);

}  // namespace abut::lab
