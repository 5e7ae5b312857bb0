#pragma once

#include <filesystem>
#include <string>

#include "lab/model/controls.hpp"
#include "lab/model/lab.hpp"
#include "lab/view/code_panel.hpp"
#include "lab/view/panel.hpp"
#include "lab/view/stage.hpp"
#include "measuring/clocks.hpp"
#include "window/gui.hpp"
#include "window/window.hpp"

namespace abut::lab {

/// The lab in its window.
class App {
public:
  App(Lab& lab, Pixel size);

  /// Until the user quits.
  void run();
  /// Until there is nothing left to measure. Throws std::runtime_error if the picture cannot be saved.
  void run_for_screenshot(const std::filesystem::path& file);

private:
  [[nodiscard]] bool quitting() const { return window_.close_requested() || controls_.quit_requested(); }
  /// Takes input, updates the lab and draws it, but does not yet show the result.
  void prepare_frame();
  void save_numbered_screenshot();

  Lab* lab_;
  Controls controls_;
  window::Window window_;
  window::Gui gui_;
  Stage stage_;
  Panel panel_;
  CodePanel code_panel_;
  measuring::Stopwatch frame_age_;
  std::string message_;
  measuring::Stopwatch message_age_;
};

}  // namespace abut::lab
