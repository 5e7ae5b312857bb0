#include "lab/model/controls.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <numbers>
#include <utility>

#include "lab/model/lessons.hpp"

namespace abut::lab {
namespace {

using window::Event;
namespace keys = window::keys;

constexpr std::size_t batch = 50;
/// In pixels: how far the pointer may miss an object, or wander during a click.
constexpr float slack = 6;

Axis next(Axis axis) { return static_cast<Axis>((static_cast<int>(axis) + 1) % 3); }

}  // namespace

std::vector<KeyHint> key_hints(const Lab& lab) {
  std::vector<KeyHint> hints = {{"1-8", "method"}, {"Tab", "scene"}};
  const auto add = [&](std::initializer_list<KeyHint> more) { hints.insert(hints.end(), more); };
  if (lab.scene().moves()) add({{"Click", "add"}});
  add({{"Right click", "remove"}, {"A", "add 50"}, {"D", "remove 50"}, {"Up", "double"}, {"Down", "halve"}});
  if (lab.scene().moves()) add({{"Space", "pause"}, {"N", "step"}});
  add({{"R", "reset"}, {"Drag", "pan"}, {"Wheel", "zoom"}, {"Z", "close-up"}, {"F", "fit"}, {"L", "lines"}});
  add({{"Left/Right", "cell size"}});
  if (!lab.frame().snapshot->bars.empty()) add({{"B", "bounds"}});
  if (is_3d(lab.frame().snapshot->shapes)) add({{"V", "axis"}});
  add({{"S", "screenshot"}, {"Q", "quit"}});
  return hints;
}

std::optional<CellSizes> cell_sizes(const Lab& lab) {
  if (lesson_of(lab.settings().method).structure != Structure::grid) return std::nullopt;
  const double chosen = lab.automatic_cell_size();
  if (chosen == 0 || !std::isfinite(chosen)) return std::nullopt;
  const double most = std::max(longer_side(lab.frame().snapshot->extent), 16 * chosen);
  return CellSizes{chosen / 16, lab.settings().cell_size > 0 ? lab.settings().cell_size : chosen, most};
}

void Controls::handle(const Event& event, bool stage_is_covered) {
  const bool on_stage = !stage_is_covered && camera_.stage().contains(event.at);
  switch (event.kind) {
    case Event::Kind::key_down:
      return press_key(event.key);
    case Event::Kind::pointer_moved:
      return move_pointer(event.at, on_stage);
    case Event::Kind::button_up:
      return release_button();
    case Event::Kind::button_down:
      pointer_ = event.at;
      if (on_stage) press_ = {event.button, event.at};
      return;
    case Event::Kind::wheel:
      if (on_stage) camera_.zoom(std::pow(1.25, event.notches), event.at);
      return;
    case Event::Kind::pointer_left:
      return hovered_.reset();
    case Event::Kind::focus_lost:
      return press_.reset();
    case Event::Kind::key_up:
      return;
  }
}

void Controls::choose_scene(std::size_t number) {
  lab_->choose_scene(number);
  camera_.fit();
}

Focus Controls::focus() const {
  return {camera_.view(), hovered_edition_ == lab_->edition() ? hovered_ : std::nullopt, lines_};
}

bool Controls::take_screenshot_request() { return std::exchange(screenshot_requested_, false); }

void Controls::press_key(window::Key key) {
  if (key >= '1' && key < '1' + static_cast<int>(lessons.size()))
    return lab_->choose_method(lessons[key - '1'].method);

  const std::size_t count = lab_->scene().size();
  switch (key) {
    case 'A':
      return lab_->set_count(count + batch);
    case 'D':
      return lab_->set_count(count - std::min(count, batch));
    case keys::up:
      return lab_->set_count(std::max<std::size_t>(2 * count, 1));
    case keys::down:
      return lab_->set_count(count / 2);
    case keys::tab:
      return choose_scene((lab_->scene_number() + 1) % lab_->catalog().size());
    case 'R':
      return choose_scene(lab_->scene_number());
    case keys::space:
      return lab_->set_paused(!lab_->paused());
    case 'N':
      return lab_->step_once();
    case keys::left:
      return scale_cell_size(1 / std::numbers::sqrt2);
    case keys::right:
      return scale_cell_size(std::numbers::sqrt2);
    case 'B':
      return lab_->set_bound(lab_->bound() == Bound::box ? Bound::circle : Bound::box);
    case 'V':
      return lab_->set_projection({next(lab_->projection().along), lab_->projection().upside_down});
    case 'Z':
      return look_closely();
    case 'F':
      return camera_.fit();
    case 'L':
      lines_ = !lines_;
      return;
    case 'S':
      screenshot_requested_ = true;
      return;
    case 'Q':
      quit_requested_ = true;
      return;
    default:
      return;
  }
}

void Controls::move_pointer(Pixel to, bool on_stage) {
  const Pixel from = std::exchange(pointer_, to);
  if (!press_) {
    hovered_ = on_stage ? lab_->frame().snapshot->pick(camera_.to_point(to), reach()) : std::nullopt;
    hovered_edition_ = lab_->edition();
  } else if (press_->dragging) {
    camera_.pan(to - from);
  } else if (std::hypot(to.x - press_->at.x, to.y - press_->at.y) > slack) {
    press_->dragging = true;
    camera_.pan(to - press_->at);
  }
}

void Controls::release_button() {
  const std::optional<Press> press = std::exchange(press_, std::nullopt);
  if (!press || press->dragging) return;
  if (press->button == Event::Button::left) lab_->add(camera_.to_point(press->at));
  if (press->button == Event::Button::right) lab_->remove(camera_.to_point(press->at), reach());
}

void Controls::scale_cell_size(double factor) {
  if (const std::optional<CellSizes> sizes = cell_sizes(*lab_))
    lab_->set_cell_size(std::clamp(sizes->present * factor, sizes->least, sizes->most));
}

/// At the object nearest the pointer: in a sparse scene, the wheel takes dozens of turns to get there.
void Controls::look_closely() {
  const Snapshot& snapshot = *lab_->frame().snapshot;
  std::optional<std::uint32_t> object = focus().hovered;
  if (!object || *object >= snapshot.size())
    object = snapshot.pick(camera_.to_point(pointer_), Focus::infinity);
  if (!object) return;
  const double size = longer_side(clamp(snapshot.outlines[*object], snapshot.extent));
  const double half = std::min(size > 0 ? 10 * size : Focus::infinity, longer_side(snapshot.extent) / 6);
  camera_.look_at(square_around(snapshot.anchor(*object), std::max(half, size)));
}

double Controls::reach() const { return slack / camera_.pixels_per_unit(); }

}  // namespace abut::lab
