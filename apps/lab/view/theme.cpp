#include "lab/view/theme.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <span>
#include <string>

namespace abut::lab {
namespace {

float ui_scale = 0;

Color along_ramp(std::span<const Color> stops, float share) {
  const float place = std::clamp(share, 0.0F, 1.0F) * static_cast<float>(stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  return mix(stops[stop], stops[stop + 1], place - static_cast<float>(stop));
}

void set_colors(ImGuiStyle& style) {
  const auto set = [&](Color color, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(im(color));
  };
  set(colors::text, {ImGuiCol_Text});
  set(colors::muted, {ImGuiCol_TextDisabled});
  set(colors::panel, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_ScrollbarBg});
  set(colors::rule, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_ScrollbarGrab});
  set(colors::control, {ImGuiCol_FrameBg, ImGuiCol_Button});
  set(mix(colors::control, colors::accent, 0.14F), {ImGuiCol_Header});
  set(mix(colors::control, colors::accent, 0.22F),
      {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered});
  set(mix(colors::control, colors::accent, 0.35F),
      {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive});
  set(colors::accent.faded(0), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  set(colors::accent, {ImGuiCol_CheckMark});
}

}  // namespace

namespace colors {

Color of_tint(std::uint8_t tint) {
  static constexpr std::array tints = {rgb(0x6FA8F5), rgb(0x4FC9C4), rgb(0x7BD88F),
                                       rgb(0xB99AF0), rgb(0xE6D47A), rgb(0x8ED6F2)};
  return tints[tint % tints.size()];
}

Color of_load(float share) {
  static constexpr std::array stops = {rgb(0x182434), rgb(0x1D4058), rgb(0x24686E), rgb(0x5E8A5A)};
  return along_ramp(stops, share);
}

Color of_depth(float share) {
  static constexpr std::array stops = {rgb(0xC9B26F), rgb(0x58A882), rgb(0x3F8DBD), rgb(0x7263C2)};
  return along_ramp(stops, share);
}

}  // namespace colors

float apply_theme(Pixel window_size) {
  // In steps, since each change makes the fonts again; and never so small that the text is hard to read.
  const float fit = std::min(window_size.x / design_size.x, window_size.y / design_size.y);
  const float scale = std::clamp(std::floor(fit * 16 + 0.25F) / 16, 0.8125F, 3.0F);
  if (scale == ui_scale) return scale;
  ui_scale = scale;

  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {18, 10};
  style.FramePadding = {10, 5};
  style.ItemSpacing = {8, 6};
  style.ItemInnerSpacing = {6, 4};
  style.WindowBorderSize = 0;
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
  style.ScrollbarSize = 10;
  style.ScaleAllSizes(scale);
  set_colors(style);
  return scale;
}

float px(float length) { return std::round(length * ui_scale); }

float width_of(std::string_view text) {
  return ImGui::CalcTextSize(text.data(), text.data() + text.size()).x;
}

void draw_chip(ImDrawList& list, Pixel middle, std::string_view text, Color fill, Color ink, float width) {
  const Pixel half{(width > 0 ? width : width_of(text) + px(12)) / 2, ImGui::GetFontSize() / 2 + px(3)};
  list.AddRectFilled(im(middle - half), im(middle + half), im(fill), px(4));
  window::draw_text(list, middle, {0.5F, 0.5F}, ink, text);
}

bool button(const std::string& label, bool lit) {
  if (lit) ImGui::PushStyleColor(ImGuiCol_Button, im(mix(colors::control, colors::accent, 0.45F)));
  const bool pressed = ImGui::Button(label.c_str());
  if (lit) ImGui::PopStyleColor();
  return pressed;
}

bool log_slider(const char* id, float& value, float most, const std::string& label) {
  const bool moved = ImGui::SliderFloat(
      id, &value, 1, most, "",
      ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoRoundToFormat | ImGuiSliderFlags_NoInput);
  // A filled track, since ImGui's handle would pass over the label.
  const Area area{pixel(ImGui::GetItemRectMin()), pixel(ImGui::GetItemRectMax())};
  const float share = std::clamp(std::log(std::max(value, 1.0F)) / std::log(most), 0.04F, 1.0F);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(im(area.min), {area.min.x + share * area.width(), area.max.y},
                     im(colors::accent.faded(0.3F)), ImGui::GetStyle().FrameRounding);
  window::draw_text(list, area.centre(), {0.5F, 0.5F}, colors::text, label);
  return moved;
}

void paragraph(Color color, std::string_view text) {
  ImGui::PushStyleColor(ImGuiCol_Text, im(color));
  ImGui::TextWrapped("%s", std::string(text).c_str());
  ImGui::PopStyleColor();
}

void begin_fixed(const char* name, Pixel corner, Pixel size) {
  ImGui::SetNextWindowPos(im(corner));
  ImGui::SetNextWindowSize(im(size));
  ImGui::Begin(name, nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

}  // namespace abut::lab
