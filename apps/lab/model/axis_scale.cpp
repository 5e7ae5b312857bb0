#include "lab/model/axis_scale.hpp"

#include <algorithm>
#include <cmath>

namespace abut::lab {
namespace {

/// The least of 1, 2, 5, 10, 20... times a power of ten that is at least `step`.
double round_step(double step) {
  const double power = std::pow(10.0, std::floor(std::log10(step)));
  for (const double factor : {1, 2, 5})
    if (factor * power >= step) return factor * power;
  return 10 * power;
}

}  // namespace

AxisScale AxisScale::linear(double most, int most_steps) {
  AxisScale scale;
  scale.end_ = most > 0 ? most : 1;
  const double step = round_step(scale.end_ / (most_steps + 0.99));
  scale.end_ = std::max(scale.end_, step);
  for (int tick = 0; tick * step <= scale.end_ * (1 + 1e-9); ++tick) scale.ticks_.push_back(tick * step);
  return scale;
}

AxisScale AxisScale::logarithmic(double least, double most, int most_steps) {
  AxisScale scale;
  scale.logarithmic_ = true;
  scale.start_ = std::floor(std::log10(least));
  scale.end_ = std::max(std::log10(most), scale.start_ + 1);
  const int decades = static_cast<int>(scale.end_ - scale.start_ + 1e-9);
  const int step = (decades + most_steps - 1) / most_steps;
  for (int decade = 0; decade <= decades; decade += step)
    scale.ticks_.push_back(std::pow(10.0, scale.start_ + decade));
  return scale;
}

float AxisScale::share(double value) const {
  const double place = logarithmic_ ? std::log10(std::max(value, 1e-300)) : value;
  return static_cast<float>(std::clamp((place - start_) / (end_ - start_), 0.0, 1.0));
}

}  // namespace abut::lab
