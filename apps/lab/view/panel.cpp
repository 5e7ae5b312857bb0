#include "lab/view/panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "lab/model/controls.hpp"
#include "lab/model/wording.hpp"
#include "lab/view/plot.hpp"
#include "lab/view/theme.hpp"

namespace abut::lab {
namespace {

using window::draw_text;

/// Takes the panel's next rows for drawing on.
Area reserve(float height) {
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, height});
  return {pixel(ImGui::GetItemRectMin()), pixel(ImGui::GetItemRectMax())};
}

void draw_rule() {
  const Area area = reserve(px(5));
  const float middle = area.min.y + px(2);
  ImGui::GetWindowDrawList()->AddLine({area.min.x, middle}, {area.max.x, middle}, im(colors::rule));
}

void draw_counts(const Lab& lab) {
  const Frame& frame = lab.frame();
  const std::size_t count = frame.snapshot->size();
  struct Figure {
    std::string_view label;
    std::string value;
    Color color;
  };
  std::array<Figure, 4> figures = {
      {{frame.snapshot->noun.many, compact(count), colors::text},
       {"candidates", frame.refused ? compact(all_pairs(count)) : "-", colors::candidate},
       {"overlaps", "-", colors::overlap},
       {"broad phase", "-", colors::text}}};
  if (frame.search) {
    figures[1].value = compact(frame.search->measurement.stats.tests);
    figures[2].value = compact(frame.search->measurement.stats.pairs);
    figures[3].value = duration(lab.search_seconds());
  }

  const Area area = reserve(px(50));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  constexpr std::array starts = {0.0F, 0.235F, 0.505F, 0.75F};
  for (std::size_t i = 0; i < figures.size(); ++i) {
    const float left = area.min.x + area.width() * starts[i];
    {
      const WithFont large(Font::large);
      draw_text(list, {left, area.min.y + px(3)}, {0, 0}, figures[i].color, figures[i].value);
    }
    const WithFont small(Font::small);
    draw_text(list, {left, area.max.y - px(2)}, {0, 1}, colors::muted, figures[i].label);
  }
}

void draw_cell_size(Lab& lab) {
  const std::optional<CellSizes> sizes = cell_sizes(lab);
  if (!sizes) return;
  // As a multiple of the least size, since ImGui's logarithmic slider is coarse near zero.
  auto multiple = static_cast<float>(sizes->present / sizes->least);
  const auto most = static_cast<float>(std::min(sizes->most / sizes->least, 1e30));
  ImGui::SameLine(px(150));
  ImGui::SetNextItemWidth(-px(72));
  if (log_slider("##cell size", multiple, most, "Cell size " + abbreviated(sizes->present)))
    lab.set_cell_size(multiple * sizes->least);
  ImGui::SameLine();
  bool automatic = lab.settings().cell_size == 0;
  if (ImGui::Checkbox("Auto", &automatic)) lab.set_cell_size(automatic ? 0 : sizes->present);
}

void draw_lesson(Lab& lab) {
  const float top = ImGui::GetCursorPosY();
  const std::size_t number = lesson_number(lab.settings().method);
  {
    const WithFont strong(Font::strong);
    ImGui::AlignTextToFramePadding();
    paragraph(colors::methods[number], lessons[number].title);
  }
  draw_cell_size(lab);
  paragraph(mix(colors::text, colors::muted, 0.4F), lessons[number].explanation);
  const Remark remark = remark_on(lab);
  paragraph(remark.warning ? colors::warning : colors::text, remark.text);
  // One height for every method, so that the table stays under the pointer.
  ImGui::SetCursorPosY(std::max(ImGui::GetCursorPosY(), top + px(110)));
}

/// The right edges of the table's columns.
struct Columns {
  float tests, time;
  explicit Columns(Area row)
      : tests(row.min.x + row.width() * 0.57F), time(row.min.x + row.width() * 0.77F) {}
};

