#pragma once

#include "lab/model/camera.hpp"
#include "lab/model/inspector.hpp"
#include "window/mesh.hpp"

namespace abut::lab {

/// Draws the candidate lines, the objects and their overlaps, in less detail the more there are.
void draw_objects(window::Mesh& mesh, const Frame& frame, const Camera& camera);

/// Marks the hovered object and its candidates.
void draw_hovered(window::Mesh& mesh, const Frame& frame, const Camera& camera);

}  // namespace abut::lab
