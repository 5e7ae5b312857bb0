#include "lab/model/lab.hpp"

#include <algorithm>
#include <utility>

namespace abut::lab {
namespace {

/// A search that a command has overtaken is given this long, in seconds. Were it dropped at once, holding a
/// key down would show nothing until the key came up.
constexpr double patience = 0.25;

}  // namespace

Lab::Lab(Catalog catalog) : catalog_(std::move(catalog)) { choose_scene(0); }

void Lab::update(const Focus& focus) {
  collect();
  if (job_.busy() && job_.seconds() > patience) {
    cancel_if_overtaken();
    if (frame_.settings != settings_ || frame_.snapshot->size() != scene_->size())
      frame_ = {.snapshot = snapshot(), .settings = settings_};
  }
  if (!job_.busy()) start(focus, !paused_);
  survey_.update(*scene_, settings_.cell_size, steps_taken_);
}

void Lab::settle(const Focus& focus) {
  cancel_if_overtaken();
  do {
    job_.wait();
    collect();
    start(focus, false);
  } while (job_.busy());
}

std::string Lab::title() const {
  const std::size_t count = frame_.snapshot->size();
  const std::string objects =
      "abut lab: " + std::to_string(count) + " " + std::string(frame_.snapshot->noun(count));
  if (!frame_.search && !frame_.refused) return objects + ", searching";
  const std::uint64_t tests = frame_.refused ? all_pairs(count) : frame_.search->measurement.stats.tests;
  return objects + ", " + std::to_string(tests) + (tests == 1 ? " candidate" : " candidates");
}

void Lab::choose_scene(std::size_t number) {
  scene_number_ = number;
  scene_ = catalog_.at(number).make();
  settings_.cell_size = automatic_cell_size_ = 0;
  projection_.upside_down &= !scene_->moves();
  steps_due_ = 0;
  set_bound(bound_);
  job_.cancel();
  frame_ = {.snapshot = snapshot(), .settings = settings_};
}

void Lab::set_count(std::size_t count) {
  count = std::min(count, scene_->capacity());
  if (count == scene_->size()) return;
  scene_->resize(count);
  edited();
}

void Lab::add(Point at) {
  if (scene_->size() >= scene_->capacity()) return;
  scene_->add(at);
  edited();
}

void Lab::remove(Point at, double reach) {
  const std::optional<std::uint32_t> object = snapshot()->pick(at, reach);
  if (!object) return;
  scene_->remove(*object);
  edited();
}

void Lab::step_once() {
  paused_ = true;
  ++steps_due_;
}

void Lab::choose_method(Method method) { settings_.method = method; }

void Lab::set_cell_size(double size) {
  if (size == settings_.cell_size) return;
  settings_.cell_size = size;
  survey_.forget();
}

void Lab::set_bound(Bound bound) {
  bound_ = bound;
  if (auto* const arena = dynamic_cast<Arena*>(scene_.get())) arena->set_bound(bound);
  survey_.forget();
  edited();
}

void Lab::set_projection(Projection projection) {
  projection_ = projection;
  snapshot_ = nullptr;
}

void Lab::edited() {
  ++edition_;
  snapshot_ = nullptr;
}

const std::shared_ptr<const Snapshot>& Lab::snapshot() {
  if (!snapshot_) {
    Snapshot snapshot = scene_->snapshot();
    snapshot.project(projection_);
    snapshot_ = std::make_shared<const Snapshot>(std::move(snapshot));
  }
  return snapshot_;
}

void Lab::cancel_if_overtaken() {
  if (request_.snapshot != snapshot_ || request_.settings != settings_) job_.cancel();
}

void Lab::collect() {
  if (!job_.busy()) return;
  std::optional<Frame> next = job_.take();
  if (!next) {
    if (!job_.busy()) request_ = {};  // it was cancelled, so the same request is worth making again
    return;
  }

  if (next->search && next->search != frame_.search) record(*next);
  frame_ = std::move(*next);
}

void Lab::record(const Frame& next) {
  if (!frame_.search || next.settings != frame_.settings ||
      next.snapshot->size() != frame_.snapshot->size()) {
    search_seconds_.clear();
    refit_seconds_.clear();
  }
  const auto& [stats, seconds] = next.search->measurement;
  search_seconds_.add(seconds);
  refit_seconds_.add(next.snapshot->refit_seconds);
  if (next.settings.cell_size == 0 && stats.cell_size > 0) automatic_cell_size_ = stats.cell_size;
}

void Lab::start(const Focus& focus, bool may_run) {
  if ((may_run || steps_due_ > 0) && scene_->moves()) {
    scene_->step();
    ++steps_taken_;
    snapshot_ = nullptr;
  }
  if (steps_due_ > 0) --steps_due_;

  Request request{snapshot(), settings_, focus};
  if (request == request_) return;
  request_ = std::move(request);
  job_.start([this, asked = request_](const Cancelled& cancelled) {
    return inspector_.inspect(asked.snapshot, asked.settings, asked.focus, cancelled);
  });
}

}  // namespace abut::lab