void draw_result(ImDrawList& list, Area row, const Lab& lab, std::size_t number) {
  const std::optional<Comparison>& latest = lab.survey().latest();
  if (!latest) return;
  const Columns columns(row);
  const float middle = row.centre().y;
  const std::optional<Measurement>& result = latest->results[number];
  if (!result) return draw_text(list, {columns.time, middle}, {1, 0.5F}, colors::muted, "too slow");

  const Color color = latest->count == lab.scene().size() ? colors::text : colors::wall;
  draw_text(list, {columns.tests, middle}, {1, 0.5F}, color, compact(result->stats.tests));
  draw_text(list, {columns.time, middle}, {1, 0.5F}, color, duration(result->seconds));

  double slowest = 1e-9;
  for (const auto& other : latest->results) slowest = std::max(slowest, other ? other->seconds : 0);
  const float start = columns.time + px(12);
  const float length =
      std::max(static_cast<float>(result->seconds / slowest) * (row.max.x - px(6) - start), 2.0F);
  list.AddRectFilled({start, middle - px(4)}, {start + length, middle + px(4)},
                     im(colors::methods[number].faded(0.8F)), 2);
}

/// It is also how a method is chosen with the pointer, and the plots' legend.
void draw_table(Lab& lab) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  {
    const WithFont small(Font::small);
    const Area header = reserve(ImGui::GetTextLineHeight());
    draw_text(list, header.min, {0, 0}, colors::muted, "Method");
    draw_text(list, {Columns(header).tests, header.min.y}, {1, 0}, colors::muted, "Tests");
    draw_text(list, {Columns(header).time, header.min.y}, {1, 0}, colors::muted, "Best time");
  }
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(12), 0});
  for (std::size_t number = 0; number < lessons.size(); ++number) {
    const Pixel corner = pixel(ImGui::GetCursorScreenPos());
    const Area row{corner, corner + Pixel{ImGui::GetContentRegionAvail().x, px(23)}};
    const Lesson& lesson = lessons[number];
    if (ImGui::Selectable(fmt::format("##{}", number).c_str(), lesson.method == lab.settings().method, 0,
                          {0, row.height()}))
      lab.choose_method(lesson.method);
    const Pixel left{row.min.x, row.centre().y};
    draw_text(list, left + Pixel{px(2), 0}, {0, 0.5F}, colors::muted, std::to_string(number + 1));
    list.AddCircleFilled(im(left + Pixel{px(24), 0}), px(4), im(colors::methods[number]));
    draw_text(list, left + Pixel{px(36), 0}, {0, 0.5F}, colors::text, lesson.title);
    draw_result(list, row, lab, number);
  }
  ImGui::PopStyleVar();
  ImGui::Spacing();
}

}  // namespace

void Panel::draw(Lab& lab, Area area) {
  begin_fixed("panel", area.min, area.max - area.min);
  draw_counts(lab);
  draw_rule();
  draw_lesson(lab);
  draw_rule();
  draw_table(lab);
  draw_rule();
  draw_plots(lab);
  ImGui::End();
  ImGui::GetForegroundDrawList()->AddLine(im(area.min), {area.min.x, area.max.y}, im(colors::rule));
}

/// One above the other, or side by side in a short window.
void Panel::draw_plots(const Lab& lab) {
  const float room = ImGui::GetContentRegionAvail().y + ImGui::GetScrollY();
  const Area area = reserve(std::max(room, px(110)));
  Area first = area, second = area;
  if (area.height() >= px(250)) {
    first.max.y = std::floor(area.centre().y - px(5));
    second.min.y = first.max.y + px(10);
  } else {
    first.max.x = second.min.x = std::floor(area.centre().x - px(8));
  }
  draw_plot(lab, Quantity::tests, logarithmic_, first);
  draw_plot(lab, Quantity::time, logarithmic_, second);

  const WithFont small(Font::small);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {1, 1});
  ImGui::SetCursorScreenPos({area.max.x - ImGui::CalcTextSize("Log").x - px(24), area.min.y - 1});
  ImGui::Checkbox("Log", &logarithmic_);
  ImGui::PopStyleVar();
}

}  // namespace abut::lab
