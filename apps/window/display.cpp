#include "window/display.hpp"

#ifdef ABUT_WINDOW_X11
#include <X11/Xlib.h>

#include <stdexcept>
#include <string>
#endif

namespace abut::window {

std::shared_ptr<void> require_display() {
#ifdef ABUT_WINDOW_X11
  const std::string name = XDisplayName(nullptr);
  if (name.empty())
    throw std::runtime_error("no display to open a window on: DISPLAY is not set. Run it on a desktop.");

  Display* const display = XOpenDisplay(nullptr);
  if (display == nullptr)
    throw std::runtime_error("cannot open the display '" + name + "' that DISPLAY names");
  std::shared_ptr<void> connection(display, XCloseDisplay);

  int unused = 0;
  if (!XQueryExtension(display, "GLX", &unused, &unused, &unused))
    throw std::runtime_error("the display '" + name + "' has no OpenGL (its GLX extension is off)");
  return connection;
#else
  return nullptr;
#endif
}

}  // namespace abut::window
