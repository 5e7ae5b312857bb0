#pragma once

#include "game.hpp"
#include "window/window.hpp"

namespace shooter {

/// The playing field with the scoreboard to its right, at a scale of 1.
inline constexpr abut::window::Pixel picture_size{field.x + 270, field.y};

/// Draws the game at `scale`, centred in the window. A Gui frame must be open.
void draw(abut::window::Window& window, const Game& game, float scale, bool show_bounds);

}  // namespace shooter
