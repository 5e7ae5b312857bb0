#include "lab/view/method_options.hpp"

#include <algorithm>

#include "lab/model/controls.hpp"
#include "lab/model/wording.hpp"
#include "lab/view/theme.hpp"

namespace abut::lab {

void draw_cell_size(Lab& lab, float left) {
  const std::optional<CellSizes> sizes = cell_sizes(lab);
  if (!sizes) return;
  // As a multiple of the least size, since ImGui's logarithmic slider is coarse near zero.
  auto multiple = static_cast<float>(sizes->present / sizes->least);
  const auto most = static_cast<float>(std::min(sizes->most / sizes->least, 1e30));
  ImGui::SameLine(left);
  ImGui::SetNextItemWidth(-px(72));
  if (log_slider("##cell size", multiple, most, "Cell size " + abbreviated(sizes->present)))
    lab.set_cell_size(multiple * sizes->least);
  ImGui::SameLine();
  bool automatic = lab.settings().cell_size == 0;
  if (ImGui::Checkbox("Auto", &automatic)) lab.set_cell_size(automatic ? 0 : sizes->present);
}

void draw_bug_switches(Lab& lab) {
  if (lab.settings().method != Algorithm::textbook_grid) return;
  textbook::Bugs bugs = lab.settings().bugs;
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {px(2), px(2)});
  ImGui::Checkbox("Bug: centre cell only (C)", &bugs.centre_only);
  ImGui::SameLine(0, px(16));
  ImGui::Checkbox("Bug: repeated pairs (X)", &bugs.repeats);
  ImGui::PopStyleVar();
  lab.set_bugs(bugs);
}

}  // namespace abut::lab
