#include "lab/app.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "lab/view/bars.hpp"
#include "lab/view/memory_strip.hpp"
#include "lab/view/theme.hpp"

namespace abut::lab {

App::App(Lab& lab, Pixel size) : lab_(&lab), controls_(lab), window_(lab.title(), size) {}

void App::run() {
  while (!quitting()) {
    prepare_frame();
    if (controls_.take_screenshot_request()) save_numbered_screenshot();
    window_.show();
  }
}

void App::run_for_screenshot(const std::filesystem::path& file) {
  while (!quitting() && !lab_->stepping() && !lab_->survey().complete(lab_->scene().size())) {
    prepare_frame();
    window_.show();
    lab_->survey().wait();
  }
  prepare_frame();  // the toolbar finds its height in its first frame
  window_.show();
  lab_->settle(controls_.focus());
  prepare_frame();
  if (!window_.save_picture(file)) throw std::runtime_error("cannot save the screenshot as " + file.string());
}

void App::prepare_frame() {
  const std::span<const window::Event> events = window_.poll();
  const Pixel size = window_.size();
  gui_.begin_frame(events, size, apply_theme(size));
  const bool menu_is_open = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  for (const window::Event& event : events) controls_.handle(event, menu_is_open);

  lab_->playback().advance(std::exchange(frame_age_, {}).seconds());

  const bool stepping = lab_->stepping();  // the toolbar may change it
  const float split = std::max(size.x - px(stepping ? 650 : 470), size.x / 3);
  const float top = draw_toolbar(*lab_, controls_, split);
  const float keys_top = size.y - draw_key_list(*lab_, {split, size.y});
  const float bottom = std::max(keys_top - (stepping ? memory_strip_height() : 0), top + 1);
  const auto frame_scene = [&] {
    controls_.camera().frame(lab_->frame().snapshot->extent, {{0, top}, {split, bottom}},
                             stepping ? px(30) : Stage::margin());
  };
  frame_scene();
  lab_->update(controls_.focus());
  frame_scene();  // the update may have brought a scene of another extent
  if (stepping) {
    code_panel_.draw(*lab_, {{split, 0}, size});
    draw_memory_strip(*lab_, controls_.camera(), {{0, bottom}, {split, keys_top}});
  } else {
    panel_.draw(*lab_, {{split, 0}, size});
  }

  if (message_age_.seconds() > 3) message_.clear();
  window_.set_title(lab_->title());
  window_.clear(colors::backdrop);
  stage_.draw(window_, *lab_, controls_.camera(), message_);
  gui_.end_frame();
}

void App::save_numbered_screenshot() {
  std::string file;
  std::error_code ignored;
  for (int number = 1; file.empty() || std::filesystem::exists(file, ignored); ++number)
    file = "abut-lab-" + std::to_string(number) + ".png";
  message_ = (window_.save_picture(file) ? "Saved " : "Could not save ") + file;
  message_age_ = {};
}

}  // namespace abut::lab
