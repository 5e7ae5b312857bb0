#pragma once

#include <memory>

namespace abut::window {

/// SFML aborts where it cannot open a window, so this asks first and throws std::runtime_error instead.
/// Keep the result until the window is open: an X server that loses its last client resets.
[[nodiscard]] std::shared_ptr<void> require_display();

}  // namespace abut::window
