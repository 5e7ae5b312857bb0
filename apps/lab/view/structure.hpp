// Draws what a method built.
#pragma once

#include <cstdint>
#include <string>

#include "lab/model/camera.hpp"
#include "lab/model/inspector.hpp"
#include "lab/view/theme.hpp"

namespace abut::lab {

/// What the colours of a structure stand for.
struct StructureKey {
  std::string quantity{};  ///< empty if they stand for nothing
  std::uint32_t least = 0, most = 0;
  Color (*color)(float share) = nullptr;
  bool too_fine = false;  ///< some cells in view were left out
};

/// Cells, nodes or bands, to go under the objects.
StructureKey draw_regions(window::Mesh& mesh, const Frame& frame, const Camera& camera);

/// Sweep and prune's intervals, in gutters along the stage's left and bottom edges.
void draw_intervals(window::Mesh& mesh, const Frame& frame, const Camera& camera, float gutter);

Color color_of(const Snapshot& snapshot, std::size_t object);

}  // namespace abut::lab
