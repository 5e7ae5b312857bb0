#pragma once

#include "lab/model/lab.hpp"
#include "window/input.hpp"

namespace abut::lab {

enum class Quantity { tests, time };

/// Every method's tests or time against the number of objects, in the current ImGui window.
void draw_plot(const Lab& lab, Quantity quantity, bool logarithmic, window::Area area);

}  // namespace abut::lab
