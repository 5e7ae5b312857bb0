#include "lab/view/bars.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "lab/model/wording.hpp"
#include "lab/view/theme.hpp"

namespace abut::lab {
namespace {

/// Keeps the next `width` of controls on this row if it fits.
void flow(float width, float gap = 8) {
  const float limit = ImGui::GetWindowWidth() - ImGui::GetStyle().WindowPadding.x;
  if (ImGui::GetItemRectMax().x + px(gap) + px(width) <= limit) ImGui::SameLine(0, px(gap));
}

/// A slider that could stop at 99,713 could not be set to 100,000.
std::size_t rounded_to_two_figures(double count) {
  const double unit = std::pow(10.0, std::max(std::floor(std::log10(count)) - 1, 0.0));
  return static_cast<std::size_t>(std::round(count / unit) * unit);
}

void scene_menu(const Lab& lab, Controls& controls) {
  const std::string preview = "Scene: " + lab.catalog()[lab.scene_number()].name;
  ImGui::SetNextItemWidth(std::clamp(ImGui::CalcTextSize(preview.c_str()).x + px(50), px(156), px(300)));
  if (!ImGui::BeginCombo("##scene", preview.c_str(), ImGuiComboFlags_HeightLargest)) return;
  float widest = 0;
  for (const SceneEntry& entry : lab.catalog())
    widest = std::max(widest, ImGui::CalcTextSize(entry.name.c_str()).x);
  for (std::size_t number = 0; number < lab.catalog().size(); ++number) {
    const SceneEntry& entry = lab.catalog()[number];
    ImGui::PushID(static_cast<int>(number));
    if (ImGui::Selectable(entry.name.c_str(), number == lab.scene_number())) controls.choose_scene(number);
    ImGui::SameLine(widest + px(30));
    ImGui::TextDisabled("%s", entry.summary.c_str());
    ImGui::PopID();
  }
  ImGui::EndCombo();
}

void count_slider(Lab& lab) {
  const std::size_t size = lab.scene().size();
  const std::string label = with_commas(size) + " " + std::string(lab.frame().snapshot->noun(size));
  auto count = static_cast<float>(size);
  const float most = std::max(static_cast<float>(lab.scene().capacity()), 2.0F);
  flow(190);
  ImGui::SetNextItemWidth(px(190));
  if (log_slider("##count", count, most, label))
    lab.set_count(count == most ? lab.scene().capacity() : rounded_to_two_figures(count));
}

void bound_choice(Lab& lab) {
  flow(220, 16);
  if (ImGui::RadioButton("Refitted boxes", lab.bound() == Bound::box)) lab.set_bound(Bound::box);
  ImGui::SameLine();
  if (ImGui::RadioButton("Circles", lab.bound() == Bound::circle)) lab.set_bound(Bound::circle);
}

void projection_choice(Lab& lab) {
  Projection projection = lab.projection();
  if (is_3d(lab.frame().snapshot->shapes)) {
    int axis = static_cast<int>(projection.along);
    flow(106);
    ImGui::SetNextItemWidth(px(106));
    ImGui::Combo("##axis", &axis, "Along x\0Along y\0Along z\0");
    projection.along = static_cast<Axis>(axis);
  }
  flow(60);
  ImGui::Checkbox("Flip", &projection.upside_down);
  if (projection != lab.projection()) lab.set_projection(projection);
}

void playback_buttons(Lab& lab, Controls& controls) {
  const ImVec2 size{px(66), 0};
  const float width = 3 * size.x + 2 * ImGui::GetStyle().ItemSpacing.x;
  const float start = ImGui::GetWindowWidth() - ImGui::GetStyle().WindowPadding.x - width;
  if (ImGui::GetItemRectMax().x + px(8) <= start) ImGui::SameLine(start);
  ImGui::BeginDisabled(!lab.scene().moves());
  if (ImGui::Button(lab.paused() ? "Play###pause" : "Pause###pause", size)) lab.set_paused(!lab.paused());
  ImGui::SameLine();
  if (ImGui::Button("Step", size)) lab.step_once();
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (ImGui::Button("Reset", size)) controls.choose_scene(lab.scene_number());
}

}  // namespace

float draw_toolbar(Lab& lab, Controls& controls, float width) {
  begin_fixed("toolbar", {0, 0}, {width, 0});
  scene_menu(lab, controls);
  count_slider(lab);
  if (!lab.frame().snapshot->bars.empty()) bound_choice(lab);
  if (!lab.scene().moves()) projection_choice(lab);
  playback_buttons(lab, controls);
  const float height = ImGui::GetWindowHeight();
  ImGui::End();
  return height;
}

float draw_key_list(const Lab& lab, Pixel corner) {
  const WithFont small(Font::small);
  const auto width_of = [](std::string_view text) {
    return ImGui::CalcTextSize(std::string(text).c_str()).x;
  };
  const float margin = px(18), row_height = px(24), pad = px(5);

  const std::vector<KeyHint> hints = key_hints(lab);
  std::vector<Pixel> places;
  Pixel next{margin, 0};
  for (const auto& [key, action] : hints) {
    const float width = width_of(key) + width_of(action) + 3 * pad;
    if (next.x + width > corner.x - margin / 2) next = {margin, next.y + row_height};
    places.push_back(next);
    next.x += width + px(13);
  }

  const float height = next.y + row_height + px(12);
  ImDrawList& list = *ImGui::GetForegroundDrawList();
  list.AddRectFilled({0, corner.y - height}, im(corner), im(colors::panel));
  for (std::size_t i = 0; i < hints.size(); ++i) {
    const Pixel at = places[i] + Pixel{0, corner.y - height + px(18)};
    const float cap = width_of(hints[i].key) + 2 * pad;
    list.AddRectFilled(im(at - Pixel{0, px(9)}), im(at + Pixel{cap, px(10)}), im(colors::control), px(4));
    window::draw_text(list, at + Pixel{pad, 0}, {0, 0.5F}, colors::text, hints[i].key);
    window::draw_text(list, at + Pixel{cap + pad, 0}, {0, 0.5F}, colors::muted, hints[i].action);
  }
  return height;
}

}  // namespace abut::lab
