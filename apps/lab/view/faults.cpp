#include "lab/view/faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "lab/view/theme.hpp"

namespace abut::lab {
namespace {

constexpr std::size_t most_faults_named = 30;

std::string label_of(const Fault& fault) {
  if (fault.kind == Fault::Kind::repeated) return fmt::format("{} times", fault.times);
  return fault.kind == Fault::Kind::missed ? "missed" : "no overlap";
}

}  // namespace

void draw_faults(window::Mesh& mesh, std::span<const Fault> faults, const Snapshot& snapshot,
                 const Camera& camera) {
  const auto meeting_place = [&](const Fault& fault) {
    return clamp(clamp(snapshot.outlines[fault.pair.a], snapshot.outlines[fault.pair.b]), snapshot.extent);
  };
  const auto in_view = [&](const Fault& fault) { return meets(meeting_place(fault), camera.view()); };
  const bool named = static_cast<std::size_t>(std::ranges::count_if(faults, in_view)) <= most_faults_named;

  const WithFont small(Font::small);
  for (const Fault& fault : faults) {
    if (!in_view(fault)) continue;
    const Color color = fault.kind == Fault::Kind::repeated ? colors::repeated : colors::missed;
    const Area area = camera.to_area(meeting_place(fault));
    const float around = std::min(std::hypot(area.width(), area.height()) / 2 + px(10), px(36));
    const float radius = named ? around : px(8);
    mesh.disc(area.centre(), radius, color.faded(0.18F));
    mesh.ring(area.centre(), radius, color, named ? 2.5F : 1.5F);
    Point from = snapshot.anchor(fault.pair.a), to = snapshot.anchor(fault.pair.b);
    if (fault.kind == Fault::Kind::invented && camera.clip(from, to))
      mesh.line(camera.to_pixel(from), camera.to_pixel(to), color);
    if (!named) continue;
    // Off to the side of the line between the two, where it hides neither's number.
    const Pixel along = camera.to_area(snapshot.outlines[fault.pair.b]).centre() -
                        camera.to_area(snapshot.outlines[fault.pair.a]).centre();
    const std::string label = label_of(fault);
    const float side = along.x * along.y > 0 ? -1.0F : 1.0F;
    const Pixel offset{side * (0.6F * radius + width_of(label) / 2 + px(6)), 0.6F * radius + px(10)};
    draw_chip(*ImGui::GetBackgroundDrawList(), area.centre() + offset, label, color, colors::backdrop);
  }
}

}  // namespace abut::lab
