#pragma once

#include <span>

#include "lab/model/camera.hpp"
#include "lab/model/faults.hpp"
#include "window/mesh.hpp"

namespace abut::lab {

/// Rings each pair that a method got wrong, and where they are few, says how.
void draw_faults(window::Mesh& mesh, std::span<const Fault> faults, const Snapshot& snapshot,
                 const Camera& camera);

}  // namespace abut::lab
