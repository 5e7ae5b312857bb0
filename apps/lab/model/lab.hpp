#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "lab/model/arena.hpp"
#include "lab/model/background.hpp"
#include "lab/model/catalog.hpp"
#include "lab/model/inspector.hpp"
#include "lab/model/running_median.hpp"
#include "lab/model/survey.hpp"

namespace abut::lab {

/// The lab's state and all that can be done to it, without a window.
///
/// Searches run in the background, and the scene takes a step whenever one finishes. So a slow method slows
/// the scene down, but never the window.
class Lab {
public:
  /// Opens on the catalog's first scene, under brute force.
  explicit Lab(Catalog catalog);

  /// Called once a frame. It never waits for a search.
  void update(const Focus& focus);
  /// Waits until `frame` shows every command so far. The scene does not advance, but for a pending
  /// `step_once`.
  void settle(const Focus& focus = {});

  /// What to draw. It may be a little behind the commands.
  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] double search_seconds() const { return search_seconds_.value(); }
  [[nodiscard]] double refit_seconds() const { return refit_seconds_.value(); }
  [[nodiscard]] const Survey& survey() const { return survey_; }
  [[nodiscard]] std::string title() const;

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] std::size_t scene_number() const { return scene_number_; }
  [[nodiscard]] const Scene& scene() const { return *scene_; }
  void choose_scene(std::size_t number);
  /// Returns to the scene's opening state and an automatic cell size. The method stays.
  void reset() { choose_scene(scene_number_); }

  /// Limited to the scene's capacity.
  void set_count(std::size_t count);
  void add(Point at);
  /// Removes the object that the point picks, if any.
  void remove(Point at, double reach);
  /// It changes whenever an index may have come to mean another object.
  [[nodiscard]] std::uint64_t edition() const { return edition_; }

  [[nodiscard]] bool paused() const { return paused_; }
  void set_paused(bool paused) { paused_ = paused; }
  /// Pauses, and advances one frame.
  void step_once();

  [[nodiscard]] Settings settings() const { return settings_; }
  void choose_method(Method method);
  /// 0 lets the grids choose.
  void set_cell_size(double size);
  /// What the grid last chose for this scene; 0 before it has.
  [[nodiscard]] double automatic_cell_size() const { return automatic_cell_size_; }

  [[nodiscard]] Bound bound() const { return bound_; }
  void set_bound(Bound bound);
  [[nodiscard]] Projection projection() const { return projection_; }
  void set_projection(Projection projection);

private:
  void edited();
  const std::shared_ptr<const Snapshot>& snapshot();
  void cancel_if_overtaken();
  void collect();
  void record(const Frame& next);
  void start(const Focus& focus, bool may_run);

  Catalog catalog_;
  std::size_t scene_number_ = 0;
  std::unique_ptr<Scene> scene_;
  std::shared_ptr<const Snapshot> snapshot_;  // of the scene as it is, or null
  std::uint64_t edition_ = 0;
  Bound bound_ = Bound::box;
  Projection projection_;
  Settings settings_;
  double automatic_cell_size_ = 0;
  bool paused_ = false;
  std::uint64_t steps_due_ = 0, steps_taken_ = 0;

  Frame frame_;
  RunningMedian search_seconds_, refit_seconds_;
  Survey survey_;

  /// What the last job was asked.
  struct Request {
    std::shared_ptr<const Snapshot> snapshot;
    Settings settings;
    Focus focus;

    friend bool operator==(const Request&, const Request&) = default;
  } request_;
  Inspector inspector_;
  Background<Frame> job_;
};

}  // namespace abut::lab
