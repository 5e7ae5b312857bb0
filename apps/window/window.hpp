#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "window/input.hpp"
#include "window/mesh.hpp"

namespace abut::window {

/// A resizable window at 60 frames a second. It is the only user of SFML, and works with 2.5 and 3.
class Window {
public:
  /// Shrinks to fit the desktop. Throws std::runtime_error where there is no display.
  Window(const std::string& title, Pixel size);
  ~Window();

  /// What has happened since the last call.
  std::span<const Event> poll();
  [[nodiscard]] bool close_requested() const;
  /// Whether the key is down, or the last poll saw it pressed: a tap can be shorter than a frame.
  [[nodiscard]] bool held(Key key) const;

  [[nodiscard]] Pixel size() const;
  void set_title(const std::string& title);

  void clear(Color color);
  void draw(const Mesh& mesh);
  /// Saves what has been drawn since `clear`, in the format that the extension names. False on failure.
  [[nodiscard]] bool save_picture(const std::filesystem::path& file) const;
  /// Shows the frame, and waits until the next one is due.
  void show();

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace abut::window
